"""What can be plugged into a runtime. All of it is synchronous; the runtime supplies the threads."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Protocol

from barefaced.capture.frame import Frame
from barefaced.capture.monitor import Monitor
from barefaced.face.arrays import Image
from barefaced.face.expression import Expression
from barefaced.face.outside import OutsideReading
from barefaced.face.state import FaceState
from barefaced.runtime.result import Needs, Result


class Source(Protocol):
    @property
    def live(self) -> bool:
        """True if frames keep coming when nobody reads them, as a camera's do."""

    @property
    def fps(self) -> float:
        """The nominal rate."""

    def frames(self, monitor: Monitor) -> Iterator[Frame]:
        """Blocks between frames. It should end soon after `monitor.stopping` is set."""


class OutsideTracker(Protocol):
    """Another program's face tracker. `str(tracker)` names it in events."""

    name: str
    """What `Controls.set_source` calls it."""
    in_headset: bool
    """Whether it sees the face only while a headset is on."""

    def listening(self, monitor: Monitor) -> AbstractContextManager[object]:
        """Listens for the length of the run, on a thread of its own. Raises `SourceError` if it cannot."""

    def reading(self, now_s: float) -> OutsideReading | None:
        """Without blocking: the regions that it knows of at this `time.perf_counter()`, or None."""


class Tracker(Protocol):
    def track(self, frame: Frame) -> FaceState: ...


class Estimator(Protocol):
    def estimate(self, frame: Frame, state: FaceState) -> Expression: ...


class Synthesiser(Protocol):
    def restore(self, frame: Frame, state: FaceState) -> Image: ...


class Sink(Protocol):
    """An output. Subclass it and write `send`. Its methods may block: they run on a thread of its own.

    An exception from any of them retires this sink alone. `str(sink)` names it in events and stats.
    """

    needs: Needs = Needs.ALL
    live: bool = False
    """True if it shows the present: it then gets only the newest result, and a file that feeds it plays in real time.
    Otherwise it gets every result that was made."""

    def open(self, monitor: Monitor, fps: float) -> None:
        """Called before the first `send`, with the source's nominal rate."""
        return

    def send(self, result: Result) -> None: ...

    def close(self) -> None:
        """Called once if `open` returned, however the run ends."""
        return

    def __str__(self) -> str:
        return type(self).__name__
