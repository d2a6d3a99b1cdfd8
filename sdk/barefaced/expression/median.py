"""The weighted median of a stream of vectors, in bounded memory and time."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled

_SLOTS = 48
_MEMORY = 120.0  # The weight after which a sample counts for 1/e of what it did.


class RunningMedian:
    """Old samples fade only as new weight comes in, so a long run of weightless ones changes nothing."""

    def __init__(self, size: int) -> None:
        self._samples = np.zeros((_SLOTS, size), np.float32)
        self._weights = np.zeros(_SLOTS, np.float32)
        self._count = 0
        self.value: Floats = _median(self._samples[:1], self._weights[:1])

    def add(self, sample: Floats, weight: float) -> None:
        self.fade(np.exp(-weight / _MEMORY))
        slot = self._count if self._count < _SLOTS else int(self._weights.argmin())
        if weight >= self._weights[slot]:
            self._samples[slot], self._weights[slot] = sample, weight
            self._count = max(self._count, slot + 1)
            self.value = _median(self._samples[: self._count], self._weights[: self._count])

    def fade(self, share: float) -> None:
        self._weights *= share


@compiled
def _median(samples: Floats, weights: Floats) -> Floats:
    """By bisection, which runs down all the columns at once where sorting cannot."""
    low, high = samples[0].copy(), samples[0].copy()
    for row in range(len(samples)):
        for column in range(len(low)):
            low[column] = min(low[column], samples[row, column])
            high[column] = max(high[column], samples[row, column])
    middle, half = (low + high) * np.float32(0.5), weights.sum() / 2
    below = np.empty_like(low)
    for _ in range(9):
        below[:] = 0
        for row in range(len(samples)):
            weight = weights[row]
            for column in range(len(low)):
                below[column] += weight * np.float32(samples[row, column] <= middle[column])
        for column in range(len(low)):
            if below[column] < half:
                low[column] = middle[column]
            else:
                high[column] = middle[column]
            middle[column] = (low[column] + high[column]) * np.float32(0.5)
    return np.asarray(middle)
