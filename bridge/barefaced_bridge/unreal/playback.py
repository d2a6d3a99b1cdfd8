"""Sending curves that come from no camera: a take, or a sweep that checks a rig."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from barefaced import (
    ACTION_UNITS,
    CURVES,
    ROTATIONS,
    Expression,
    FaceState,
    Frame,
    Monitor,
    Runtime,
    Sink,
    SourceError,
)
from barefaced_bridge.unreal.take_file import expression_of

log = logging.getLogger(__name__)

FPS = 60
_SWING = 0.5
"""Radians."""
_NO_PICTURE = np.zeros((2, 2, 3), np.uint8)


class _Player:
    """Stands in for the source, the tracker and the estimator, so that sinks are paced and kept apart as ever."""

    live, fps = False, float(FPS)

    def __init__(self, expressions: Iterable[Expression]) -> None:
        self._expressions = expressions
        self._waiting: dict[int, Expression] = {}

    def frames(self, monitor: Monitor) -> Iterator[Frame]:
        for index, expression in enumerate(self._expressions):
            self._waiting[index] = expression
            yield Frame(_NO_PICTURE, expression.time_s, index)

    def track(self, frame: Frame) -> FaceState:
        return FaceState(frame.time_s, tracked=True, confidence=1.0)

    def estimate(self, frame: Frame, state: FaceState) -> Expression:
        for dropped in [index for index in list(self._waiting) if index < frame.index]:
            del self._waiting[dropped]
        return self._waiting[frame.index]


async def play(expressions: Iterable[Expression], sinks: Sequence[Sink]) -> None:
    """Sends each expression at its own time, to sinks that need no picture."""
    player = _Player(expressions)
    async with Runtime(player, sinks=sinks, tracker=player, estimator=player) as runtime:
        await runtime.wait()


def looped(expressions: Sequence[Expression]) -> Iterator[Expression]:
    """Without end, on a clock that runs on."""
    period_s = expressions[-1].time_s - expressions[0].time_s + 1 / FPS
    for lap in count():
        for expression in expressions:
            yield replace(expression, time_s=expression.time_s + lap * period_s)


def channels_named(words: Iterable[str]) -> list[str]:
    """The curves and action units whose names begin with each word, in any case. Raises `SourceError`."""
    names: list[str] = []
    for word in words:
        if not (found := [name for name in CURVES + ACTION_UNITS if name.lower().startswith(word.strip().lower())]):
            raise SourceError(f"No curve's name begins with {word!r}. Give one such as JawOpen, Brow, Head or AU12.")
        names += found
    return names


def sweep(names: Iterable[str] = CURVES, seconds: float = 1.0) -> Iterator[Expression]:
    """Each channel in turn, alone: a weight goes to 1 and back, and an angle first one way and then the other."""
    steps = 4 * max(1, round(seconds * FPS / 4))
    for place, name in enumerate(names):
        log.info("%s", name)
        for step in range(1, steps + 1):
            phase = 2 * math.pi * step / steps
            value = round(_SWING * math.sin(phase) if name in ROTATIONS else (1 - math.cos(phase)) / 2, 6)
            # Lips can be held together only against an open jaw, so that shape shows nothing by itself.
            values = {name: value, "JawOpen": value} if name == "MouthClose" else {name: value}
            yield expression_of((place * steps + step - 1) / FPS, values)
