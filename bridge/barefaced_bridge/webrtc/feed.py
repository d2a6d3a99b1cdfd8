"""What peers are sent, and the sinks that fill it from a runtime."""

import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass, field

from barefaced import Frame, Image, Monitor, Needs, Result, Sink
from barefaced_bridge.audio.base import Audio, Samples
from barefaced_bridge.webrtc.fanout import Fanout

_SOUND_STEP_S = 0.02


@dataclass(frozen=True)
class Picture:
    arrived_s: float
    """The frame's. That clock runs on from one runtime to the next, as RTP's must."""
    image: Image


@dataclass(frozen=True)
class Curves:
    arrived_s: float
    message: dict[str, object]


@dataclass(frozen=True)
class Feed:
    """One stream. Any thread may put into it."""

    pictures: Fanout[Picture] = field(default_factory=Fanout)
    curves: Fanout[Curves] = field(default_factory=Fanout)
    sound: Fanout[Samples] = field(default_factory=lambda: Fanout(50))


class FeedSink(Sink):
    """It only hands results over, so it never blocks. It can be opened again, by another runtime."""

    live = True

    def __init__(self, feed: Feed) -> None:
        self.feed = feed

    def open(self, monitor: Monitor, fps: float) -> None:
        self._monitor, self._resources = monitor, ExitStack()

    def close(self) -> None:
        self._resources.close()


class PictureSink(FeedSink):
    """The restored picture, and sound that is held back for as long as the picture took to make.

    A change to `audio` takes effect when the sink is next opened.
    """

    needs = Needs.IMAGE

    def __init__(self, feed: Feed, audio: Audio | None = None) -> None:
        super().__init__(feed)
        self.audio = audio

    def __str__(self) -> str:
        return "WebRTC video"

    def open(self, monitor: Monitor, fps: float) -> None:
        super().open(monitor, fps)
        self._audio = self.audio
        self._lead_s: float | None = None

    def send(self, result: Result) -> None:
        self.feed.pictures.put(Picture(result.frame.arrived_s, result.image))
        if self._audio:
            self._follow(self._audio, result.frame)

    def _follow(self, audio: Audio, frame: Frame) -> None:
        """Learns which moment of the sound belongs with a picture that leaves now, smoothly, so as not to jitter."""
        lead_s = audio.time_of(frame) - time.perf_counter()
        if self._lead_s is not None:
            self._lead_s += 0.05 * (lead_s - self._lead_s)
            return
        self._lead_s, closing = lead_s, threading.Event()
        player = threading.Thread(target=self._play, args=(audio, closing), name="barefaced sound", daemon=True)
        player.start()
        self._resources.callback(player.join)
        self._resources.callback(closing.set)

    def _play(self, audio: Audio, closing: threading.Event) -> None:
        def due_s() -> float:
            return time.perf_counter() + (self._lead_s or 0)

        with audio.open(due_s(), self._monitor) as tape:
            while not closing.wait(_SOUND_STEP_S / 2):
                if len(samples := tape.take(due_s())):
                    self.feed.sound.put(samples)


class CurveSink(FeedSink):
    """Apart from the picture, so that curves wait for neither synthesis nor encoding."""

    needs = Needs.EXPRESSION

    def __str__(self) -> str:
        return "WebRTC curves"

    def send(self, result: Result) -> None:
        if not self.feed.curves.readers:
            return
        frame, expression = result.frame, result.expression
        message: dict[str, object] = {
            "frame": frame.index,
            "time_s": round(frame.time_s, 6),
            "captured_ms": round(1000 * (time.time() - time.perf_counter() + frame.arrived_s), 1),
            "tracked": bool(expression.tracked),
            "worn": bool(result.state.worn),
        }
        for key, table in (("action_units", expression.action_units), ("curves", expression.curves)):
            message[key] = {name: round(float(value), 3) for name, value in table.items()}
        self.feed.curves.put(Curves(frame.arrived_s, message))


class CameraSink(FeedSink):
    """The picture as it was filmed, headset and all."""

    needs = Needs.STATE

    def __str__(self) -> str:
        return "WebRTC camera"

    def send(self, result: Result) -> None:
        self.feed.pictures.put(Picture(result.frame.arrived_s, result.frame.image))
