"""Finds a dark pupil's edge along rays, to a fraction of a pixel, past glints and a half-shut lid."""

import math
from dataclasses import dataclass

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.tracking.eyes.features import Pyramid, level_for
from barefaced.tracking.eyes.sampling import sample

_RAYS = 32
_STEPS = 36
_STEP_MM = 0.15


@dataclass(frozen=True, eq=False)
class Pupil:
    centre: Floats
    radius: float
    quality: float
    """The share of its rim that was seen."""


def find_pupil(pyramid: Pyramid, near: Floats, px_per_mm: float, before: Pupil | None = None) -> Pupil | None:
    """The pupil within a few millimetres of a point. `before` is the last picture's."""
    level = level_for(0.23 * px_per_mm)
    zoom = 2**level
    image, scale = pyramid[level], px_per_mm / zoom
    best, best_merit = None, 0.45
    # The darkest spot can be a shadow in the iris, or a corner of the pupil behind a glint.
    seeds = [np.array(_darkest(image, near[0] / zoom, near[1] / zoom, scale)), near / zoom]
    if before and math.hypot(*(before.centre - near)) < 4 * px_per_mm:
        seeds.insert(0, before.centre / zoom)
    for seed in seeds:
        x, y, radius, roundness, quality = _fit(image, seed[0], seed[1], scale)
        merit = quality - (min(abs(radius * zoom / before.radius - 1), 0.3) if before else 0)
        if merit > best_merit and roundness > 0.4 and 0.6 < radius / scale < 4.2:
            best, best_merit = Pupil(np.array([x, y]) * zoom, radius * zoom, quality), merit
            if merit > 0.75:
                break
    return best


@compiled
def _darkest(image: Image, x: float, y: float, scale: float) -> tuple[float, float]:
    """The darkest spot about a millimetre and a half across, the nearer the better."""
    grid = np.empty((15, 15))
    for row in range(15):
        for column in range(15):
            grid[row, column] = math.log(8 + sample(image, x + (column - 7) * scale / 2, y + (row - 7) * scale / 2))
    best, best_x, best_y = 1e9, x, y
    for row in range(1, 14):
        for column in range(1, 14):
            cost = grid[row - 1 : row + 2, column - 1 : column + 2].mean()
            cost += 0.006 * ((row - 7) ** 2 + (column - 7) ** 2)
            if cost < best:
                best, best_x, best_y = cost, x + (column - 7) * scale / 2, y + (row - 7) * scale / 2
    return best_x, best_y


@compiled
def _edges(image: Image, x: float, y: float, scale: float, cos: Floats, sin: Floats) -> Floats:
    """How far each ray runs before it leaves the dark; 0 where it never does, or where it runs into a glint."""
    rays = np.empty((_STEPS, _RAYS))
    typical = np.empty(_STEPS)
    for step in range(_STEPS):
        reach = step * _STEP_MM * scale
        for ray in range(_RAYS):
            rays[step, ray] = sample(image, x + reach * cos[ray], y + reach * sin[ray])
        typical[step] = np.median(rays[step]) if step % 2 == 0 else 0
    # The rim is where brightness rises by the largest factor: the iris's own rim is often the larger step.
    dark, rise, middle, bright, rim = typical[0], 1.0, 0.0, 0.0, 0
    for step in range(2, _STEPS - 6, 2):
        dark = min(dark, typical[step])
        factor = (typical[step + 6] + 6) / (typical[step] + 6)
        if factor > rise and typical[step] < 1.25 * dark + 4:
            rise, bright, rim = factor, typical[step + 6], step + 3
            middle = (dark + bright) / 2
    edges = np.zeros(_RAYS)
    if rise < 1.17:
        return edges
    for ray in range(_RAYS):
        for step in range(1, _STEPS - 3):
            before, after = rays[step - 1, ray], rays[step, ray]
            if before < middle <= after and rays[step + 1, ray] > middle:
                if step < rim - 3 and rays[step:rim, ray].min() < (dark + middle) / 2:
                    continue  # a glint, with more pupil behind it
                if rays[step : step + 4, ray].max() < 2.2 * bright + 20:
                    edges[ray] = (step - (after - middle) / (after - before)) * _STEP_MM * scale
                break
    return edges


@compiled
def _fit(image: Image, x: float, y: float, scale: float) -> tuple[float, float, float, float, float]:
    """A nearly round ellipse is r = r0 + a cos t + b sin t + c cos 2t + d sin 2t about a point near its centre."""
    angles = np.arange(_RAYS) * 2 * np.pi / _RAYS
    cos, sin = np.cos(angles), np.sin(angles)
    basis = np.stack((np.ones(_RAYS), cos, sin, cos * cos - sin * sin, 2 * sin * cos))
    stiffness = np.array([1e-3, 0.2, 0.2, 2.0, 2.0])
    shape, quality = np.zeros(5), 0.0
    for _ in range(3):
        edges = _edges(image, x, y, scale, cos, sin)
        seen = edges > 0
        if seen.sum() < _RAYS // 3:
            return x, y, 0.0, 0.0, 0.0
        shape[:] = 0
        shape[0] = np.median(edges[seen])
        misses = edges - shape[0]
        for tolerance in (0.6, 0.3, 0.15, 0.1):
            weights = seen / (1 + (misses / (tolerance * shape[0])) ** 2) ** 2
            for _sweep in range(3):  # Gauss-Seidel: the terms are all but orthogonal
                for term in range(5):
                    pull, weight = -stiffness[term] * shape[term], stiffness[term]
                    for ray in range(_RAYS):
                        pull += weights[ray] * basis[term, ray] * misses[ray]
                        weight += weights[ray] * basis[term, ray] ** 2
                    shape[term] += pull / weight
                    for ray in range(_RAYS):
                        misses[ray] -= basis[term, ray] * pull / weight
        x, y = x + shape[1], y + shape[2]
        quality = (seen & (np.abs(misses) < 0.08 * shape[0] + 0.06 * scale)).sum() / _RAYS
        if math.hypot(shape[1], shape[2]) < 0.08 * shape[0]:
            break
    stretch = math.hypot(shape[3], shape[4])
    return x, y, shape[0], (shape[0] - stretch) / (shape[0] + stretch), quality
