"""Reads each eye camera on a thread of its own, and adds its pictures to the face camera's frames."""

from contextlib import closing
from dataclasses import replace

from barefaced.capture.base import RETRY_S
from barefaced.capture.eye_cameras import EyeCamera, EyeCameras
from barefaced.capture.eye_image import EyeImage
from barefaced.capture.eye_timeline import KEPT, EyeTimeline, Shot
from barefaced.capture.frame import Frame
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError
from barefaced.face.eye import Side
from barefaced.runtime.events import Emit, Event, Status
from barefaced.runtime.mailbox import Mailbox
from barefaced.runtime.threads import Worker

_SILENT_S = 1.0
_STARTING_S = 6.0
"""How long a camera may take over its first picture, before its silence is reported."""


class EyeFeeds:
    """A live camera is never waited for, and no camera's failure ends a run."""

    def __init__(self, cameras: EyeCameras | None, emit: Emit) -> None:
        self._feeds = [_Feed(camera, cameras, emit) for camera in cameras.cameras] if cameras else []

    def start(self) -> list[Worker]:
        return [Worker("eye camera", feed.read) for feed in self._feeds]

    def stop(self) -> None:
        for feed in self._feeds:
            feed.stop()

    def paired(self, frame: Frame) -> Frame:
        """Call it for the frames that are tracked, so that what fell between them is kept as `skipped`."""
        if not self._feeds:
            return frame
        eyes = {side: eye for feed in self._feeds for side, eye in feed.at(frame).items()}
        return replace(frame, eyes=(eyes.get(Side.LEFT), eyes.get(Side.RIGHT)))


class _Feed:
    def __init__(self, camera: EyeCamera, cameras: EyeCameras, emit: Emit) -> None:
        def report(message: str, troubled: bool) -> None:
            emit(Event(Status.EYE_TROUBLE if troubled else Status.EYE_RECOVERED, f"{camera}: {message}", camera.source))

        self._camera, self._cameras, self._live = camera, cameras, camera.source.live
        self._monitor, self._silence = Monitor(report), Monitor(report)
        self._mailbox: Mailbox[Shot] = Mailbox(KEPT)
        self._timeline = EyeTimeline()
        self._handed: tuple[Shot, dict[Side, EyeImage]] | None = None
        self._ended = False
        self._overdue_s: float | None = None

    def stop(self) -> None:
        self._monitor.stopping.set()
        self._mailbox.close()

    def read(self) -> None:
        stopping = self._monitor.stopping
        with closing(self._mailbox):
            while not stopping.is_set():
                try:
                    with closing(self._camera.source.frames(self._monitor)) as frames:
                        for frame in frames:
                            time_s = frame.arrived_s if self._live else frame.time_s
                            shot = Shot(time_s - self._cameras.offset_s, self._camera.split(frame.image))
                            self._mailbox.put(shot, wait=not self._live)
                    return
                except Exception as error:
                    expected = isinstance(error, SourceError)
                    if not stopping.is_set():
                        self._monitor.trouble(str(error) if expected else f"{error!r}. Going on without it.")
                    if not (self._live and expected):
                        return
                    stopping.wait(RETRY_S)  # A Wi-Fi camera may be switched on after the call has begun.

    def at(self, frame: Frame) -> dict[Side, EyeImage]:
        time_s = frame.arrived_s if self._live else frame.time_s
        self._collect(time_s)
        shots = self._timeline.at(time_s)
        self._notice_silence(bool(shots), time_s)
        if not shots:
            return {}
        if not self._handed or self._handed[0] is not shots[-1]:
            eyes = {}
            for k, side in enumerate(self._camera.sides):
                *skipped, last = (EyeImage(shot.images[k], shot.time_s - time_s + frame.time_s) for shot in shots)
                eyes[side] = replace(last, mount=self._cameras.mount(side), skipped=tuple(skipped))
            self._handed = shots[-1], eyes
        return self._handed[1]

    def _collect(self, time_s: float) -> None:
        while not self._ended and (self._live or not self._timeline.reaches(time_s)):
            try:
                shot = self._mailbox.get(0 if self._live else None)
            except TimeoutError:
                return
            if shot is None:
                self._ended = True
            else:
                self._timeline.add(shot)

    def _notice_silence(self, heard: bool, time_s: float) -> None:
        source = self._camera.source
        if heard:
            self._overdue_s = time_s + _SILENT_S
            self._silence.recovered(f"{source} is sending pictures again.")
        elif self._overdue_s is None:
            self._overdue_s = time_s + _STARTING_S
        if heard or self._monitor.troubled or self._monitor.stopping.is_set():
            return
        if self._ended:
            self._silence.trouble(f"{source} has ended. Going on without it.")
        elif time_s > self._overdue_s:
            fix = "its cable or network" if self._live else "the recording"
            self._silence.trouble(f"{source} has no picture for this moment. Check {fix}, and the clock offset.")
