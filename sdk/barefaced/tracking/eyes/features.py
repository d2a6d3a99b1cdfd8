"""Histograms of gradients around the points of an outline, read straight from the camera's picture."""

import math
from typing import TypeAlias

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.eye import EYE_WIDTH_MM
from barefaced.tracking.eyes.sampling import sample

Pyramid: TypeAlias = tuple[Image, ...]

_PROBED = np.array([0, 1, 2, 4, 6, 7, 9, 11, 12, 13, 14, 15, 16, 17])
_SIDE = 10
"""Gradients along each side of a point's window, which holds 3 by 3 cells."""
_CHANNELS = 9
"""Eight directions and the brightness."""
_PER_POINT = 9 * _CHANNELS
FEATURES = len(_PROBED) * _PER_POINT + 1
_LEVELS = 6


def pyramid_of(image: Image) -> Pyramid:
    levels = [np.require(image, requirements=["C", "W"])]
    while len(levels) < _LEVELS:
        levels.append(cv2.pyrDown(levels[-1]))
    return tuple(levels)


@compiled
def level_for(step_px: float) -> int:
    """The level that can be sampled this sparsely with little aliasing."""
    return min(max(int(math.log2(step_px + 1e-9) + 0.3), 0), _LEVELS - 1)


@compiled
def describe(pyramid: Pyramid, outlines: Floats, flipped: Floats, step_mm: float) -> Floats:
    """(n, FEATURES) for (n, POINTS, 2) outlines in pixels, sampled every `step_mm` along the axes of each eye."""
    features = np.ones((len(outlines), FEATURES), np.float32)
    window, cells = np.empty((_SIDE + 1, _SIDE + 1), np.float32), np.empty((3, 3, _CHANNELS), np.float32)
    for n in range(len(outlines)):
        ax, ay = (outlines[n, 1] - outlines[n, 0]) * step_mm / EYE_WIDTH_MM
        level = level_for(math.hypot(ax, ay))
        image, shrink = pyramid[level], 0.5**level
        ax, ay = ax * shrink, ay * shrink
        bx, by = (ay, -ax) if flipped[n] else (-ay, ax)
        for k in range(len(_PROBED)):
            x = outlines[n, _PROBED[k], 0] * shrink - (ax + bx) * _SIDE / 2
            y = outlines[n, _PROBED[k], 1] * shrink - (ay + by) * _SIDE / 2
            for row in range(_SIDE + 1):
                for column in range(_SIDE + 1):
                    window[row, column] = sample(image, x + column * ax + row * bx, y + column * ay + row * by)
            _histograms(window, cells, features[n, k * _PER_POINT : (k + 1) * _PER_POINT])
    return features


@compiled
def _histograms(window: Floats, cells: Floats, out: Floats) -> None:
    cells[:] = 0
    mean = window.mean()
    for row in range(_SIDE):
        down = (row + 0.5) * 2 / _SIDE
        i = int(down)
        down -= i
        for column in range(_SIDE):
            across = (column + 0.5) * 2 / _SIDE
            j = int(across)
            across -= j
            falling = window[row + 1, column + 1] - window[row, column]
            rising = window[row, column + 1] - window[row + 1, column]
            gx, gy = falling + rising, falling - rising
            # A gradient is the sum of one along an axis and one along a diagonal, which spares an arctangent.
            axis = (1 if gx < 0 else 0) if abs(gx) > abs(gy) else (3 if gy < 0 else 2)
            diagonal = 4 + (1 if gx < 0 else 0) + (2 if gy < 0 else 0)
            along, slanted = abs(abs(gx) - abs(gy)), 1.414 * min(abs(gx), abs(gy))
            light = (window[row, column] + window[row + 1, column + 1]) / 2 - mean
            for di in range(2):
                for dj in range(2):
                    share = (down if di else 1 - down) * (across if dj else 1 - across)
                    cells[i + di, j + dj, axis] += share * along
                    cells[i + di, j + dj, diagonal] += share * slanted
                    cells[i + di, j + dj, 8] += share * light
    flat = cells.ravel()
    # The floor keeps sensor noise on bare skin from being blown up into structure.
    total = cells[:, :, :8].sum() + _SIDE**2 * (0.02 * mean + 0.5)
    for k in range(_PER_POINT):
        out[k] = flat[k] / total if k % _CHANNELS == 8 else math.sqrt(flat[k] / total)
