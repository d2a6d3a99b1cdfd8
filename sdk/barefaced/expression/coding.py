"""Which ARKit shapes show which action units, and how eyes turn into shapes."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES

_STEMS = {
    "AU01": "BrowInnerUp",
    "AU02": "BrowOuterUp",
    "AU04": "BrowDown",
    "AU05": "EyeWide",
    "AU06": "CheekSquint",
    "AU07": "EyeSquint",
    "AU09": "NoseSneer",
    "AU10": "MouthUpperUp",
    "AU12": "MouthSmile",
    "AU14": "MouthDimple",
    "AU15": "MouthFrown",
    "AU17": "MouthShrugLower",
    "AU18": "MouthPucker",
    "AU20": "MouthStretch",
    "AU23": "MouthPress",
    "AU24": "MouthPress",
    "AU25": "JawOpen",
    "AU26": "JawOpen",
    "AU28": "MouthRoll",
    "AU45": "EyeBlink",
}
_SHOWS = np.array([[name.startswith(_STEMS[unit]) for name in BLENDSHAPES] for unit in ACTION_UNITS], float)
UNITS_FROM_SHAPES = _SHOWS / _SHOWS.sum(1, keepdims=True)
EYE_UNITS, BROW_UNITS = {"AU05", "AU06", "AU07", "AU45"}, {"AU01", "AU02", "AU04", "AU09"}
_FULL_LOOK = 0.6  # Radians of gaze at a weight of 1, as iPhones send it.


def eye_shapes(lids: Floats, gaze: Floats, squints: Floats) -> Floats:
    """The first 14 shapes: the left eye's seven, then the right's."""
    outward, up = gaze[:, 0] * [1, -1] / _FULL_LOOK, gaze[:, 1] / _FULL_LOOK
    return np.clip(
        np.column_stack([(0.9 - lids) / 0.75, -up, -outward, outward, up, squints, (lids - 1.1) / 0.4]), 0, 1
    ).ravel()
