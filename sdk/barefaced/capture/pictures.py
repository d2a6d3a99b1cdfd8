"""A picture, or a folder of them."""

import math
import os
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from barefaced.capture.base import Capture, Shots, checked_fps
from barefaced.capture.decode import MAX_PIXELS, too_large
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError
from barefaced.face.arrays import Image

SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"})


class Pictures(Capture):
    """One frame for each picture, `1 / fps` apart, in the order of their names (2 before 10) and at their own sizes.

    They are taken as the frames of one video. For unrelated pictures, use `Batch`.
    """

    _one_size = False

    def __init__(
        self, path: str | os.PathLike[str], *, fps: float = 30, rotate: int = 0, mirrored: bool = False
    ) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        self.path, self.fps = Path(path), checked_fps(fps)
        self.files = files_in(self.path, SUFFIXES) if self.path.is_dir() else (self.path,)
        self.frame_count = len(self.files)
        _read(self.files[0])

    def __str__(self) -> str:
        return str(self.path)

    def _file_of(self, index: int) -> Path:
        return self.files[index]

    def _shots(self, monitor: Monitor) -> Shots:
        for index, path in enumerate(self.files):
            yield _read(path), index / self.fps


def files_in(folder: Path, suffixes: frozenset[str]) -> tuple[Path, ...]:
    try:
        # macOS leaves a hidden "._name.jpg" beside each picture on a memory card.
        found = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.name[0] != "."]
    except OSError as error:
        raise SourceError(f"Cannot list {folder} ({error.strerror}). Give a folder that you can open.") from error
    if not found:
        fix = "or name a video in it" if suffixes == SUFFIXES else "or of videos; subfolders are not searched"
        raise SourceError(f"{folder} holds no pictures. Give a folder of JPEG or PNG files, {fix}.")
    return tuple(sorted(found, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()), path)))


def _read(path: Path) -> Image:
    try:
        # Pillow reads only the header. OpenCV would decode a gigapixel, from a file of a few kilobytes.
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path) as header:
            if math.prod(header.size) > MAX_PIXELS:
                raise too_large(path)
        # `imread` cannot open names outside the code page on Windows. Both apply the EXIF orientation.
        image = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_COLOR)
    except PIL.Image.DecompressionBombError as error:
        raise too_large(path) from error
    except (OSError, ValueError, cv2.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise SourceError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
        image = None
    if image is None:
        raise SourceError(f"{path} is not a picture, or is damaged. Save it again as JPEG or PNG.")
    return image
