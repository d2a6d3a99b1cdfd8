"""Distances between landmarks, by the region of each action unit (the paper's section 3.2.3).

The paper adds 15 midpoints to its 68 landmarks to reach the cheeks and the chin. The mesh has points there already.
"""

from itertools import combinations

import numpy as np

from barefaced.face.arrays import Floats, Integers

_BROWS = (70, 105, 107, 336, 334, 300)
_EYES = (33, 159, 133, 145, 362, 386, 263, 374)
_NOSE = (168, 4, 129, 358)
_CHEEKS = (117, 205, 346, 425)
_LIPS = (61, 39, 0, 269, 291, 405, 17, 181, 13, 14)
_CHIN = (172, 149, 152, 378, 397, 200)
_GROUPS = {
    ("AU01", "AU02", "AU05", "AU07", "AU45"): (*_BROWS, *_EYES, 168),
    ("AU04",): (*_BROWS, *_EYES, 168, 9, 55, 285),
    ("AU06",): (*_EYES, *_CHEEKS, 129, 358, 61, 291),
    ("AU09",): (*_NOSE, *_CHEEKS, 107, 336, 133, 362, 39, 0, 269),
    ("AU10", "AU12", "AU14", "AU15"): (*_LIPS, *_NOSE, *_CHEEKS),
    ("AU20", "AU25", "AU26"): (*_LIPS, *_CHIN, 4, 129, 358),
    ("AU17",): (*_CHIN, 4, 61, 291, 0, 14, 17, 181, 405),
    ("AU18", "AU23", "AU24", "AU28"): (*_LIPS, 4, 129, 358, 200, 152),
}
_PAIRS = sorted({pair for points in _GROUPS.values() for pair in combinations(sorted(points), 2)})
_FROM, _TO = np.array(_PAIRS).T
LENGTH = len(_PAIRS)


def distances_mm(shape: Floats) -> Floats:
    flat = shape[:, 0] + 1j * shape[:, 1]
    return np.asarray(abs(flat[_FROM] - flat[_TO]), np.float32)


def region_of(unit: str) -> Integers:
    """Which of the distances lie within this unit's region."""
    points = next(points for units, points in _GROUPS.items() if unit in units)
    return np.flatnonzero(np.isin(_FROM, points) & np.isin(_TO, points))
