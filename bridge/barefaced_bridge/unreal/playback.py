"""Sending curves that come from no camera: a take, or a sweep that checks a rig."""

import logging
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

import numpy as np

from barefaced import ACTION_UNITS, CURVES, ROTATIONS, Expression, FaceState, Frame, Monitor, Result, Sink, SourceError
from barefaced_bridge.unreal.take_file import expression_of

log = logging.getLogger(__name__)

FPS = 60
_SWING = 0.5
"""Radians."""
_NO_PICTURE = np.zeros((2, 2, 3), np.uint8)


def play(expressions: Iterable[Expression], sinks: Sequence[Sink]) -> None:
    """Sends each expression at its own time, to sinks that need no picture. Blocks until the last has gone."""
    with ExitStack() as resources:
        for sink in sinks:
            sink.open(Monitor(), FPS)
            resources.callback(sink.close)
        zero_s = None
        for index, expression in enumerate(expressions):
            zero_s = time.perf_counter() - expression.time_s if zero_s is None else zero_s
            time.sleep(max(0, zero_s + expression.time_s - time.perf_counter()))
            state = FaceState(expression.time_s, tracked=True, confidence=1.0)
            result = Result(Frame(_NO_PICTURE, expression.time_s, index), state, expression)
            for sink in sinks:
                sink.send(result)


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
