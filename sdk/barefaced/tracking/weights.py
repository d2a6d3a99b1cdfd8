"""Fits the head's expression weights to landmarks (Mask-off, equations 7 to 9)."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled
from barefaced.face.head import head_prior
from barefaced.face.mesh import LANDMARKS, OVAL
from barefaced.face.names import BLENDSHAPES

_TEMPORAL, _PRIOR, _SPARSITY = 8.0, 12.0, 4.0  # In square millimetres of landmark error.


class WeightFitter:
    def __init__(self, neutral: Floats) -> None:
        self._neutral = neutral
        trust = np.tile([1.0, 1.0, 0.1], (LANDMARKS, 1))  # The network only guesses depth.
        trust[OVAL] *= 0.3
        shapes = head_prior().expression[:, :LANDMARKS].astype(float)
        # The pose absorbs whatever part of an expression looks like a rigid move, so that part is left out here too.
        rigid = np.concatenate([np.cross(np.eye(3)[:, None], neutral), np.eye(3)[:, None] + 0 * neutral, neutral[None]])
        rigid, shapes, trust = rigid.reshape(7, -1), shapes.reshape(len(shapes), -1), trust.ravel()
        shapes -= np.linalg.solve((rigid * trust) @ rigid.T, (rigid * trust) @ shapes.T).T @ rigid
        self._projection = (shapes * trust).astype(np.float32)
        self._gram = (shapes * trust) @ shapes.T + (_TEMPORAL + _PRIOR) * np.eye(len(shapes))
        self._weights = np.zeros(len(BLENDSHAPES))
        self.fit(neutral)

    def fit(self, shape: Floats) -> Floats:
        change = (shape - self._neutral).astype(np.float32).ravel()
        pull = self._projection @ change + _TEMPORAL * self._weights - _SPARSITY
        self._weights = _solve_in_unit_box(self._gram, pull, self._weights.copy())
        return self._weights


@compiled
def _solve_in_unit_box(gram: Floats, pull: Floats, weights: Floats) -> Floats:
    """Coordinate descent, from the last frame's answer."""
    for i in range(len(weights)):
        for j in range(len(weights)):
            pull[j] -= gram[i, j] * weights[i]
    for _ in range(40):
        for i in range(len(weights)):
            change = min(max(weights[i] + pull[i] / gram[i, i], 0.0), 1.0) - weights[i]
            if abs(change) > 1e-5:  # Most weights rest at 0.
                weights[i] += change
                for j in range(len(weights)):
                    pull[j] -= gram[i, j] * change
    return weights
