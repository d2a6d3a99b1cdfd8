"""From what a user types to a source."""

import os
import re
from pathlib import Path

from barefaced.capture.base import Capture
from barefaced.capture.camera import Camera
from barefaced.capture.devices import list_cameras
from barefaced.capture.pictures import SUFFIXES, Pictures
from barefaced.capture.serial_camera import SerialCamera
from barefaced.capture.stream import Stream
from barefaced.capture.video_file import VideoFile
from barefaced.errors import SourceError


def open_source(
    text: str | int | os.PathLike[str],
    *,
    rotate: int = 0,
    mirrored: bool = False,
    width: int = 1280,
    height: int = 720,
    fps: float = 30,
) -> Capture:
    """A camera's index or name, a video file, a picture, a folder of pictures, a stream's address or a serial port.

    A number is always a camera; a folder named 0 is `./0`. `width` and `height` are asked of a camera, and `fps`
    also spaces pictures. Raises `SourceError`.
    """
    given_as_path = isinstance(text, os.PathLike)
    text = str(text) if isinstance(text, int) else os.fspath(text)
    if not text.strip() or "\0" in text:
        raise SourceError(
            "The source has no usable name. Give a camera's number or name, a file or a stream's address."
        )
    if re.match(r"[A-Za-z]{2,}://", text):
        return Stream(text, rotate=rotate, mirrored=mirrored)
    if port := SerialCamera.from_name(text, rotate=rotate, mirrored=mirrored):
        return port
    which = None if given_as_path else _camera_named(text)
    if which is not None:
        return Camera(which, width=width, height=height, fps=fps, rotate=rotate, mirrored=mirrored)
    path = Path(os.path.expanduser(text))
    if os.path.isdir(path) or path.suffix.lower() in SUFFIXES:
        return Pictures(path, fps=fps, rotate=rotate, mirrored=mirrored)
    return VideoFile(path, rotate=rotate, mirrored=mirrored)


def _camera_named(text: str) -> int | str | None:
    if number := re.fullmatch(r"(?:/dev/video)?([0-9]{1,4})", text):
        return int(number[1])
    if text.startswith("/dev/v4l/"):
        return os.path.realpath(text)
    if os.path.lexists(text):
        return None
    looks_like_path = re.search(r"[/\\]|\.[A-Za-z0-9]{2,4}$", text)
    if not looks_like_path or any(text.casefold() in info.name.casefold() for info in list_cameras()):
        return text
    return None
