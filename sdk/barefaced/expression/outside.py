"""Curves and action units for the regions that an outside tracker supplies.

That tracker has taken off its own neutral and done its own filtering, so its weights pass as they are.
"""

from functools import cache

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.expression.coding import LOOKS, REGION_OF, looks_of, sides_of, units_of
from barefaced.face.arrays import Floats
from barefaced.face.features import mouth_of
from barefaced.face.head import head_prior
from barefaced.face.names import ACTION_UNITS, ROTATIONS, SIDED_UNITS
from barefaced.face.outside import REGION_SHAPES, RegionName
from barefaced.face.state import FaceState, Origin


def outside_regions(state: FaceState) -> tuple[RegionName, ...]:
    return tuple(name for name in REGION_SHAPES if getattr(state, name).source is Origin.OUTSIDE_TRACKER)


def overruled(values: Floats, frame: Frame, state: FaceState) -> Floats:
    """`values` are in the order of `CHANNELS`."""
    if not (regions := outside_regions(state)):
        return values
    shapes = state.weights.astype(float)
    if frame.outside is None or not np.allclose(frame.outside.gaze, state.gaze, atol=1e-6):
        shapes[LOOKS] = looks_of(state.gaze)  # It has been recentred.
    left, right = (-state.gaze).tolist()
    units, sides = units_of(shapes, float(shapes @ _lip_gaps_mm())), sides_of(shapes, np.zeros(2))
    return np.where(
        _channels_in(regions), np.concatenate([units, sides, shapes, [0, 0, 0, *left, 0, *right, 0]]), values
    )


@cache
def _lip_gaps_mm() -> Floats:
    """How far each shape parts the head model's lips, since no shape stands for AU25."""
    return np.asarray(mouth_of(head_prior().expression)[:, 1] * REGION_SHAPES["mouth"])


@cache
def _channels_in(regions: tuple[RegionName, ...]) -> Floats:
    units = [REGION_OF[name[:4]] in regions for name in ACTION_UNITS + SIDED_UNITS]
    turns = ["eyes" in regions and "Eye" in name for name in ROTATIONS]
    return np.concatenate([units, np.any([REGION_SHAPES[name] for name in regions], 0), turns])
