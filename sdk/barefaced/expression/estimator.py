"""A face in, its action units and curves out."""

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.expression.coding import BROW_UNITS, EYE_UNITS, UNITS_FROM_SHAPES, eye_shapes
from barefaced.face.expression import Expression
from barefaced.face.features import mouth_of
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES, ROTATIONS, SHAPE
from barefaced.face.profile import Profile
from barefaced.face.state import FaceState, Origin

_EASE_S = 0.15
_UNSCORED = [name.startswith(("CheekSquint", "NoseSneer", "CheekPuff", "EyeSquint")) for name in BLENDSHAPES]


class ExpressionEstimator:
    def __init__(self, profile: Profile | None = None) -> None:
        self._values = np.zeros(len(ACTION_UNITS) + len(BLENDSHAPES) + len(ROTATIONS))
        self._time_s = 0.0

    def estimate(self, frame: Frame, state: FaceState) -> Expression:
        """While the face is lost, the values ease to rest."""
        if state.pose is None or state.landmarks is None:
            self._values = self._values * np.exp(-abs(state.time_s - self._time_s) / _EASE_S)
        else:
            shapes = state.weights.copy() if state.scores is None else np.where(_UNSCORED, state.weights, state.scores)
            shapes[:14] = eye_shapes(state.lids, state.gaze, shapes[[SHAPE["EyeSquintLeft"], SHAPE["EyeSquintRight"]]])
            units = UNITS_FROM_SHAPES @ shapes
            units[ACTION_UNITS.index("AU25")] = np.clip(
                (mouth_of(state.pose.unproject(state.landmarks))[1] - 1) / 10, 0, 1
            )
            # On the wire, eyes count right and down as positive, where the head counts left and up.
            self._values = np.concatenate([units, shapes, state.pose.angles, np.c_[-state.gaze, [0, 0]].ravel()])
        self._time_s = state.time_s
        values = iter(self._values.tolist())
        units_, shapes_, rotations = (
            dict(zip(names, values, strict=False)) for names in (ACTION_UNITS, BLENDSHAPES, ROTATIONS)
        )
        return Expression(state.time_s, state.tracked, units_, shapes_, rotations, _measured(state))


def _measured(state: FaceState) -> frozenset[str]:
    regions = {
        unit: state.eyes if unit in EYE_UNITS else state.brows if unit in BROW_UNITS else state.mouth
        for unit in ACTION_UNITS
    }
    return frozenset(unit for unit, region in regions.items() if state.tracked and region.source is not Origin.INFERRED)
