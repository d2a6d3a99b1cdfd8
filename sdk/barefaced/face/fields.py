"""Smooth fields from sparse or partial measurements, on small float32 maps."""

from collections.abc import Sequence

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image


def blur(values: Floats, sigma: float) -> Floats:
    size = 2 * int(2.2 * sigma + 0.5) + 1
    return cv2.GaussianBlur(values, (size, size), sigma)


def grow(values: Floats, radius: int) -> Floats:
    """Dilate by a disc; a negative radius erodes."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * abs(radius) + 1,) * 2)
    return (cv2.dilate if radius > 0 else cv2.erode)(values, disc)


def ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    return np.asarray(np.clip((values - zero_at) * (1 / (one_at - zero_at)), 0, 1), np.float32)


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
    if max(weights.shape) <= 2:
        return times(weighted, 0 * weights) + weighted.sum((0, 1)) / (weights.sum() + np.float32(1e-9))
    coarse = cv2.pyrDown(weights)
    boost = np.minimum(2, 1 / (coarse + np.float32(1e-9)))
    filled = _pull(times(cv2.pyrDown(weighted), boost), coarse * boost)
    return cv2.add(weighted, times(cv2.resize(filled, weights.shape[::-1]), 1 - weights))


def sample(values: Floats, points: Floats) -> Floats:
    """The map's values at (n, 2) points."""
    at = np.ascontiguousarray(points[None, :, :2], np.float32)
    return np.asarray(remap(values, at)[0])


def remap(image: Floats, sources: Floats, interpolation: int = cv2.INTER_LINEAR) -> Floats:
    return cv2.remap(image, sources, None, interpolation, borderMode=cv2.BORDER_REPLICATE)  # type: ignore


def lattice(size: int) -> Floats:
    """(size, size, 2): each pixel's own x and y."""
    return np.ascontiguousarray(np.mgrid[:size, :size][::-1].transpose(1, 2, 0), np.float32)


def blend(pictures: Sequence[Image], shares: Floats) -> Image:
    total, mixed = shares[0], pictures[0]
    for picture, share in zip(pictures[1:], shares[1:], strict=True):
        total += share
        mixed = cv2.addWeighted(mixed, 1 - share / total, picture, share / total, 0)
    return mixed
