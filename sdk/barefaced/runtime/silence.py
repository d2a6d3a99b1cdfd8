"""What an avatar is sent when the camera stops: with no frames, the expression stage cannot ease it to rest."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from barefaced.face.expression import Expression
from barefaced.face.state import FaceState
from barefaced.runtime.result import Result

SILENCE_S = 0.5
STEP_S = 1 / 30
_STEPS = 15


def easing_to_rest(last: Result) -> Iterator[Result]:
    """Untracked results that take the last expression to zero, each stamped with the moment that it is asked for."""
    if not hasattr(last, "expression"):
        return
    start = last.expression
    for step in reversed(range(_STEPS)):
        now_s, share = time.perf_counter(), (step / _STEPS) ** 2
        frame = replace(last.frame, time_s=last.frame.time_s + now_s - last.frame.arrived_s, arrived_s=now_s)
        units, shapes, turns = (_scaled(v, share) for v in (start.action_units, start.blendshapes, start.rotations))
        expression = Expression(frame.time_s, False, units, shapes, turns, frozenset())
        yield Result(frame, FaceState(frame.time_s, worn=last.state.worn), expression)


def _scaled(values: Mapping[str, float], share: float) -> dict[str, float]:
    return {name: value * share for name, value in values.items()}
