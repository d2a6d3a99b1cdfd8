"""Which ARKit shapes show which action units, and how eyes turn into shapes."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES, SHAPE, SIDED_UNITS, SIDES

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
    "AU24": "MouthPress",
    "AU26": "JawOpen",
    "AU28": "MouthRoll",
    "AU45": "EyeBlink",
}
UNIT = {name: index for index, name in enumerate(ACTION_UNITS)}
REGION_OF = (
    dict.fromkeys(ACTION_UNITS, "mouth")
    | dict.fromkeys(("AU05", "AU06", "AU07", "AU45"), "eyes")
    | dict.fromkeys(("AU01", "AU02", "AU04", "AU09"), "brows")
)
"""The field of `FaceState` that says where each unit was seen."""
SHOWS = np.array([[name.startswith(_STEMS.get(unit, "?")) for name in BLENDSHAPES] for unit in ACTION_UNITS], float)
"""(units, shapes). AU23 and AU25 have no shape of their own."""
BLINKS = np.array([SHAPE["EyeBlink" + side] for side in SIDES])
LOOKS = np.array([SHAPE[f"EyeLook{way}{side}"] for side in SIDES for way in ("Down", "In", "Out", "Up")])

_PAIRS = np.array([np.flatnonzero(row)[[0, -1]] if row.any() else [0, 0] for row in SHOWS])
_SIDED = _PAIRS[[UNIT[name[:4]] for name in SIDED_UNITS[::2]]].ravel()
FULL_LOOK = 0.6
"""Radians of gaze at a weight of 1, as iPhones send it."""
_FULL_GAP_MM = 12.0
_FULL_BROW_MM = 8.0


def units_of(shapes: Floats, lip_gap_mm: float) -> Floats:
    """In the order of `ACTION_UNITS`. As in FACS, a unit is as strong as its stronger side."""
    units = shapes[_PAIRS].max(1)
    # Tightened lips are both narrowed and thinned.
    units[UNIT["AU23"]] = min(units[UNIT["AU18"]], max(units[UNIT["AU24"]], units[UNIT["AU28"]]))
    units[UNIT["AU25"]] = min(max(lip_gap_mm / _FULL_GAP_MM, 0), 1)
    return np.asarray(units)


def sides_of(shapes: Floats, inner_brows_mm: Floats) -> Floats:
    """In the order of `SIDED_UNITS`. One ARKit shape has both inner brows, so their rises tell AU01's sides apart."""
    sides = shapes[_SIDED]
    sides[:2] = np.maximum(sides[:2] - (inner_brows_mm.max() - inner_brows_mm) / _FULL_BROW_MM, 0)
    return np.asarray(sides)


def looks_of(gaze: Floats) -> Floats:
    """The shapes at `LOOKS`, from the yaw and pitch of each eye."""
    (left, left_up), (right, right_up) = (gaze / FULL_LOOK).tolist()
    return np.array([-left_up, -left, left, left_up, -right_up, right, -right, right_up]).clip(0, 1)
