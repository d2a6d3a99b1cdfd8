"""Which cameras there are, and which of them show our own output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from barefaced.errors import SourceError

# Media Foundation, OpenCV's default on Windows, can take many seconds to open a camera. DirectShow does not.
BACKEND: int = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)

_fed: list[str] = []


@dataclass(frozen=True)
class CameraInfo:
    index: int
    name: str
    path: str
    """The system's own name for the device, such as /dev/video0. It may be empty."""

    def __str__(self) -> str:
        return f'{self.index} "{self.name}"'

    @property
    def is_own_output(self) -> bool:
        return self.name in _fed or self.path in _fed or "barefaced" in self.name.casefold()


def list_cameras() -> list[CameraInfo]:
    """The cameras that are plugged in, by index. None is opened."""
    found = [CameraInfo(info.index, info.name or "", info.path or "") for info in enumerate_cameras(BACKEND)]
    return sorted(found, key=lambda info: info.index)


@contextmanager
def feeding_camera(device: str) -> Iterator[None]:
    """Marks a virtual camera, by name or path, as our output, so that no `Camera` reads it back."""
    _fed.append(device)
    try:
        yield
    finally:
        _fed.remove(device)


def find_camera(which: int | str) -> CameraInfo:
    """By index, path, whole name, or a part of one name in any case."""
    cameras = list_cameras()
    if isinstance(which, int):
        matches = [info for info in cameras if info.index == which]
    else:
        text = which.casefold()
        matches = [info for info in cameras if text in (info.name.casefold(), info.path.casefold())]
        matches = matches or [info for info in cameras if text in info.name.casefold() and not info.is_own_output]
    if len(matches) > 1:
        raise SourceError(f'"{which}" fits several cameras: {", ".join(map(str, matches))}. Give the number of one.')
    if not matches:
        others = ", ".join(str(info) for info in cameras if not info.is_own_output)
        fix = f"Choose from {others}" if others else "Plug one in"
        raise SourceError(f"There is no camera {which!r}. {fix}, or give a video file.")
    refuse_own_output(matches[0])
    return matches[0]


def refuse_own_output(info: CameraInfo) -> None:
    if info.is_own_output:
        raise SourceError(f"Camera {info} is Barefaced's own output, so reading it would loop. Choose the real camera.")
