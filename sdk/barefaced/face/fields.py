"""Smooth fields from sparse or partial measurements, on small float32 maps."""

from functools import cache

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled

_THIRDS = np.full((1, 3), 1 / 3)


def blur(values: Floats, sigma: float) -> Floats:
    size = 2 * int(2.2 * sigma + 0.5) + 1
    return cv2.GaussianBlur(values, (size, size), sigma)


def grow(values: Floats, radius: int) -> Floats:
    """Dilate by a disc; a negative radius erodes."""
    return (cv2.dilate if radius > 0 else cv2.erode)(values, _disc(abs(radius)))


@cache
def _disc(radius: int) -> Image:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    """0 to 1 as the values go from one level to the other."""
    out = np.array(values, np.float32, order="C")
    _ramp(out.ravel(), float(zero_at), float(one_at))
    return out


@compiled
def _ramp(values: Floats, zero_at: float, one_at: float) -> None:
    for i in range(len(values)):
        values[i] = rise(values[i], zero_at, one_at)


@compiled
def rise(value: float, zero_at: float, one_at: float) -> np.float32:
    """`ramp`, for one value in a compiled loop."""
    share = (np.float32(value) - np.float32(zero_at)) * np.float32(1 / (one_at - zero_at))
    return min(max(share, np.float32(0)), np.float32(1))


def times(values: Floats, weights: Floats) -> Floats:
    """(h, w, c) by (h, w). Several times faster than broadcasting over so short an axis."""
    channels = 1 if values.ndim == 2 else values.shape[2]
    return cv2.multiply(values, cv2.merge([weights] * channels), dtype=cv2.CV_32F)


def average(values: Floats, weights: Floats, sigma: float, doubt: float) -> Floats:
    """The local weighted mean, which sinks to 0 where the local weight is small beside `doubt`."""
    return times(blur(times(values, weights), sigma), 1 / (blur(weights, sigma) + np.float32(doubt)))


def spread(values: Floats, weights: Floats) -> Floats:
    """Keep the values where the weight is 1, and fill the rest smoothly from them (push-pull)."""
    return _pull(times(values, weights), weights)


def _pull(weighted: Floats, weights: Floats) -> Floats:
    if max(weights.shape) <= 4:
        return np.full_like(weighted, weighted.sum((0, 1)) / (weights.sum() + 1e-9))
    coarse = cv2.blur(halved(weights), (3, 3))
    boost = np.minimum(2, 1 / (coarse + np.float32(1e-9)))
    filled = _pull(times(cv2.blur(halved(weighted), (3, 3)), boost), coarse * boost)
    return cv2.add(weighted, times(cv2.resize(filled, weights.shape[::-1]), 1 - weights))


def halved(values: Floats) -> Floats:
    return cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def middle_of(values: Floats) -> Floats:
    """The upper median, along the first axis. NumPy's own takes several times as long to set up as to do it."""
    return np.asarray(np.partition(values, len(values) // 2, axis=0)[len(values) // 2])


def channel_mean(values: Floats) -> Floats:
    return cv2.transform(values, _THIRDS)


def sample(values: Floats, points: Floats) -> Floats:
    """The map's values at (n, 2) points."""
    at = np.ascontiguousarray(points[None, :, :2], np.float32)
    return np.asarray(remap(values, at)[0])


def remap(image: Floats, sources: Floats) -> Floats:
    return cv2.remap(image, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def lattice(size: int) -> Floats:
    """(size, size, 2): each pixel's own x and y."""
    return np.ascontiguousarray(np.mgrid[:size, :size][::-1].transpose(1, 2, 0), np.float32)
