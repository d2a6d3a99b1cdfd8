"""A calibrated camera, and rigid placements in front of it.

Camera space is in millimetres from the lens: +x is right, +y is down and +z is ahead. A placement is a (4, 4) matrix.
"""

from typing import Annotated

import cv2
import msgspec
import numpy as np

from barefaced.errors import BarefacedError
from barefaced.face.arrays import Floats
from barefaced.face.pose import Pose

_Pixels = Annotated[int, msgspec.Meta(ge=16, le=16384)]
_Focal = Annotated[float, msgspec.Meta(ge=10, le=1e6)]
Number = Annotated[float, msgspec.Meta(ge=-1e5, le=1e5)]
_ORIGIN = np.zeros(3)
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
# OpenCV 5 folded this function into `undistortPoints`.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


class RigError(BarefacedError):
    """A rig cannot be measured, read, written or used."""


class Lens(msgspec.Struct, frozen=True):
    """A pinhole with radial distortion, for pictures of one size."""

    size: tuple[_Pixels, _Pixels]
    """Width and height."""
    focal_px: tuple[_Focal, _Focal]
    centre_px: tuple[Number, Number]
    distortion: tuple[Number, Number] = (0.0, 0.0)
    """OpenCV's k1 and k2."""
    mirrored: bool = False
    """Whether camera space's +x is to the picture's left."""

    def __str__(self) -> str:
        width, height = self.size
        return f"{width}x{height}, focal length {self.focal_px[0]:.1f} pixels{', mirrored' * self.mirrored}"

    @property
    def matrix(self) -> Floats:
        (fx, fy), (cx, cy) = self.focal_px, self.centre_px
        return np.array([[-fx if self.mirrored else fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)

    @property
    def coefficients(self) -> Floats:
        return np.array([*self.distortion, 0.0, 0.0])

    def for_picture(self, shape: tuple[int, ...]) -> "Lens":
        """The same lens at another resolution. Another shape of picture is another part of the sensor."""
        (height, width), (own_width, own_height) = shape[:2], self.size
        if (width, height) == self.size:
            return self
        zoom = width / own_width
        if abs(own_height * zoom - height) > 1:
            raise RigError(
                f"The camera was calibrated at {own_width}x{own_height}, but gives {width}x{height}: "
                "use the same size and rotation, or calibrate it again."
            )
        (fx, fy), (cx, cy) = np.multiply(self.focal_px, zoom).tolist(), np.add(self.centre_px, 0.5).tolist()
        centre = cx * zoom - 0.5, cy * zoom - 0.5
        return Lens((width, height), (fx, fy), centre, self.distortion, self.mirrored)

    def project(self, camera_mm: Floats) -> Floats:
        """(..., 2) pixels of (..., 3) points."""
        flat = camera_mm[..., :2] / camera_mm[..., 2:]
        square, matrix = (flat**2).sum(-1, keepdims=True), self.matrix
        bent = flat * (1 + square * (self.distortion[0] + square * self.distortion[1]))
        return np.asarray(bent * matrix.diagonal()[:2] + matrix[:2, 2])

    def rays(self, pixels: Floats) -> Floats:
        """Where the rays through (..., 2) pixels cross the plane z = 1."""
        points = np.ascontiguousarray(pixels, float).reshape(-1, 1, 2)
        rays = _undistort(points, self.matrix, self.coefficients, R=np.eye(3), P=np.eye(3), criteria=_CONVERGED)
        return np.asarray(rays).reshape(pixels.shape)

    def pose_of(self, camera_from_head: Floats) -> Pose:
        """The weak-perspective pose that agrees best with this lens around the head's origin."""
        near_origin = self.project(placed(camera_from_head, np.eye(4, 3) / 100))
        return Pose.from_matrix(np.vstack([(near_origin[:3] - near_origin[3]) * 100, near_origin[3]]).T)

    def placement_of(self, pose: Pose) -> Floats:
        """The inverse of `pose_of`."""
        ray = np.append(self.rays(pose.origin_px), 1)
        guess = placement(along_sight(ray) @ pose.rotation, ray * self.focal_px[1] / pose.px_per_mm)
        seen = self.pose_of(guess)
        rotation = guess[:3, :3] @ seen.rotation.T @ pose.rotation
        return placement(rotation, guess[:3, 3] * seen.px_per_mm / pose.px_per_mm)


def placement(rotation: Floats, shift_mm: Floats = _ORIGIN) -> Floats:
    """`rotation` is a matrix, or an axis as long as the angle in radians."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation if rotation.size == 9 else cv2.Rodrigues(rotation.astype(float))[0]
    matrix[:3, 3] = shift_mm.ravel()
    return matrix


def placed(there_from_here: Floats, points: Floats) -> Floats:
    return np.asarray(points @ there_from_here[:3, :3].T + there_from_here[:3, 3])


def along_sight(towards: Floats) -> Floats:
    """In camera space, the axes of an upright head that lies in this direction and faces the lens."""
    x, y, z = towards / np.linalg.norm(towards)
    k = 1 / (1 + z)
    return np.array([[1 - k * x * x, k * x * y, -x], [-k * x * y, k * y * y - 1, -y], [-x, y, -z]])
