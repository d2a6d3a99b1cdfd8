"""Where a head is in a picture.

Head space is in millimetres from the point between the eyes: +x is the subject's left, +y is up and +z is out of the
face. Image space is in pixels: +x is right, +y is down and +z is away from the camera, from that same point.
The camera is weak-perspective.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from barefaced.face.arrays import Floats

_FLIP = np.array([1.0, -1.0, -1.0])
LEVER_MM = 70.0


def rotation_from_angles(yaw: float, pitch: float, roll: float) -> Floats:
    """Radians. Positive is a turn to the subject's left, chin up, and a tilt to their right shoulder."""
    (cy, cp, cr), (sy, sp, sr) = np.cos([yaw, pitch, roll]), np.sin([yaw, pitch, roll])
    turn = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    nod = np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
    tilt = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return np.asarray(tilt @ turn @ nod)


@dataclass(frozen=True, eq=False)
class Pose:
    rotation: Floats
    """(3, 3); the identity when the head is upright and faces the camera."""
    origin_px: Floats
    """(2,): the point between the eyes."""
    px_per_mm: float

    @classmethod
    def from_matrix(cls, image_from_head: Floats) -> Self:
        """The nearest pose to a (2, 4) affine camera."""
        left, stretch, right = np.linalg.svd(image_from_head[:, :3] * _FLIP[:2, None], full_matrices=False)
        x, y = left @ right
        z = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        return cls(np.array([x, y, z], float), image_from_head[:, 3].astype(float), float(stretch.mean()))

    @classmethod
    def from_points(cls, head_mm: Floats, image_px: Floats, weights: Floats) -> Self:
        """The pose that best carries (n, 3) head points onto (n, 3) image points (weighted Procrustes)."""
        weights = weights / weights.sum()
        head_centre, image_centre = weights @ head_mm, weights @ image_px
        head, image = head_mm - head_centre, (image_px - image_centre) * _FLIP
        left, stretch, right = np.linalg.svd((image.T * weights) @ head)
        handed = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
        rotation = (left * handed) @ right
        scale = float(stretch @ handed / (weights @ (head**2).sum(1)))
        return cls(rotation, (image_centre - scale * _FLIP * (rotation @ head_centre))[:2], scale)

    @cached_property
    def angles(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll, as `rotation_from_angles` takes them."""
        (xx, _, _), (yx, _, _), (zx, zy, zz) = self.rotation.tolist()
        return math.asin(max(-1, min(1, -zx))), math.atan2(-zy, zz), math.atan2(yx, xx)

    @cached_property
    def matrix(self) -> Floats:
        """(3, 4): image from head."""
        matrix = np.zeros((3, 4))
        matrix[:, :3] = self.rotation * (self.px_per_mm * _FLIP[:, None])
        matrix[:2, 3] = self.origin_px
        return matrix

    def project(self, head_mm: Floats) -> Floats:
        matrix = self.matrix
        return np.asarray(head_mm @ matrix[:, :3].T + matrix[:, 3])

    def unproject(self, image_px: Floats) -> Floats:
        matrix = self.matrix
        return np.asarray((image_px - matrix[:, 3]) @ matrix[:, :3] / self.px_per_mm**2)

    def moved(self, similarity: Floats) -> "Pose":
        """The same head in a picture that a (2, 3) turn, zoom and shift made from this one."""
        (cos, _, dx), (sin, _, dy) = similarity.tolist()
        zoom, (x, y) = math.hypot(cos, sin), self.origin_px.tolist()
        turn = np.array([[cos / zoom, sin / zoom, 0], [-sin / zoom, cos / zoom, 0], [0, 0, 1]])
        return Pose(
            turn @ self.rotation, np.array([cos * x - sin * y + dx, sin * x + cos * y + dy]), zoom * self.px_per_mm
        )

    def nudged(self, step: Floats) -> "Pose":
        """Moved by a step, as `step_to` gives it."""
        rotation = cv2.Rodrigues(step[:3] / LEVER_MM)[0] @ self.rotation
        origin = self.origin_px + step[3:5] * self.px_per_mm * _FLIP[:2]
        return Pose(rotation, origin, self.px_per_mm * math.exp(step[5] / LEVER_MM))

    def step_to(self, other: "Pose") -> Floats:
        """Turns about the camera's right, up and backward axes, shifts right and up, and a zoom.

        All six are in millimetres: turns and zoom as the distance that they move a point `LEVER_MM` from the origin.
        """
        turn = cv2.Rodrigues(other.rotation @ self.rotation.T)[0].ravel() * LEVER_MM
        shift = (other.origin_px - self.origin_px) * _FLIP[:2] / self.px_per_mm
        return np.array([*turn, *shift, math.log(other.px_per_mm / self.px_per_mm) * LEVER_MM])


def motions(points_mm: Floats) -> Floats:
    """(..., 2, 6): how each part of a step moves (..., 3) points, given from the origin along the image's axes."""
    x, y, z = np.moveaxis(points_mm, -1, 0) / LEVER_MM
    zero, one = np.zeros_like(x), np.ones_like(x)
    return np.moveaxis(np.array([[zero, -z, y, one, zero, x], [-z, zero, -x, zero, -one, y]]), (0, 1), (-2, -1))
