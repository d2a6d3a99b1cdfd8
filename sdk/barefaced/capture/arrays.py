"""Frames from the caller's own arrays."""

import time
from collections.abc import Iterable, Sized

import cv2
import numpy as np

from barefaced.capture.base import Capture, Shots, checked_fps
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError
from barefaced.face.arrays import Image


class Arrays(Capture):
    """A source of uint8 BGR or grey arrays. Each is copied, so the caller may reuse its buffer.

    They are `1 / fps` apart. With `live`, each is stamped as it comes instead, and a runtime may drop some.
    """

    _one_size = False

    def __init__(
        self, images: Iterable[Image], *, fps: float = 30, live: bool = False, rotate: int = 0, mirrored: bool = False
    ) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        self._images, self.fps, self.live = images, checked_fps(fps), live
        self.frame_count = len(images) if isinstance(images, Sized) else None

    def __str__(self) -> str:
        return "The iterable of arrays"

    def _shots(self, monitor: Monitor) -> Shots:
        for index, given in enumerate(self._images):
            time_s = time.perf_counter() if self.live else index / self.fps
            image = np.array(given, order="C")
            if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (3,)) or not image.size:
                raise SourceError(
                    f"Array {index} is {image.dtype} of shape {image.shape}. "
                    "Give uint8 of shape (height, width, 3) in BGR order, or (height, width)."
                )
            yield image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), time_s
