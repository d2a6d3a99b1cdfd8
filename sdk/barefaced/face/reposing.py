"""Carries reference views through the 3D head into a new pose and expression (Mask-off, section 7.2).

The paper solves for a grid's vertices in each frame. Here the grid comes in closed form: the head's depth moves each
node rigidly, and the landmarks, outline included, pull the nodes near them the rest of the way.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled
from barefaced.face.fields import blur, sample
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, EYE_CORNERS, LOWER_LID, OVAL, SURFACE, UPPER_LID
from barefaced.face.pose import Pose
from barefaced.face.raster import FAR, rasterise
from barefaced.face.views import MAP_SIZE, View
from barefaced.face.warping import warp_and_blend

STEP = 2
GRID = MAP_SIZE // STEP + 1
GRID_FROM_MAP = np.eye(2, 3) / STEP
_HAIR_MM = np.array([0.0, 20, -80, 1])  # Whatever lies outside the head is taken to be as far away as this point.
_REACH = 4  # Nodes, to each side, that a landmark pulls.


@cache
def _anchors() -> Integers:
    """Landmarks about a centimetre apart. The lids are left to the eye painter."""
    chosen = [*OVAL, *BROW.ravel(), *EYE_CORNERS.ravel()]
    points = head_prior().reading
    for index in np.setdiff1d(np.arange(SURFACE), [UPPER_LID, LOWER_LID]):
        if np.linalg.norm(points[chosen] - points[index], axis=1).min() > 6:
            chosen.append(index)
    return np.array(chosen)


class Reposing:
    """A target for views: a head, with its pose and landmarks in the pixels of a `MAP_SIZE` map."""

    def __init__(self, head: Floats, pose: Pose, landmarks: Floats) -> None:
        self.pose = Pose(pose.rotation, pose.origin_px / STEP, pose.px_per_mm / STEP)
        """In the grid's own image space, as `depth` is."""
        vertices = self.pose.project(head)
        _, depth = rasterise(vertices, head_prior().triangles, vertices[:, :0], (GRID, GRID))
        outside = depth >= FAR
        depth[outside] = self.pose.matrix[2] @ _HAIR_MM
        self.silhouette, self.depth = (~outside).astype(np.float32), blur(depth, 1.2)
        self._anchors = landmarks.take(_anchors(), 0) / STEP
        self._anchors[:, 2] = sample(self.depth, self._anchors)

    def sources(self, views: Sequence[View]) -> Floats:
        """(views, 2, GRID, GRID): the x and y, in each view, of what each node shows."""
        cameras = np.array([view.pose.matrix for view in views])
        wanted = np.array([view.landmarks for view in views], float)
        return _sources(cameras, self.pose.inverse, self.depth, self._anchors, wanted, _anchors())


def preview(views: Sequence[View], sources: Floats, shares: Floats) -> Image:
    """The re-posed views, blended, as a BGRA map."""
    shrunk = (sources + 0.5) * np.float32(MAP_SIZE / len(views[0].image)) - 0.5
    return warp_and_blend(
        [view.thumbnail for view in views], shrunk, shares, STEP, np.empty((MAP_SIZE, MAP_SIZE, 4), np.uint8)
    )


@compiled
def _sources(
    cameras: Floats, head_from_grid: Floats, depth: Floats, anchors: Floats, landmarks: Floats, anchored: Integers
) -> Floats:
    count = 2 * len(cameras)
    rigid, miss = np.zeros((count, 4), np.float32), np.zeros(count, np.float32)
    for k in range(count):
        rigid[k, 3] = cameras[k // 2, k % 2, 3]
        for axis in range(3):
            for term in range(4):
                rigid[k, term] += cameras[k // 2, k % 2, axis] * head_from_grid[axis, term]
    pulls, total = np.zeros((GRID, GRID, count), np.float32), np.full((GRID, GRID), 0.015, np.float32)
    for a in range(len(anchors)):
        ax, ay, az = anchors[a, 0], anchors[a, 1], anchors[a, 2]
        for k in range(count):
            moved = rigid[k, 0] * ax + rigid[k, 1] * ay + rigid[k, 2] * az + rigid[k, 3]
            miss[k] = landmarks[k // 2, anchored[a], k % 2] - moved
        for y in range(max(int(ay) - _REACH + 1, 0), min(int(ay) + _REACH + 1, GRID)):
            for x in range(max(int(ax) - _REACH + 1, 0), min(int(ax) + _REACH + 1, GRID)):
                nearness = 1 - ((x - ax) ** 2 + (y - ay) ** 2) / _REACH**2
                if nearness > 0.15:
                    weight = np.float32((nearness * nearness * nearness) ** 2)
                    total[y, x] += weight
                    for k in range(count):
                        pulls[y, x, k] += weight * miss[k]
    out, shares = np.empty((count, GRID, GRID), np.float32), np.float32(1) / total
    for k in range(count):
        across, down, deep, shift = rigid[k]
        for y in range(GRID):
            start = down * np.float32(y) + shift
            for x in range(GRID):
                out[k, y, x] = start + across * np.float32(x) + deep * depth[y, x] + pulls[y, x, k] * shares[y, x]
    return out.reshape(len(cameras), 2, GRID, GRID)
