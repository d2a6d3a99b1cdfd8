"""Follows a brow up and down by matching it against its own picture, which is finer than any model of all brows."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.crop import chain, resizing
from barefaced.tracking.eyes.features import Pyramid, level_for

_STEP_MM = 0.5
_TOP_MM, _ROWS, _COLUMNS, _STRIPS = 40.0, 68, 48, 6
_PATCH_FROM_LEFT = np.array([[1, 0, 12], [0, 1, _TOP_MM]]) / _STEP_MM
_HEIGHTS_MM = _TOP_MM - _STEP_MM * np.arange(_ROWS)
_ABOVE, _BELOW = 14, 11
"""The rows of the template on each side of the brow's middle."""
_LOWEST_MM = 10.5
_MATCH = 0.45


class BrowFollower:
    def __init__(self) -> None:
        self._template: Floats | None = None
        self._known = np.zeros((_ABOVE + _BELOW, _STRIPS), "f4")
        self._row = 0.0
        self._unmatched_s = 0.0

    def read(self, pyramid: Pyramid, left_from_image: Floats, guess_mm: float, dt_s: float) -> float | None:
        """The brow's height above the corners, or None if none is in view. The search starts at `guess_mm`."""
        light, valid = _strips(pyramid, left_from_image)
        slopes = np.asarray(cv2.Sobel(light, cv2.CV_32F, 0, 1, ksize=1))
        if self._template is None:
            if (row := _dark_band(light, valid, guess_mm)) is None:
                return None
            self._row, self._unmatched_s = row, 0
            self._template, self._known = np.zeros_like(self._known), np.zeros_like(self._known)
        else:
            row, match = _best_row(self._template, self._known, slopes, valid, self._row)
            if match < _MATCH:
                self._unmatched_s += dt_s
                if self._unmatched_s > 0.5:
                    self._template = None
                    return None
                return _TOP_MM - _STEP_MM * self._row
            self._row, self._unmatched_s = row, 0
        # The template is an average of aligned views, so it takes in parts of the brow that were out of view at first.
        shift = np.array([[1, 0, 0], [0, 1, _ABOVE - self._row]])
        seen, weight = (cv2.warpAffine(rows, shift, (_STRIPS, _ABOVE + _BELOW)) for rows in (slopes, valid))
        weight = (weight > 0.99).astype("f4")
        self._known = np.minimum(self._known + weight, 60)
        self._template += weight * (seen - self._template) / np.maximum(self._known, 1)
        return _TOP_MM - _STEP_MM * self._row


def _strips(pyramid: Pyramid, left_from_image: Floats) -> tuple[Floats, Floats]:
    """The log brightness down a few columns above the eye, and 1 where that is inside the picture."""
    level = level_for(_STEP_MM / math.hypot(*left_from_image[0, :2]))
    to_patch = chain(_PATCH_FROM_LEFT, left_from_image * [2**level, 2**level, 1])
    patch: Image = cv2.warpAffine(pyramid[level], to_patch, (_COLUMNS, _ROWS), borderMode=cv2.BORDER_REPLICATE)
    strips = cv2.resize(np.log(patch + np.float32(10)), (_STRIPS, _ROWS), interpolation=cv2.INTER_AREA)
    to_strips = to_patch.copy()
    to_strips[0] = chain(resizing(_STRIPS / _COLUMNS), to_patch)[0]
    inside = np.ones((pyramid[level].shape[0], pyramid[level].shape[1]), "u1")
    valid = cv2.warpAffine(inside, to_strips, (_STRIPS, _ROWS), flags=cv2.INTER_NEAREST)
    return cv2.GaussianBlur(strips, (1, 7), 0, sigmaY=1.3), valid.astype("f4")


def _dark_band(light: Floats, valid: Floats, guess_mm: float) -> float | None:
    """The row of a band that is darker than the skin below it, and no darker than what is seen above."""
    profile = light.mean(1)
    padded = np.pad(profile, 10, mode="edge")
    above, below = padded[:-20] - profile, np.maximum(padded[20:], padded[16:-4]) - profile
    depth = np.minimum(above, below) + 0.3 * below
    # Where both sides are in view, a faint brow also shows as a dip in light that falls off evenly.
    enclosed = np.pad(valid.mean(1), (10, 0))[:-10] >= 0.5
    depth = np.maximum(depth, enclosed * np.minimum(0.4 * (above + below), below))
    depth *= np.exp(-(((_HEIGHTS_MM - guess_mm) / 9) ** 2))
    depth *= (valid.mean(1) >= 0.5) & (_HEIGHTS_MM > _LOWEST_MM + 1.5)
    return float(depth.argmax()) if depth.max() > 0.025 else None


@compiled
def _best_row(template: Floats, known: Floats, slopes: Floats, valid: Floats, before: float) -> tuple[float, float]:
    """Where the template fits best, to a fraction of a row, and its correlation there."""
    rows = int((_TOP_MM - _LOWEST_MM) / _STEP_MM)
    matches, shares = np.full(rows, -1.0), np.zeros(rows)
    whole = (template**2).sum()
    for row in range(rows):
        cross = own = other = 0.0
        for k in range(max(_ABOVE - row, 0), min(len(template), _ROWS + _ABOVE - row)):
            for strip in range(_STRIPS):
                if known[k, strip] and valid[row + k - _ABOVE, strip]:
                    a, b = template[k, strip], slopes[row + k - _ABOVE, strip]
                    cross, own, other = cross + a * b, own + a * a, other + b * b
        if own > 0.15 * whole:
            matches[row], shares[row] = cross / math.sqrt(own * other + 1e-12), min(min(own, 2 * other) / whole, 1.0)
    best = int(np.argmax(matches + 0.3 * shares - np.minimum(0.002 * (np.arange(rows) - before) ** 2, 0.15)))
    if 0 < best < rows - 1:
        up, middle, down = matches[best - 1], matches[best], matches[best + 1]
        if min(up, down) > -1 and 2 * middle > up + down:
            return best + min(max((down - up) / (2 * (2 * middle - up - down)), -1.0), 1.0), middle
    return float(best), matches[best]
