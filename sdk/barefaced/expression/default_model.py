"""The shipped networks, which need landmarks only. tools/train_expression.py makes them.

They are a few matrix products each, which NumPy does in a third of the time that a call into onnxruntime takes.
"""

from functools import cache
from pathlib import Path

import numpy as np

from barefaced.expression.coding import BLINKS
from barefaced.face.arrays import Floats
from barefaced.face.features import lids_of
from barefaced.face.head import WEIGHTS, head_prior
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import BLENDSHAPES

_FLOOR = 0.04  # What a face at rest reads now and then.
_CLOSING = 0.05
_TOUCHING_MM, _MOST_RESTING_GAP_MM = 0.5, 1.5
_FLAT = np.arange(3 * LANDMARKS).reshape(-1, 3)[:, :2].ravel()


class DefaultModel:
    def __init__(self, expression: Path = WEIGHTS / "expression.npz") -> None:
        self._expression, self._neutral = _load(expression), _load(WEIGHTS / "neutral.npz")
        self._mean = head_prior().reading
        self._known: tuple[Floats, Floats] | None = None

    def read(self, shape: Floats, neutral: Floats, angles: tuple[float, ...]) -> tuple[Floats, float]:
        """The 52 shapes, which can pass 1, and how far the lips have parted. Gaze and the tongue stay at 0."""
        network = self._expression
        if self._known is None or self._known[0] is not neutral:
            self._known = neutral, _flat(neutral - self._mean) @ network["faces"]
        weights = _run(network, angles, _flat(shape - neutral) @ network["changes"], self._known[1])
        weights = np.maximum((weights.astype(float) - _FLOOR) / (1 - _FLOOR), 0)
        if weights[BLINKS[0]] + weights[BLINKS[1]] > _CLOSING:
            # Lids that meet are shut, whatever the skin around them does.
            weights[BLINKS] = np.maximum(weights[BLINKS], np.minimum((0.55 - lids_of(shape, neutral)) / 0.4, 1))
        gap_mm, resting_gap_mm = (float(face[13, 1] - face[14, 1]) for face in (shape, neutral))
        return weights, gap_mm - min(resting_gap_mm, _MOST_RESTING_GAP_MM) - _TOUCHING_MM

    def guess(self, shape: Floats, angles: tuple[float, ...]) -> tuple[Floats, Floats]:
        """For a stranger's face: its 52 shapes, and how far they have moved each landmark, (478, 2)."""
        network = self._neutral
        values = _run(network, angles, _flat(shape - self._mean) @ network["faces"])
        moves = values[len(BLENDSHAPES) :] @ network["moves"]
        return np.maximum(values[: len(BLENDSHAPES)], 0), moves.reshape(LANDMARKS, 2)


@cache
def _load(path: Path) -> dict[str, Floats]:
    with np.load(path) as stored:
        return {name: np.ascontiguousarray(values, np.float32) for name, values in stored.items()}


def _flat(shape: Floats) -> Floats:
    """The landmark network only guesses depth, so depth is left out."""
    return shape.ravel()[_FLAT].astype(np.float32)


def _run(network: dict[str, Floats], angles: tuple[float, ...], *inputs: Floats) -> Floats:
    values = np.concatenate([*inputs, [3 * angles[0], 3 * angles[1]]], dtype=np.float32)
    for layer in "01":
        half = (values @ network["matrix" + layer] + network["bias" + layer]) * 0.5
        values = half + half * np.tanh(half)  # SiLU, in a form that cannot overflow.
    return np.asarray(values @ network["matrix2"] + network["bias2"])
