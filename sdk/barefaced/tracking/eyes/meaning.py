"""Turns an eye's outline, in left-eye space, into openness, gaze and brow."""

import math

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import EYEBALL_MM, Side
from barefaced.tracking.eyes.rest import Rest

_SHUT_MM = 1.5
"""What the cascade measures between lids that are closed: their margins have some thickness."""
_USUAL_OPENING_MM = 9.5
_NOISE = 0.15
_PURSUIT_PER_S = 2.0
"""A lid that follows the gaze down moves more slowly than this."""


class Lid:
    def __init__(self) -> None:
        self._rest = Rest(drift_per_s=0.15)
        self._peak = self._before_blink = self._level = self._level_s = 0.0
        self.openness = 1.0

    @property
    def blinking(self) -> bool:
        return self._before_blink > 0

    def read(self, opening_mm: float, pupil_seen: bool, dt_s: float) -> None:
        if pupil_seen and opening_mm > 0.6 * (self._rest.value or _USUAL_OPENING_MM):
            self._rest.learn(opening_mm, dt_s)
        # The first moments may be a squint or a stare, so the usual eye has a say.
        rest = 0.75 * (self._rest.value or _USUAL_OPENING_MM) + 0.25 * _USUAL_OPENING_MM
        measured = min(max((opening_mm - _SHUT_MM) / (rest - _SHUT_MM), 0.0), 1.6)
        # A change as small as the fit's noise is smoothed, and a larger one is not delayed.
        gain = max(abs(measured - self.openness) / _NOISE, dt_s / 0.08) if self._peak else 1
        self.openness += (measured - self.openness) * min(gain, 1)
        if self._peak - _PURSUIT_PER_S * dt_s - self.openness > 0.1 or self.openness < 0.25:
            self._before_blink = self._before_blink or max(self._peak, 0.5)
            self._level, self._level_s = self.openness, 0.0
        elif self._before_blink:
            # A blink is over when the lid is nearly back, or has come to rest somewhere else.
            if self.openness > self._level + 0.05:
                self._level, self._level_s = self.openness, 0.0
            self._level_s += dt_s
            if self.openness > 0.8 * self._before_blink or self._level_s > 0.09:
                self._before_blink = 0.0
        self._peak = max(self.openness, self._peak - _PURSUIT_PER_S * dt_s)


class Gaze:
    def __init__(self, side: Side, ahead_mm: Floats, oblique: bool) -> None:
        """`ahead_mm` is where most pupils lie when they look ahead. From the side, it has to be learnt."""
        self._signs = np.array([1 if side is Side.LEFT else -1, -1])
        self._ahead = [Rest(0.04, start, quick_s=0.3 if oblique else -1) for start in ahead_mm]
        self.angles = np.zeros(2)

    def read(self, pupil_mm: Floats, dt_s: float) -> None:
        offsets = [(at - rest.learn(at, dt_s)) / EYEBALL_MM for at, rest in zip(pupil_mm, self._ahead, strict=True)]
        self.angles = self._signs * [math.asin(min(max(offset, -0.8), 0.8)) for offset in offsets]
