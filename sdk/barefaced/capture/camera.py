"""Webcams."""

import os
import sys
import time
from pathlib import Path

import cv2
import numpy as np

from barefaced.capture.base import RETRY_S, Capture, Shots, checked_fps
from barefaced.capture.devices import BACKEND, CameraInfo, find_camera, list_cameras, refuse_own_output
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError
from barefaced.face.arrays import Image

FROZEN_S = 1.0
"""A sensor's noise never repeats, so a picture that does for this long is no longer passed on."""
REOPEN_FROZEN_S = 5.0
_MOST_SPOILT = 15
"""Pictures in a row that cannot be decoded. A busy USB bus spoils the odd one, which is not worth reopening for."""


class Camera(Capture):
    """A camera by index or by name. The size and rate are wishes; the driver gives the nearest that it has.

    Raises `SourceError` at once if there is no such camera. One that is busy, unplugged or frozen is waited for,
    and if it comes back at another size, its picture is fitted into the first.
    """

    live = True

    def __init__(
        self,
        which: int | str = 0,
        *,
        width: int = 1280,
        height: int = 720,
        fps: float = 30,
        rotate: int = 0,
        mirrored: bool = False,
    ) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        self.width, self.height, self.fps = width, height, checked_fps(fps)
        self.info = find_camera(which)
        if sys.platform == "linux" and Path(self.info.path).exists() and not os.access(self.info.path, os.W_OK):
            raise SourceError(f"{self} is closed to you. Run `sudo usermod -aG video $USER`, and log in again.")
        self._still: Image | None = None
        self._changed_s = 0.0

    def __str__(self) -> str:
        return f"Camera {self.info}"

    def _shots(self, monitor: Monitor) -> Shots:
        self._still = None
        # A twin that is here already is not this camera coming back under a new number.
        twins = {info.path for info in list_cameras() if info.name == self.info.name and info != self.info}
        while not monitor.stopping.is_set():
            present = [info for info in list_cameras() if info.name == self.info.name]
            present = [info for info in present if info.path == self.info.path or info.path not in twins]
            if present:
                self.info = self.info if self.info in present else present[0]
                yield from self._session(self.info, monitor)
            else:
                monitor.trouble(f"{self} is unplugged. Waiting for it; plug it back in.")
            monitor.stopping.wait(RETRY_S)

    def _session(self, info: CameraInfo, monitor: Monitor) -> Shots:
        """From opening the device until it stops giving new pictures."""
        refuse_own_output(info)
        # On macOS the first try asks for consent and fails, and a later one succeeds. OpenCV suggests
        # OPENCV_AVFOUNDATION_SKIP_AUTH, but with that it refuses the camera and nobody is ever asked.
        device = cv2.VideoCapture(info.index, BACKEND)
        opened_s, worked, spoilt = time.perf_counter(), False, 0
        try:
            self._configure(device)
            while not monitor.stopping.is_set() and spoilt < _MOST_SPOILT and device.grab():
                now_s = time.perf_counter()
                if (image := _retrieved(device)) is None:
                    spoilt += 1
                    continue
                worked, spoilt = True, 0
                refuse_own_output(info)
                if not self._is_frozen(image, now_s):
                    monitor.recovered(f"{self} is working.")
                    yield image, now_s
                    continue
                monitor.trouble(f"{self} shows a frozen or blank picture. Uncover it, or unplug it and plug it in.")
                if now_s - max(opened_s, self._changed_s) > REOPEN_FROZEN_S:
                    break
        finally:
            device.release()
        if not worked and not monitor.stopping.is_set():
            monitor.trouble(
                f"{self} is busy. Waiting for it; close what is using it (Zoom, Teams, OBS, a browser tab), "
                "or allow camera access in the system's privacy settings."
            )

    def _configure(self, device: cv2.VideoCapture) -> None:
        # Uncompressed 720p fills USB 2 at 10 fps. V4L2 needs the format before the size, and DirectShow forgets
        # it when the size or the rate is set, so it is asked for twice.
        mjpeg = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        size = (cv2.CAP_PROP_FRAME_WIDTH, self.width), (cv2.CAP_PROP_FRAME_HEIGHT, self.height)
        for name, value in (mjpeg, *size, (cv2.CAP_PROP_FPS, self.fps), mjpeg):
            device.set(name, value)

    def _is_frozen(self, image: Image, now_s: float) -> bool:
        sample = image[::16, ::16]
        if self._still is None or not np.array_equal(sample, self._still):
            self._still, self._changed_s = sample.copy(), now_s
        return now_s - self._changed_s > FROZEN_S


def _retrieved(device: cv2.VideoCapture) -> Image | None:
    try:
        good, image = device.retrieve()
    except cv2.error:  # OpenCV's JPEG decoder raises when it is given an empty buffer.
        return None
    return image if good else None
