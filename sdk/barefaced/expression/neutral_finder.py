"""Finds the face at rest as a stream goes.

The paper takes the median of all frames, under which a held smile fades away. Here a network that needs no neutral
says how much each region is doing. A busy region hardly counts, and what it is doing is taken off before it does.
"""

import numpy as np

from barefaced.expression.default_model import DefaultModel
from barefaced.expression.median import RunningMedian
from barefaced.expression.neutral import Neutral
from barefaced.face.arrays import Floats
from barefaced.face.features import lids_of
from barefaced.face.head import head_prior
from barefaced.face.names import BLENDSHAPES

# For brows, eyes and mouth: the shapes that a stranger's face gives away, and how far each can be believed.
_SIGNS: tuple[dict[str, float], ...] = (
    {"BrowInnerUp": 0.8, "BrowOuterUp": 1, "BrowDown": 0.5, "NoseSneer": 0.5},
    {"EyeBlink": 1, "EyeWide": 0.7, "CheekSquint": 0.7, "EyeSquint": 0.5},
    {"MouthSmile": 1.2, "JawOpen": 2, "Mouth": 0.7, "CheekPuff": 0.7},
)
_BELIEF = np.array(
    [[max(share * name.startswith(stem) for stem, share in signs.items()) for name in BLENDSHAPES] for signs in _SIGNS]
)
_UNDONE = np.array([0, 1, 1])  # Raised brows cannot be told from high ones well enough to be taken off.
_BORDERS_MM = (12, -25)
_CALM, _BUSY = 0.2, 0.5
_AWAY_S = 3.0
_EYES, _SHUT = 1, 0.35


class NeutralFinder:
    def __init__(self, model: DefaultModel) -> None:
        region = np.digitize(head_prior().reading[:, 1], _BORDERS_MM)
        self._model, self._regions = model, [np.flatnonzero(region == index) for index in range(len(_SIGNS))]
        self._medians = [RunningMedian(2 * len(points)) for points in self._regions]
        self._features: RunningMedian | None = None
        self._watched_s, self._sampled_s = 0.0, -np.inf

    def wants(self, time_s: float) -> bool:
        """Every frame at first, and two a second in the end."""
        return abs(time_s - self._sampled_s) >= min(self._watched_s / 20, 0.5)

    def add(self, time_s: float, face: Neutral, angles: tuple[float, ...]) -> Neutral:
        elapsed_s, self._sampled_s = abs(time_s - self._sampled_s), time_s
        if elapsed_s > _AWAY_S:  # Whoever comes back may be someone else.
            self._watched_s, elapsed_s = 0, 0
            for median in filter(None, [*self._medians, self._features]):
                median.fade(0.01)
        elapsed_s = min(max(elapsed_s, 1 / 60), 0.6)
        self._watched_s += elapsed_s

        shapes, moves = self._model.guess(face.shape, angles)
        activity = (_BELIEF * shapes).max(1)
        weights = elapsed_s * _restfulness(activity) / (1 + (angles[0] / 0.35) ** 2)
        if lids_of(face.shape, head_prior().reading).min() < _SHUT:  # No face rests so, whatever the network says.
            weights[_EYES] *= 1e-4
        undone = np.clip((activity - _CALM) / (_BUSY - _CALM), 0, 1) * _UNDONE
        shape = face.shape.copy()
        for points, median, weight, share in zip(self._regions, self._medians, weights, undone, strict=True):
            median.add((shape[points, :2] - share * moves[points]).ravel(), weight)
            shape[points, :2] = median.value.reshape(-1, 2)
        if face.features is not None:
            self._features = self._features or RunningMedian(len(face.features))
            self._features.add(face.features, weights.min())
        return Neutral(shape, self._features.value if self._features else None)


def _restfulness(activity: Floats) -> Floats:
    return np.asarray(np.exp(-((np.minimum(activity, 1) / _CALM) ** 2)) + 1e-6)
