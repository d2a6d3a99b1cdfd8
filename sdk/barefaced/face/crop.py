"""Square, upright cut-outs of a picture, and the (2, 3) similarities that describe them."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import halved
from barefaced.face.pose import Pose, transform

VIEW_MM = 340.0
"""The side of a view: the cut-out that holds a whole head, with its hair and any headset."""
_VIEW_CENTRE_MM = 0, -5, -25


# These are called some hundreds of times a frame, and NumPy takes longer to start on six numbers than Python to finish.


def crop_at(centre_px: Floats, side_px: float, angle: float, size: int) -> Floats:
    """The map to a `size`-pixel square from one in the picture, whose x axis points `angle` below the picture's."""
    cos, sin, middle = size / side_px * math.cos(angle), size / side_px * math.sin(angle), (size - 1) / 2
    x, y = centre_px.tolist()
    return np.array([[cos, sin, middle - cos * x - sin * y], [-sin, cos, middle + sin * x - cos * y]])


def view_of(pose: Pose, size: int) -> Floats:
    """The map from the picture to the view of this head."""
    return crop_at(pose.pixel_of(*_VIEW_CENTRE_MM), VIEW_MM * pose.px_per_mm, -pose.angles[2], size)


def zoom_of(similarity: Floats) -> float:
    return math.hypot(similarity.item(0, 0), similarity.item(1, 0))


def invert(affine: Floats) -> Floats:
    (a, b, x), (c, d, y) = affine.tolist()
    scale = 1 / (a * d - b * c or math.inf)
    a, b, c, d = d * scale, -b * scale, -c * scale, a * scale
    return np.array([[a, b, -a * x - b * y], [c, d, -c * x - d * y]])


def chain(second: Floats, first: Floats) -> Floats:
    ((a, b, x), (c, d, y)), ((e, f, u), (g, h, v)) = second.tolist(), first.tolist()
    return np.array(
        [[a * e + b * g, a * f + b * h, a * u + b * v + x], [c * e + d * g, c * f + d * h, c * u + d * v + y]]
    )


def resizing(factor: float) -> Floats:
    """What `cv2.resize` does to pixel centres."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def shifting(dx: float, dy: float) -> Floats:
    return np.array([[1.0, 0, dx], [0, 1, dy]])


def carry(similarity: Floats, points: Floats) -> Floats:
    """Map (..., 2) or (..., 3) points; depth is scaled with the rest."""
    (xx, xy, dx), (yx, yy, dy) = similarity.tolist()
    rows = [[xx, xy, 0, dx], [yx, yy, 0, dy], [0, 0, math.hypot(xx, yx), 0]]
    return transform(np.array(rows) if points.shape[-1] == 3 else similarity, points)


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


def quick_cut(image: Image, crop_from_image: Floats, size: int) -> Image:
    """In a third of the time of `cut`, but a little softer and less steady. To shrink, it first halves the picture."""
    zoom = zoom_of(crop_from_image)
    (left, right), (top, bottom) = _extent(invert(crop_from_image), size, image.shape)
    # On a fixed lattice, so that a crop that moves is not sampled differently.
    left, top, right, bottom = max(left - 4, 0) & ~3, max(top - 4, 0) & ~3, right & ~3, bottom & ~3
    if zoom < 0.08 or right <= left or bottom <= top:
        return cut(image, crop_from_image, size)
    if zoom < 0.5:
        image, factor = halved(image[top:bottom, left:right]), 4 if zoom < 0.16 else 2
        image = halved(image) if factor == 4 else image
        crop_from_image = chain(crop_from_image, chain(shifting(left, top), resizing(factor)))
    return cv2.warpAffine(image, crop_from_image, (size, size), borderMode=cv2.BORDER_REPLICATE)


def within(points: Floats, shape: tuple[int, ...]) -> Floats:
    """1 for each of (..., 2) points that is in a picture of this shape, and 0 for the others."""
    x, y = points[..., 0], points[..., 1]
    return np.asarray((x > -1) & (y > -1) & (x < shape[1]) & (y < shape[0]), np.float32)


def part_under(image: Image, image_from_square: Floats, size: int) -> tuple[Image, Floats]:
    """A view of the rectangle that a square of this size falls in, which may be empty, and the map into that view."""
    (left, right), (top, bottom) = _extent(image_from_square, size, image.shape)
    return image[top:bottom, left:right], shifting(-left, -top)


def _extent(image_from_square: Floats, size: int, shape: tuple[int, ...]) -> list[tuple[int, int]]:
    """The first and one past the last column, and then row, that a square falls in, in a picture of this shape."""
    return [
        (
            int(min(max(at + min(across * size, 0) + min(down * size, 0), 0), limit)),
            int(min(max(at + max(across * size, 0) + max(down * size, 0) + 1, 0), limit)),
        )
        for (across, down, at), limit in zip(image_from_square.tolist(), shape[1::-1], strict=True)
    ]
