"""Square, upright cut-outs of a picture, and the (2, 3) similarities that describe them."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.pose import Pose

VIEW_MM = 340.0
"""The side of a view: the cut-out that holds a whole head, with its hair and any headset."""
_VIEW_CENTRE_MM = np.array([0.0, -5.0, -25.0])


def crop_at(centre_px: Floats, side_px: float, angle: float, size: int) -> Floats:
    """The map to a `size`-pixel square from one in the picture, whose x axis points `angle` below the picture's."""
    cos, sin = size / side_px * math.cos(angle), size / side_px * math.sin(angle)
    turn = np.array([[cos, sin], [-sin, cos]])
    return np.column_stack([turn, (size - 1) / 2 - turn @ centre_px])


def view_of(pose: Pose, size: int) -> Floats:
    """The map from the picture to the view of this head."""
    return crop_at(pose.project(_VIEW_CENTRE_MM)[:2], VIEW_MM * pose.px_per_mm, -pose.angles[2], size)


def zoom_of(similarity: Floats) -> float:
    return math.hypot(similarity[0, 0], similarity[1, 0])


def invert(affine: Floats) -> Floats:
    return cv2.invertAffineTransform(affine)


def chain(second: Floats, first: Floats) -> Floats:
    both = second[:, :2] @ first
    both[:, 2] += second[:, 2]
    return np.asarray(both)


def resizing(factor: float) -> Floats:
    """What `cv2.resize` does to pixel centres."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def shifting(dx: float, dy: float) -> Floats:
    return np.array([[1.0, 0, dx], [0, 1, dy]])


def carry(similarity: Floats, points: Floats) -> Floats:
    """Map (..., 2) or (..., 3) points; depth is scaled with the rest."""
    if points.shape[-1] == 2:
        return np.asarray(points @ similarity[:, :2].T + similarity[:, 2])
    (xx, xy, dx), (yx, yy, dy) = similarity.tolist()
    return np.asarray(points @ np.array([[xx, yx, 0], [xy, yy, 0], [0, 0, math.hypot(xx, yx)]]) + (dx, dy, 0))


def cut(
    image: Image,
    crop_from_image: Floats,
    size: int,
    border: int = cv2.BORDER_REPLICATE,
    interpolation: int = cv2.INTER_LINEAR,
) -> Image:
    """The crop, supersampled where it shrinks the picture enough to alias. Its cost does not grow with the picture."""
    if zoom_of(crop_from_image) > 0.6:
        return cv2.warpAffine(image, crop_from_image, (size, size), flags=interpolation, borderMode=border)
    large = cv2.warpAffine(image, chain(resizing(2), crop_from_image), (2 * size, 2 * size), borderMode=border)
    return cv2.resize(large, (size, size), interpolation=cv2.INTER_AREA)


def part_under(image: Image, image_from_square: Floats, size: int) -> tuple[Image, Floats]:
    """A view of the rectangle that a square of this size falls in, which may be empty, and the map into that view."""
    corners = np.array([[0, 0, 1], [size, 0, 1], [0, size, 1], [size, size, 1]]) @ image_from_square.T
    (left, top), (right, bottom) = np.clip([corners.min(0), corners.max(0) + 1], 0, image.shape[1::-1]).astype(int)
    return image[top:bottom, left:right], shifting(-left, -top)
