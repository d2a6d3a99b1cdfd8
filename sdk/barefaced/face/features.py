"""Reads lids, gaze, brows and mouth off a shape, and sets them on one. A shape is 478 landmarks in head space."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, EYE_CORNERS, IRIS, LANDMARKS, LOWER_LID, UPPER_LID
from barefaced.face.names import SHAPE, SIDES

_SHUT_MM = 1.5  # The gap that the landmark network still reports between shut lids.
_EYEBALL_MM = 11.0


def lid_gaps_mm(shape: Floats) -> Floats:
    return np.asarray((shape[..., UPPER_LID[:, 3:6], 1] - shape[..., LOWER_LID[:, 3:6], 1]).sum(-1) / 3)


def lids_of(shape: Floats, neutral: Floats) -> Floats:
    return np.asarray(np.clip((lid_gaps_mm(shape) - _SHUT_MM) / np.maximum(lid_gaps_mm(neutral) - _SHUT_MM, 2), 0, 2))


def iris_offsets_mm(shape: Floats) -> Floats:
    return np.asarray(shape[..., IRIS[:, 0], :2] - shape[..., EYE_CORNERS, :2].sum(-2) / 2)


def gaze_of(shape: Floats) -> Floats:
    """The mean face looks straight ahead, so its irises are the zero."""
    offsets = iris_offsets_mm(shape) - iris_offsets_mm(head_prior().reading)
    return np.asarray(np.arcsin(np.clip(offsets / _EYEBALL_MM, -0.9, 0.9)))


def brow_heights_mm(shape: Floats) -> Floats:
    return np.asarray(shape[..., BROW, 1].sum(-1) / BROW.shape[1] - shape[..., EYE_CORNERS, 1].sum(-1) / 2)


def mouth_of(shape: Floats) -> Floats:
    """In millimetres: its width, the lips' gap, the corners' height, and the chin's drop."""
    left, right, upper, lower, chin, nose = shape[..., [291, 61, 13, 14, 152, 2], 1].T
    return np.array([shape[..., 291, 0] - shape[..., 61, 0], upper - lower, (left + right) / 2 - nose, nose - chin]).T


def with_eyes(shape: Floats, neutral: Floats, lids: Floats, gaze: Floats) -> Floats:
    shape = shape.copy()
    wanted = _SHUT_MM * np.minimum(lids * 4, 1) + lids * np.maximum(lid_gaps_mm(neutral) - _SHUT_MM, 2)
    closing = 1 - wanted / np.maximum(lid_gaps_mm(shape), 1)
    step = (shape[LOWER_LID, 1] - shape[UPPER_LID, 1]) * closing[:, None]
    shape[UPPER_LID, 1] += 0.85 * step
    shape[LOWER_LID, 1] -= 0.15 * step
    shape[IRIS, :2] += _EYEBALL_MM * (np.sin(gaze) - np.sin(gaze_of(shape)))[:, None]
    return shape


def with_brows(shape: Floats, heights_mm: Floats) -> Floats:
    """Moves the brows, and the skin that goes with them."""
    shapes = head_prior().expression[:, :LANDMARKS]
    inner = shapes[SHAPE["BrowInnerUp"]]
    for side, (name, step) in enumerate(zip(SIDES, heights_mm - brow_heights_mm(shape), strict=True)):
        half = np.clip(0.5 + (1 - 2 * side) * shape[:, :1] / 20, 0, 1)
        motion = shapes[SHAPE["BrowOuterUp" + name]] + inner * half
        shape = shape + motion * (step / brow_heights_mm(motion)[side])
    return shape
