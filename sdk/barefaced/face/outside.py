"""What another program's tracker says of the face."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.names import BLENDSHAPES

RegionName: TypeAlias = Literal["eyes", "brows", "mouth"]

_EYES = np.array([name.startswith(("Eye", "CheekSquint")) for name in BLENDSHAPES])
_BROWS = np.array([name.startswith(("Brow", "NoseSneer")) for name in BLENDSHAPES])
REGION_SHAPES: dict[RegionName, Floats] = {"eyes": _EYES, "brows": _BROWS, "mouth": ~(_EYES | _BROWS)}
"""Which of `BLENDSHAPES` belong to each region."""


@dataclass(frozen=True, eq=False)
class OutsideReading:
    regions: frozenset[RegionName]
    """Those that it is to supply. For them it overrules the cameras; the rest of its values are ignored."""
    weights: Floats
    """0 to 1, in the order of `BLENDSHAPES`."""
    lids: Floats
    """As in `FaceState`, and so is `gaze`."""
    gaze: Floats
