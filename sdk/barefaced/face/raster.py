"""A z-buffer rasteriser: the one place where triangles become pixels."""

import numpy as np

from barefaced.face.arrays import Floats, Integers
from barefaced.face.compiled import compiled

FAR = 1e9
"""The depth of a pixel that no triangle covers."""


def rasterise(
    points: Floats, triangles: Integers, values: Floats, shape: tuple[int, int], behind: Floats | None = None
) -> tuple[Floats, Floats]:
    """Interpolate per-vertex `values` (n, c) over the nearest triangles of `points` (n, 3, image space).

    Returns the (height, width, c) picture, 0 where nothing is drawn, and the depth. Nothing is drawn beyond the
    depths in `behind`.
    """
    picture = np.zeros((*shape, values.shape[1]), np.float32)
    depth = np.full(shape, FAR, np.float32) if behind is None else behind.astype(np.float32)
    _fill(
        np.array(points, np.float32, order="C"),
        np.array(triangles, np.int32, order="C"),
        np.array(values, np.float32, order="C"),
        picture,
        depth,
    )
    return picture, depth


def vertex_normals(points: Floats, triangles: Integers) -> Floats:
    corners = points[triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sums = np.stack([np.bincount(triangles.ravel(), faces[:, axis].repeat(3), len(points)) for axis in range(3)], 1)
    return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))


@compiled
def _fill(points: Floats, triangles: Integers, values: Floats, picture: Floats, depth: Floats) -> None:
    height, width = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay, bx, by, cx, cy = points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1]
        left, right = max(int(np.ceil(min(ax, bx, cx))), 0), min(int(np.floor(max(ax, bx, cx))), width - 1)
        top, bottom = max(int(np.ceil(min(ay, by, cy))), 0), min(int(np.floor(max(ay, by, cy))), height - 1)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if left > right or top > bottom or abs(area) < 1e-9:
            continue
        scale = np.float32(1) / area
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                dx, dy = np.float32(x) - ax, np.float32(y) - ay
                v, w = (dx * (cy - ay) - (cx - ax) * dy) * scale, ((bx - ax) * dy - dx * (by - ay)) * scale
                u = np.float32(1) - v - w
                if min(u, v, w) < -1e-5:
                    continue
                z = u * points[a, 2] + v * points[b, 2] + w * points[c, 2]
                if z < depth[y, x]:
                    depth[y, x] = z
                    for k in range(values.shape[1]):
                        picture[y, x, k] = u * values[a, k] + v * values[b, k] + w * values[c, k]
