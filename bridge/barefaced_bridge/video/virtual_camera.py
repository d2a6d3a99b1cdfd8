"""The restored picture as a webcam for other programs. This is the only module that loads pyvirtualcam (GPLv2)."""

import logging
import math
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from barefaced import Image, Monitor, Needs, Result, Sink, SinkError, feeding_camera, letterbox
from barefaced_bridge.video.standby import aged, card

log = logging.getLogger(__name__)

_MODPROBE = "`sudo modprobe v4l2loopback devices=1 exclusive_caps=1 card_label=Barefaced`"
_SET_UP = {
    "linux": f"Install v4l2loopback-dkms, then run {_MODPROBE}.",
    "win32": "Install OBS Studio 26 or later, which brings the driver. OBS itself need not run.",
    "darwin": "Install OBS Studio 30 or later, start and stop its virtual camera once, approve the system extension "
    "in System Settings, and restart.",
}
_SHARE = "Close the program that feeds it, or load v4l2loopback with devices=2."
_DRIVER = Path("/sys/module/v4l2loopback")
_FIXES = {
    "permission": "Run `sudo usermod -aG video $USER`, and log in again.",
    "in use": _SHARE,
    "not a video output device": "Name a v4l2loopback device that no other program feeds, or name none.",
    "could not be started": "Stop the virtual camera in OBS, and any other copy of Barefaced: only one can feed it.",
}
_EARLY = 0.75
"""Of a frame, by which a picture may come before its turn. Half would fall just where a source twice as fast does."""
_LATE = 1.5
"""Frames without a new picture, after which the last is repeated."""


class VirtualCamera(Sink):
    """Sends one size, and each picture as soon as it is made, up to `fps`. Once open, `device` is the one in use.

    When pictures are late it repeats the last, and then fades to a card, so that the camera never stops.
    """

    needs = Needs.IMAGE
    live = True

    def __init__(self, width: int = 1280, height: int = 720, fps: float = 30, *, device: str | None = None) -> None:
        if not all(16 <= side <= 4096 and side % 2 == 0 for side in (width, height)) or not 1 <= fps <= 120:
            raise SinkError(
                f"A virtual camera cannot be {width}x{height} at {fps:g} fps. Give even sides, such as 1280x720 at 30."
            )
        self.width, self.height, self.fps, self.device = width, height, fps, device
        self._resources, self._lock = ExitStack(), threading.Lock()

    def __str__(self) -> str:
        return "The virtual camera"

    def open(self, monitor: Monitor, fps: float) -> None:
        import pyvirtualcam

        with ExitStack() as resources:
            try:
                camera = pyvirtualcam.Camera(
                    self.width, self.height, self.fps, fmt=pyvirtualcam.PixelFormat.BGR, device=self.device
                )
            except RuntimeError as error:
                raise SinkError(explain(str(error), sys.platform)) from error
            resources.callback(camera.close)
            self.device = camera.device
            resources.enter_context(feeding_camera(camera.device))
            self._camera, self._card = camera, card(self.width, self.height)
            self._latest = self._card, -math.inf
            self._next_s = self._repeat_s = -math.inf
            self._error: Exception | None = None
            closing = threading.Event()
            clock = threading.Thread(target=self._fill_gaps, args=(closing,), name="barefaced camera", daemon=True)
            clock.start()
            resources.callback(clock.join)
            resources.callback(closing.set)
            self._resources = resources.pop_all()
        log.info('The virtual camera is on. In Zoom, Teams or Meet, pick the camera "%s".', _label(camera.device))

    def send(self, result: Result) -> None:
        now_s = time.perf_counter()
        if not self._error and now_s >= self._next_s - _EARLY / self.fps:
            self._next_s = max(self._next_s, now_s) + 1 / self.fps
            image = letterbox(result.image, self.width, self.height)
            with self._lock:
                self._latest, self._repeat_s = (image, now_s), now_s + _LATE / self.fps
                self._show(image)
        if self._error:
            raise SinkError(explain(str(self._error), sys.platform)) from self._error

    def close(self) -> None:
        self._resources.close()

    def _show(self, image: Image) -> None:
        try:
            self._camera.send(image)
        except Exception as error:
            self._error = error

    def _fill_gaps(self, closing: threading.Event) -> None:
        while not (self._error or closing.is_set()):
            with self._lock:
                if (now_s := time.perf_counter()) >= self._repeat_s:
                    image, when_s = self._latest
                    self._repeat_s = max(self._repeat_s, now_s - 0.5 / self.fps) + 1 / self.fps  # No burst of them.
                    self._show(aged(image, now_s - when_s))
            time.sleep(max(0, self._repeat_s - time.perf_counter()))
        with self._lock:
            self._show(self._card)  # Some drivers go on showing the last picture.


def explain(failure: str, platform: str) -> str:
    """pyvirtualcam's lines, one for each back end, as one line that ends with the set-up step for the system."""
    lines = [line.partition("backend: ")[2] or line for line in failure.splitlines()] or ["no driver"]
    known = ((line, fix) for line in lines for symptom, fix in _FIXES.items() if symptom in line.lower())
    cause, fix = next(known, (lines[0], _SET_UP.get(platform, _SET_UP["linux"])))
    if "no v4l2 loopback device" in cause.lower() and _DRIVER.exists():  # The search skips devices that it cannot use.
        cause, fix = "its driver is loaded, but no device is free", f"{_SHARE} You must also be in the group video."
    return f"The virtual camera is not available ({cause.split('. ')[0].rstrip('.!')}). {fix}"


def _label(device: str) -> str:
    """On Linux the device is a path, but programs list it by its card label."""
    name = Path("/sys/class/video4linux", Path(device).name, "name")
    return name.read_text("utf-8", "replace").strip() if device.startswith("/dev/") and name.exists() else device
