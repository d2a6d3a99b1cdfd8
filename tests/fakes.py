"""Quick stand-ins for the stages, for tests of what lies around them. Run as a script, it is the command line."""

import asyncio
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from barefaced import (
    ACTION_UNITS,
    BLENDSHAPES,
    ROTATIONS,
    Expression,
    FaceState,
    Frame,
    Monitor,
    Needs,
    Origin,
    Region,
    Result,
    Runtime,
    Sink,
)
from barefaced.runtime.stages import Stages
from barefaced_bridge import VideoRecorder

PATIENCE_S = 30
"""Only a test that is failing waits this long."""


def picture(index: int = 0, width: int = 64, height: int = 48) -> np.ndarray:
    return np.random.default_rng(index).integers(0, 256, (height, width, 3), np.uint8)


def pictures(count: int) -> list[np.ndarray]:
    return [picture(index) for index in range(count)]


def expression(time_s: float = 0, *, measured=ACTION_UNITS, **values: float) -> Expression:
    tables = [{name: values.get(name, 0.0) for name in names} for names in (ACTION_UNITS, BLENDSHAPES, ROTATIONS)]
    return Expression(time_s, True, *tables, frozenset(measured))


def result(index: int = 0, image: np.ndarray | None = None, time_s: float | None = None, **values) -> Result:
    frame = Frame(picture(index) if image is None else image, index / 30 if time_s is None else time_s, index)
    return Result(frame, FakeStages().track(frame), expression(frame.time_s, **values), frame.image)


def record(sink: Sink, results, fps: float = 30) -> None:
    sink.open(Monitor(), fps)
    try:
        for each in results:
            sink.send(each)
    finally:
        sink.close()


def write_clip(path: Path, count: int = 12, fps: float = 30) -> Path:
    record(VideoRecorder(path), (result(index, time_s=index / fps) for index in range(count)), fps)
    return path


class FakeStages:
    """Sees a bare face in every frame, finds it smiling, and inverts the picture."""

    def __init__(self) -> None:
        self.estimated = self.restored = 0

    def track(self, frame: Frame) -> FaceState:
        return FaceState(frame.time_s, tracked=True, confidence=0.9, mouth=Region(Origin.SEEN, 1))

    def estimate(self, frame: Frame, state: FaceState) -> Expression:
        self.estimated += 1
        return expression(frame.time_s, AU12=0.5, JawOpen=0.25)

    def restore(self, frame: Frame, state: FaceState) -> np.ndarray:
        self.restored += 1
        return 255 - frame.image


def runtime(source, *sinks: Sink, stages: FakeStages | None = None) -> Runtime:
    stages = stages or FakeStages()
    return Runtime(source, sinks=sinks, tracker=stages, estimator=stages, synthesiser=stages)


def replace_stages(set_attribute: Callable[..., None]) -> None:
    for name in ("tracker", "estimator", "synthesiser"):
        set_attribute(Stages, name, FakeStages())


class Collector(Sink):
    """Keeps what it is sent. While `gate` is clear, `send` blocks."""

    def __init__(self, needs: Needs = Needs.ALL, *, live: bool = False) -> None:
        self.needs, self.live = needs, live
        self.results: list[Result] = []
        self.closed = 0
        self.gate = threading.Event()
        self.gate.set()

    @property
    def indices(self) -> list[int]:
        return [each.frame.index for each in self.results]

    def send(self, result: Result) -> None:
        self.gate.wait(PATIENCE_S)
        self.results.append(result)

    def close(self) -> None:
        self.closed += 1


def wait_until(condition: Callable[[], object]) -> None:
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.002)


async def until(condition: Callable[[], object]) -> None:
    await asyncio.to_thread(wait_until, condition)


if __name__ == "__main__":
    from barefaced_bridge.cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
    replace_stages(setattr)
    main()
