"""What the built-in sources share."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from barefaced.capture.frame import Frame, Place
from barefaced.capture.geometry import TURNS, letterbox, orient
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError
from barefaced.face.arrays import Image

Shots: TypeAlias = Generator[tuple[Image, float | None], None, None]
"""BGR pictures, each with its time in seconds if it has one. A live source's times are `time.perf_counter()`'s."""

RETRY_S = 0.5
"""Between tries at a camera or a stream that has gone."""


class Capture(ABC):
    """Iterate it for upright frames. Each pass opens the device or file anew, and closes it when the loop ends.

    `rotate` turns the picture clockwise, in degrees. `mirrored` says that it comes mirrored, and undoes that.
    """

    live = False
    """Whether frames keep coming when nobody reads them."""
    fps = 30.0
    """The nominal rate. Each frame has its true time."""
    frame_count: int | None = None
    """As far as it is known beforehand."""
    files: tuple[Path, ...] = ()
    """What it reads, which no output may overwrite."""
    _one_size = True

    def __init__(self, *, rotate: int = 0, mirrored: bool = False) -> None:
        if rotate % 360 not in TURNS:
            raise SourceError(f"A picture cannot be rotated by {rotate} degrees. Use 0, 90, 180 or 270.")
        self.rotate, self.mirrored = rotate, mirrored

    @abstractmethod
    def _shots(self, monitor: Monitor) -> Shots: ...

    def _file_of(self, index: int) -> Path:
        return self.files[0]

    def __iter__(self) -> Iterator[Frame]:
        return self.frames(Monitor())

    def __length_hint__(self) -> int:
        return self.frame_count or 0

    def frames(self, monitor: Monitor) -> Generator[Frame, None, None]:
        """As plain iteration, with a monitor that can stop it from another thread and hears of trouble."""
        last: Frame | None = None
        zero_s: float | None = None
        with closing(self._shots(monitor)) as shots:
            for index, (image, stamp_s) in enumerate(shots):
                if monitor.stopping.is_set():
                    return
                arrived_s = stamp_s if self.live and stamp_s is not None else time.perf_counter()
                time_s = last.time_s + 1 / self.fps if last else 0.0
                if stamp_s is not None and math.isfinite(stamp_s):
                    if zero_s is None or (last and stamp_s - zero_s <= last.time_s):
                        zero_s = stamp_s - time_s  # The clock starts, or has jumped back as in joined recordings.
                    time_s = stamp_s - zero_s
                image = orient(image, self.rotate, self.mirrored)
                if last and self._one_size:
                    image = letterbox(image, last.image.shape[1], last.image.shape[0])
                place = Place(self, self._file_of(index), index, time_s) if self.files else None
                last = Frame(image, time_s, index, arrived_s, place=place)
                yield last


def checked_fps(fps: float) -> float:
    if not 0 < fps <= 1000:
        raise SourceError(f"{fps} is not a frame rate. Give one above 0, such as 30.")
    return fps
