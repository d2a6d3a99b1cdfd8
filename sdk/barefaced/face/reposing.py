"""Carries reference views through the 3D head into a new pose and expression (Mask-off, section 7.2).

The paper solves for a grid's vertices in each frame. Here the grid comes in closed form: the head's depth moves each
node rigidly, and the landmarks, outline included, pull the nodes near them the rest of the way.
"""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, resizing
from barefaced.face.fields import blur, lattice, remap, sample, times
from barefaced.face.head import head_prior
from barefaced.face.mesh import LOWER_LID, SURFACE, UPPER_LID
from barefaced.face.pose import Pose
from barefaced.face.raster import FAR, rasterise
from barefaced.face.views import MAP_SIZE, View

GRID = MAP_SIZE // 2
_NODES = lattice(GRID)
_HAIR_MM = np.array([0.0, 20.0, -80.0])  # Whatever lies outside the head is taken to be as far away as this point.
_ANCHORS = np.setdiff1d(np.arange(SURFACE), [UPPER_LID[:, 1:-1], LOWER_LID[:, 1:-1]])


class Reposing:
    """A target for views: a head, with its pose and landmarks in the pixels of a `MAP_SIZE` map."""

    def __init__(self, head: Floats, pose: Pose, landmarks: Floats) -> None:
        to_grid = resizing(GRID / MAP_SIZE)
        self._pose = pose.moved(to_grid)
        vertices = self._pose.project(head)
        _, depth = rasterise(vertices, head_prior().triangles, vertices[:, :0], (GRID, GRID))
        self.silhouette = (depth < FAR).astype(np.float32)
        depth = blur(np.where(depth < FAR, depth, np.float32(self._pose.project(_HAIR_MM)[2])), 1.2)
        self.surface = cv2.merge([_NODES, depth])
        """(GRID, GRID, 3): where each node is, in the grid's own image space."""
        self._anchors = carry(to_grid, landmarks[_ANCHORS])
        self._anchors[:, 2] = sample(depth, self._anchors)
        offsets = np.arange(GRID, dtype=np.float32) - self._anchors[:, :2, None].astype(np.float32)
        self._across, self._down = np.exp(-np.minimum(offsets**2 / (2 * 1.1**2), 30)).transpose(1, 0, 2)
        self._total = 1 / (self._down.T @ self._across + np.float32(0.03))

    def in_head_space(self) -> Floats:
        """(GRID, GRID, 3)"""
        return self._pose.unproject(self.surface)

    def sources(self, view: View) -> Floats:
        """(GRID, GRID, 2): the pixel of the view that each node shows."""
        matrix, target = view.pose.matrix[:2], self._pose.matrix
        linear = matrix[:, :3] @ target[:, :3].T / self._pose.px_per_mm**2
        rigid = np.column_stack([linear, matrix[:, 3] - linear @ target[:, 3]])
        misses = (view.landmarks[_ANCHORS, :2] - self._anchors @ linear.T - rigid[:, 3]).astype(np.float32)
        pull = cv2.merge([(self._down.T * miss) @ self._across for miss in misses.T])
        return cv2.add(cv2.transform(self.surface, rigid), times(pull, self._total))


def preview(view: View, sources: Floats) -> Image:
    """The re-posed view as a BGRA map."""
    shrink = resizing(MAP_SIZE / len(view.image))
    return remap(view.thumbnail, cv2.resize(cv2.transform(sources, shrink), (MAP_SIZE, MAP_SIZE)))
