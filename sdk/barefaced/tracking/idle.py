"""What eyes do when nothing says otherwise: they blink, and they keep looking at the viewer."""

import numpy as np

from barefaced.face.arrays import Floats

_CLOSING_S, _OPENING_S = 0.08, 0.16
_REACH = np.radians([28, 18])


class IdleEyes:
    """Its chance is seeded and follows the clock, so that a file gives the same result each time."""

    def __init__(self) -> None:
        self._chance = np.random.default_rng(0)
        self._blink_s = self._glance_s = np.nan
        self._glance = np.zeros(2)

    def openness(self, time_s: float) -> float:
        if not -10 < time_s - self._blink_s < _OPENING_S:
            self._blink_s = time_s + 1.5 + min(self._chance.exponential(2.5), 6)
        since = time_s - self._blink_s
        away = min(-since / _CLOSING_S if since < 0 else since / _OPENING_S, 1)
        return float(away * away * (3 - 2 * away))

    def gaze(self, viewer: Floats, time_s: float) -> Floats:
        """`viewer` is the viewer's direction from the head's forward."""
        if not -10 < time_s - self._glance_s < 0:
            self._glance_s, self._glance = time_s + self._chance.uniform(0.4, 1.6), self._chance.normal(0, 0.015, 2)
        return np.asarray(_REACH * np.tanh((viewer + self._glance) / _REACH))
