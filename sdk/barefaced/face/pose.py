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


def transform(affine: Floats, points: Floats) -> Floats:
    """Maps (..., 2) points by a (2, 3) matrix, or (..., 3) points by a (3, 4) one."""
    listed = np.asarray(points, float).reshape(1, -1, points.shape[-1])
    # Several times faster than broadcasting over so short an axis.
    return np.asarray(cv2.transform(listed, affine) if points.size else listed).reshape(points.shape)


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
        x, y = (left @ right).tolist()
        z = [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]]
        return cls(np.array([x, y, z]), image_from_head[:, 3].astype(float), sum(stretch.tolist()) / 2)

    @classmethod
    def from_points(cls, head_mm: Floats, image_px: Floats, weights: Floats) -> Self:
        """The pose that best carries (n, 3) head points onto (n, 3) image points (weighted Procrustes)."""
        points = np.vstack([head_mm.T, image_px.T])
        centres = points @ weights / weights.sum()
        points = points - centres[:, None]
        moments = (points * weights) @ points[:3].T
        stretch, left, right = cv2.SVDecomp(moments[3:] * _FLIP[:, None])
        handed = np.array([1, 1, math.copysign(1, cv2.determinant(left @ right))])
        rotation, scale = (left * handed) @ right, (handed @ stretch).item() / float(moments[:3].trace())
        return cls(rotation, (centres[3:] - scale * _FLIP * (rotation @ centres[:3]))[:2], scale)

    @cached_property
    def angles(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll, as `rotation_from_angles` takes them."""
        (xx, _, _), (yx, _, _), (zx, zy, zz) = self.rotation.tolist()
        return math.asin(max(-1, min(1, -zx))), math.atan2(-zy, zz), math.atan2(yx, xx)

    @cached_property
    def matrix(self) -> Floats:
        """(3, 4): image from head."""
        (right, up, back), (x, y), zoom = self.rotation.tolist(), self.origin_px.tolist(), self.px_per_mm
        return np.multiply([[*right, x / zoom], [*up, -y / zoom], [*back, 0]], [[zoom], [-zoom], [-zoom]])

    @cached_property
    def inverse(self) -> Floats:
        """(3, 4): head from image."""
        (x, y), zoom = self.origin_px.tolist(), self.px_per_mm
        return np.array([[a, -b, -c, b * y - a * x] for a, b, c in (self.rotation.T / zoom).tolist()])

    def project(self, head_mm: Floats) -> Floats:
        return transform(self.matrix, head_mm)

    def unproject(self, image_px: Floats) -> Floats:
        return transform(self.inverse, image_px)

    def pixel_of(self, x: float, y: float, z: float) -> Floats:
        """Where one point of the head is in the picture."""
        return np.array([a * x + b * y + c * z + at for a, b, c, at in self.matrix[:2].tolist()])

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
        (x, y), (right, up, zoom), scale = self.origin_px.tolist(), step[3:].tolist(), self.px_per_mm
        rotation = cv2.Rodrigues(step[:3] / LEVER_MM)[0] @ self.rotation
        return Pose(rotation, np.array([x + right * scale, y - up * scale]), scale * math.exp(zoom / LEVER_MM))

    def step_to(self, other: "Pose") -> Floats:
        """Turns about the camera's right, up and backward axes, shifts right and up, and a zoom.

        All six are in millimetres: turns and zoom as the distance that they move a point `LEVER_MM` from the origin.
        """
        turn = cv2.Rodrigues(other.rotation @ self.rotation.T)[0].ravel().tolist()
        (right, down), scale = (other.origin_px - self.origin_px).tolist(), self.px_per_mm
        zoom = math.log(other.px_per_mm / scale)
        return np.array([*(LEVER_MM * part for part in turn), right / scale, -down / scale, LEVER_MM * zoom])
