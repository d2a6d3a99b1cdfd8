"""Reference views of a bare head, and how to choose among them (Mask-off, section 7.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.features import brow_heights_mm, iris_offsets_mm, lid_gaps_mm, mouth_of
from barefaced.face.mesh import LANDMARKS
from barefaced.face.pose import Pose

MAP_SIZE = 128
"""The side, in pixels, of the small maps on which tracking and lighting work."""


@dataclass(frozen=True, eq=False)
class View:
    image: Image
    """BGRA, where A is the person. A profile's views are all of one height, but each is as wide as it needs."""
    pose: Pose
    landmarks: Floats
    """In the pixels of `image`, as the pose is."""

    @cached_property
    def shape(self) -> Floats:
        return self.pose.unproject(self.landmarks)

    @cached_property
    def thumbnail(self) -> Image:
        zoom = MAP_SIZE / len(self.image)
        return cv2.resize(self.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def describe(pose: Pose, shape: Floats, mouth: Floats | None = None) -> Floats:
    """Yaw, pitch and roll in degrees, then in millimetres: the mouth (4), brows (2), lids (2) and irises (2).

    `mouth` replaces the shape's own.
    """
    used, measures = _measures()
    description = np.concatenate([np.degrees(pose.angles), measures @ shape.ravel()[used]])
    if mouth is not None:
        description[3:7] = mouth
    return description


@cache
def _measures() -> tuple[Integers, Floats]:
    """Every measure is linear in a few of a shape's numbers: which those are, and the matrix."""
    probes = np.eye(3 * LANDMARKS, dtype=np.float32).reshape(-1, LANDMARKS, 3)
    measures = [read(probes) for read in (mouth_of, brow_heights_mm, lid_gaps_mm)] + [iris_offsets_mm(probes).mean(-2)]
    matrix = np.hstack(measures).T.astype(float)
    used = np.flatnonzero(matrix.any(0))
    return used, matrix[:, used]


def emphasis(*, turn: float, roll: float = 0, mouth: float = 0, brows: float = 0, eyes: float = 0) -> Floats:
    """How much a unit of each part of a description counts."""
    return np.repeat([turn, roll, mouth, brows, eyes], [2, 1, 4, 2, 4])


class Chooser:
    """Picks the nearest views, with shares that change smoothly as the face moves, so that none ever pops in."""

    def __init__(self, views: Sequence[View], scales: Floats, count: int, memory_s: float = 0.0) -> None:
        self.descriptions = np.array([describe(view.pose, view.shape) for view in views])
        self._scales, self._count, self._memory_s = scales, min(count, len(views)), memory_s
        self._distances = np.zeros(len(views))
        self._time_s = -np.inf

    def distances(self, description: Floats) -> Floats:
        """Squared, to each view."""
        return np.asarray(np.square(self.descriptions - description) @ self._scales**2)

    def choose(self, description: Floats, time_s: float, penalties: Floats | float = 0.0) -> tuple[Integers, Floats]:
        """The views' indices, the best first, and shares that sum to 1."""
        distances = np.sqrt(self.distances(description) + penalties)
        kept = np.exp(-abs(time_s - self._time_s) / self._memory_s) if self._memory_s else 0.0
        self._distances, self._time_s = kept * self._distances + (1 - kept) * distances, time_s
        order = np.argsort(self._distances, kind="stable")
        chosen = order[: self._count]
        edge = self._distances[order[min(self._count, len(order) - 1)]]
        shares = edge - self._distances[chosen] + 1e-3
        # The slightest shares are given up, smoothly, to save their cost.
        shares = np.maximum(shares - 0.12 * shares[0], 0)
        return chosen[shares > 0], shares[shares > 0] / shares.sum()
