"""From what an outside tracker sends, which may be only some of it, to the whole reading."""

from collections.abc import Iterable, Mapping

import numpy as np

from barefaced.expression.coding import FULL_LOOK, LOOKS, looks_of
from barefaced.face.arrays import Floats
from barefaced.face.names import BLENDSHAPES, SHAPE, SIDES
from barefaced.face.outside import OutsideReading, RegionName

_WIDE = 0.4
"""How much further than at rest the lids part, at a weight of 1."""
_MOST_GAZE = 1.0


def outside_reading(
    regions: Iterable[RegionName], shapes: Mapping[str, float], gaze: Floats | None = None
) -> OutsideReading:
    """`shapes` are by ARKit name, and those left out are 0. `gaze` is as in `FaceState`.

    The gaze and the `EyeLook` shapes each stand in for the other, if only one is given.
    """
    weights = np.array([shapes.get(name, 0.0) for name in BLENDSHAPES], float).clip(0, 1)
    down, inward, outward, up = weights[LOOKS].reshape(2, 4).T
    if gaze is None:
        gaze = np.column_stack([(outward - inward) * [1, -1], up - down]) * FULL_LOOK
    gaze = gaze.clip(-_MOST_GAZE, _MOST_GAZE)
    if not any(BLENDSHAPES[index] in shapes for index in LOOKS):
        weights[LOOKS] = looks_of(gaze)
    lids = [1 - weights[SHAPE[f"EyeBlink{side}"]] for side in SIDES]
    wides = [1 + _WIDE * weights[SHAPE[f"EyeWide{side}"]] for side in SIDES]
    return OutsideReading(frozenset(regions), weights, np.multiply(lids, wides), gaze)
