"""How far each channel moves: the user's own settings, and the person's range."""

import difflib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from barefaced.expression.errors import TuningError
from barefaced.face.arrays import Floats
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES, ROTATIONS, SIDED_UNITS

CHANNELS = ACTION_UNITS + SIDED_UNITS + BLENDSHAPES + ROTATIONS
IS_ROTATION = np.array([name in ROTATIONS for name in CHANNELS])
_ASKED_FOR = np.array([name.startswith(("MouthSmile", "BrowOuterUp", "BrowInnerUp")) for name in BLENDSHAPES])
_TRIED, _LEAST_RANGE, _MOST_RANGE = 0.6, 0.8, 1.5


@dataclass(frozen=True)
class Tuning:
    """One channel's response: the dead zone is taken off, the rest is multiplied by the gain, and the offset is added.

    Units and shapes then stay within 0 and 1. Rotations are in radians, and a negative gain reverses one.
    """

    gain: float = 1.0
    offset: float = 0.0
    dead_zone: float = 0.0
    """Values nearer to 0 than this become 0. A unit or a shape still reaches 1."""

    def __post_init__(self) -> None:
        if not (math.isfinite(self.gain) and math.isfinite(self.offset) and 0 <= self.dead_zone < 1):
            raise TuningError(f"{self} is out of range: use finite numbers, and a dead zone from 0 to under 1.")


class Tuner:
    """A name with no side, such as MouthSmile or AU12, tunes both sides, unless a side has its own entry."""

    def __init__(self, tuning: Mapping[str, Tuning]) -> None:
        stems = [name.removesuffix("Left").removesuffix("Right") for name in CHANNELS]
        for name in sorted(tuning.keys() - {*CHANNELS, *stems}):
            near = difflib.get_close_matches(name, CHANNELS, 1)
            raise TuningError(f"There is no channel {name!r} to tune. Use a name such as {(*near, 'JawOpen')[0]}.")
        chosen = [tuning.get(name, tuning.get(stem, Tuning())) for name, stem in zip(CHANNELS, stems, strict=True)]
        self._plain = not tuning
        gain, self._offset, self._dead = np.array([[one.gain, one.offset, one.dead_zone] for one in chosen]).T
        self._gain = np.where(IS_ROTATION, gain, gain / (1 - self._dead))
        self._low, self._high = np.where(IS_ROTATION, -np.inf, 0), np.where(IS_ROTATION, np.inf, 1)

    def apply(self, values: Floats) -> Floats:
        if self._plain:
            return values
        live = values - np.minimum(np.maximum(values, -self._dead), self._dead)
        return np.asarray(np.minimum(np.maximum(live * self._gain + self._offset, self._low), self._high))


class Range:
    """Scales the shapes so that this person's greatest is 1. It widens when they hold more than that."""

    def __init__(self, enrolled: Sequence[Floats] = ()) -> None:
        peak = np.max([np.zeros(len(BLENDSHAPES)), *enrolled], 0)
        # A small peak says that they did not try, rather than that they cannot.
        self._range = np.where(_ASKED_FOR & (peak > _TRIED), peak.clip(_LEAST_RANGE, _MOST_RANGE), 1)

    def apply(self, shapes: Floats, elapsed_s: float) -> Floats:
        self._range += np.maximum(np.minimum(shapes, _MOST_RANGE) - self._range, 0) * min(elapsed_s, 1)
        return np.asarray(np.minimum(shapes / self._range, 1))
