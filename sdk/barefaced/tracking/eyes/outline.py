"""The 18 points that describe one eye, and the space in which every eye looks like a left one.

That space is eye space (see `barefaced.face.eye`), mirrored for a right eye, so that +x always points to the temple.
"""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.crop import carry
from barefaced.face.eye import EYE_WIDTH_MM, Side
from barefaced.face.mesh import BROW as MESH_BROW
from barefaced.face.mesh import IRIS as MESH_IRIS
from barefaced.face.mesh import LOWER_LID, UPPER_LID

POINTS = 18
CORNERS = slice(0, 2)
"""The inner corner, then the outer."""
UPPER = slice(2, 7)
LOWER = slice(7, 12)
IRIS = 12
IRIS_RIM = slice(13, 15)
BROW = slice(15, 18)
UPPER_CURVE = np.array([0, 2, 3, 4, 5, 6, 1])
LOWER_CURVE = np.array([0, 7, 8, 9, 10, 11, 1])
LID_X_MM = np.linspace(-EYE_WIDTH_MM / 2, EYE_WIDTH_MM / 2, 7)
"""Where the points of a lid's curve lie, the corners included."""


def left_from_image(corners: Floats, flipped: bool) -> Floats:
    """(2, 3): from pixels to left-eye space. `flipped` says that the picture looks like a right eye."""
    (x0, y0), (x1, y1) = corners.tolist()
    scale = EYE_WIDTH_MM / max((x1 - x0) ** 2 + (y1 - y0) ** 2, 1e-6)
    dx, dy = (x1 - x0) * scale, (y1 - y0) * scale
    turn = (dx, dy), (dy, -dx) if flipped else (-dy, dx)
    return np.array([[a, b, -(a * (x0 + x1) + b * (y0 + y1)) / 2] for a, b in turn])


def outline_from_landmarks(landmarks: Floats, side: Side) -> tuple[Floats, Floats]:
    """The outline of one eye of a face mesh in left-eye space, and the map from pixels to that space."""
    row, outwards = (0, 1) if side is Side.LEFT else (1, -1)
    to_left = left_from_image(landmarks[UPPER_LID[row, ::outwards][[0, -1]], :2], side is Side.RIGHT)
    points = carry(to_left, landmarks[:, :2])
    outline = np.zeros((POINTS, 2))
    for curve, lid in ((UPPER_CURVE, UPPER_LID), (LOWER_CURVE, LOWER_LID)):
        outline[curve] = np.column_stack([LID_X_MM, np.interp(LID_X_MM, *points[lid[row, ::outwards]].T)])
    centre, *rim = points[MESH_IRIS[row]]
    radius = np.linalg.norm(rim - centre, axis=1).mean()
    outline[IRIS], outline[IRIS_RIM] = centre, centre + np.array([[-radius, 0], [radius, 0]])
    outline[BROW] = points[MESH_BROW[row].reshape(2, 5)].mean(0)[::outwards][1:4]
    return outline, to_left


def opening_of(outline: Floats) -> float:
    """The gap between the middles of the lids, for an outline in left-eye space."""
    return float((outline[LOWER, 1] - outline[UPPER, 1])[1:4] @ [0.25, 0.5, 0.25])


def iris_radius_of(outline: Floats) -> float:
    return float(np.hypot(*(outline[IRIS_RIM][1] - outline[IRIS_RIM][0]))) / 2
