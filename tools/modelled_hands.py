"""MakeHuman's hand and forearm, bent and turned at random, to hold in front of training faces."""

from functools import cache

import cv2
import numpy as np

from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.raster import FAR, rasterise, vertex_normals
from corpus import makehuman_mesh


@cache
def hand_mesh():
    """From the middle of the palm, with the fingers along +y and the hand flat in x and y."""
    points, groups = makehuman_mesh()
    triangles = np.array(groups["body"])[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    body = points[np.unique(triangles)]
    tip = body[body[:, 0].argmax()]
    reach = np.linalg.norm(points - tip, axis=1)
    used, triangles = np.unique(
        triangles[((reach < 330) & (points[:, 0] > 250))[triangles].all(1)], return_inverse=True
    )
    points, reach = points[used], reach[used]
    along = points[reach < 70].mean(0) - points[(reach > 170) & (reach < 220)].mean(0)
    along /= np.linalg.norm(along)
    fingers = points[reach < 120] - points[reach < 120].mean(0)
    across = np.linalg.svd(fingers - np.outer(fingers @ along, along), full_matrices=False)[2][0]
    points = points @ np.array([across, along, np.cross(across, along)]).T
    return points - points[(reach > 90) & (reach < 160)].mean(0), triangles.reshape(-1, 3)


def render_hand(shape, palm_px, px_per_mm, skin, light, rng):
    """Premultiplied BGR from 0 to 255, and alpha."""
    points, triangles = hand_mesh()
    x, y, z = points.T
    finger, arm = np.maximum(y - 10, 0), np.minimum(y + 60, 0)
    curl = rng.normal(0, 0.005) + rng.normal(0, 0.00008) * x
    x = x * (1 + finger * rng.uniform(-0.005, 0.001)) + arm * rng.normal(0, 0.3)
    points = np.column_stack([x * rng.choice([-1, 1]), y - finger**3 * curl**2 / 2 + arm, z + curl * finger**2])
    lean = rng.normal(2 * (palm_px[0] / shape[1] - 0.5), 0.6)
    turn = rotation_from_angles(rng.normal(0, 0.6) + np.pi * rng.integers(2), rng.normal(0, 0.3), lean)
    seen = Pose(turn, palm_px, px_per_mm * rng.uniform(1, 1.45)).project(points)
    normals = vertex_normals(seen, triangles)
    normals *= np.where(normals[:, 2:] > 0, -1, 1)
    ambient = rng.uniform(0.2, 0.6)
    shade = (ambient + (1.15 - ambient) * np.clip(normals @ light, 0, 1)) * rng.normal(1, 0.04, len(points))
    drawn, depth = rasterise(
        seen, triangles, shade[:, None] * skin * rng.normal(1, 0.04, 3) * rng.uniform(0.9, 1.2), shape
    )
    return cv2.GaussianBlur(drawn, (3, 3), 0.5), cv2.GaussianBlur((depth < FAR).astype("f4"), (3, 3), 0.5)
