"""Which cameras watch the eyes."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

import cv2

from barefaced.capture.arrays import Arrays
from barefaced.capture.base import Capture
from barefaced.capture.eye_mounts import MountMemory
from barefaced.capture.sources import open_source
from barefaced.errors import SourceError
from barefaced.face.arrays import Image
from barefaced.face.eye import Mount, Side


def open_eye_source(
    text: str | int | os.PathLike[str],
    *,
    width: int | None = None,
    height: int = 400,
    fps: float = 90,
    wide: bool = False,
) -> Capture:
    """As `open_source`, but asking a camera for small, quick pictures: twice as `wide` for both eyes side by side.

    A bare name such as `openiristracker.local` or `192.168.1.50` is taken for a Wi-Fi camera's address.
    """
    host = isinstance(text, str) and re.fullmatch(r"([\w-]+\.local|\d+\.\d+\.\d+\.\d+)(:\d+)?(/.*)?", text)
    if host and not os.path.exists(text):
        text = f"http://{text}"
    return open_source(text, width=width or height * (2 if wide else 1), height=height, fps=fps)


@dataclass(frozen=True)
class EyeCamera:
    """One stream, and the eyes in it from left to right."""

    source: Capture
    sides: tuple[Side, ...]

    def __str__(self) -> str:
        return f"The {self.sides[0]} eye camera" if len(self.sides) == 1 else "The side-by-side eye camera"

    def split(self, image: Image) -> list[Image]:
        """A grey picture for each side."""
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        if len(self.sides) == 1:
            return [grey]
        half = max(grey.shape[1] // 2, 1)
        return [grey[:, :half].copy(), grey[:, -half:].copy()]


class EyeCameras:
    """A camera for one eye or each, or one stream whose left half is the subject's left eye.

    `offset_s` is how much later than the face camera they stamp the same moment. Mounts that are not given come from
    `memory` if the camera is live, and are found otherwise.
    """

    def __init__(
        self,
        left: Capture | None = None,
        right: Capture | None = None,
        *,
        side_by_side: Capture | None = None,
        offset_s: float = 0.0,
        left_mount: Mount | None = None,
        right_mount: Mount | None = None,
        memory: MountMemory | None = None,
    ) -> None:
        given = {(Side.LEFT,): left, (Side.RIGHT,): right, (Side.LEFT, Side.RIGHT): side_by_side}
        self.cameras = tuple(EyeCamera(source, sides) for sides, source in given.items() if source is not None)
        if not all(isinstance(camera.source, Capture) for camera in self.cameras):
            raise TypeError("An eye camera must be a source. Use open_eye_source(text) for a name or a path.")
        if not self.cameras or (side_by_side is not None and len(self.cameras) > 1):
            raise SourceError("Name a camera for one eye or for each, or else one side-by-side stream.")
        if left is not None and left.live and not isinstance(left, Arrays) and str(left) == str(right):
            raise SourceError(f"{left} is named for both eyes. If it shows both, name it once, with --eyes.")
        if not math.isfinite(offset_s):
            raise SourceError(f"{offset_s} is not a clock offset. Give a number.")
        self.offset_s, self._memory = offset_s, memory
        self._mounts = {Side.LEFT: left_mount, Side.RIGHT: right_mount}
        for side, mount in self._mounts.items():
            if mount:
                self.remember(side, mount)
            elif memory and (name := self._name(side)):
                self._mounts[side] = memory.get(name)

    @property
    def files(self) -> tuple[Path, ...]:
        """What they read, which no output may overwrite."""
        return tuple(path for camera in self.cameras for path in camera.source.files)

    def mount(self, side: Side) -> Mount | None:
        return self._mounts[side]

    def remember(self, side: Side, mount: Mount | None) -> None:
        """Use this mount from now on, and in later runs of a live camera. None has it found afresh."""
        self._mounts[side] = mount
        if self._memory and (name := self._name(side)):
            self._memory.put(name, mount)

    def _name(self, side: Side) -> str | None:
        """Files have none, so that the same files always give the same result."""
        sources = [camera.source for camera in self.cameras if side in camera.sides and camera.source.live]
        return f"{side}: {sources[0]}" if sources else None
