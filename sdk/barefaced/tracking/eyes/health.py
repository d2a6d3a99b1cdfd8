"""Tells a camera that has failed from one that shows something."""

import cv2
import numpy as np

from barefaced.face.arrays import Image
from barefaced.face.eye import Health

_FROZEN_S = 0.5


class HealthCheck:
    def __init__(self) -> None:
        self._previous: Image | None = None
        self._changed_s = 0.0

    def __call__(self, image: Image, time_s: float) -> Health:
        height, width = image.shape
        if min(height, width) < 24:
            return Health.GARBLED
        rows = image[:: max(height // 48, 1)]
        sparse = rows[:, :: max(width // 48, 1)].copy()
        if self._previous is None or not np.array_equal(sparse, self._previous) or time_s < self._changed_s:
            self._previous, self._changed_s = sparse, time_s
        if np.count_nonzero(sparse > 20) < 0.02 * sparse.size:
            return Health.BLACK
        if _is_noise(sparse) or _is_cut_short(sparse):
            return Health.GARBLED
        # No sensor gives the same picture twice.
        return Health.FROZEN if time_s - self._changed_s > _FROZEN_S else Health.OK


def _is_noise(sparse: Image) -> bool:
    """In a face, neighbouring samples are far more alike than samples at large. Not so in snow or scrambled rows."""
    neighbours = (sparse[1:], sparse[:-1]), (sparse[:, 1:], sparse[:, :-1])
    step = max(cv2.norm(one, other, cv2.NORM_L1) / one.size for one, other in neighbours)
    return step > 8 and bool(step > 0.75 * np.abs(sparse - sparse.mean()).mean())


def _is_cut_short(sparse: Image) -> bool:
    """A decoder fills what is missing from a JPEG with one grey. Burnt-out skin and black borders are not that."""
    bottom = sparse[-len(sparse) // 5 :]
    return bool(bottom.min() == bottom.max() and 30 < bottom[0, 0] < 225 and sparse.min() < sparse.max())
