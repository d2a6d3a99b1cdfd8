"""A filter that is still at rest and has no lag in motion."""

import math

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled

_SETTLE_S = 0.35


class Smoother:
    """A change within `noise` creeps in slowly, and one of several times `noise` passes in the same frame."""

    def __init__(self, noise: Floats) -> None:
        self._noise = noise
        self._values: Floats | None = None
        _follow(noise, noise, noise, 0.0)  # Compiled now, so that no frame waits.

    def restart(self) -> None:
        self._values = None

    def apply(self, values: Floats, elapsed_s: float) -> Floats:
        if self._values is not None:
            values = _follow(self._values, values, self._noise, math.exp(-elapsed_s / _SETTLE_S))
        self._values = values
        return values


@compiled
def _follow(last: Floats, values: Floats, noise: Floats, kept: float) -> Floats:
    followed = values.copy()
    for i in range(len(values)):
        change = values[i] - last[i]
        followed[i] -= change * kept / (1 + (change / noise[i]) ** 4)
    return followed
