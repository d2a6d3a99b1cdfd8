"""Coloured meshes, and the two sweeps that every part of a headset is made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from barefaced.face.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Solid:
    points: Floats
    triangles: Integers
    colours: Floats
    """(n, 3), BGR from 0 to 1."""


def join(solids: Sequence[Solid]) -> Solid:
    starts = np.cumsum([0, *(len(solid.points) for solid in solids[:-1])])
    return Solid(
        np.vstack([solid.points for solid in solids]),
        np.vstack([solid.triangles + start for solid, start in zip(solids, starts, strict=True)]),
        np.vstack([solid.colours for solid in solids]),
    )


def loft(rings: Floats, colours: Floats) -> Solid:
    """A skin over (rings, points, 3) closed loops, in one colour or in one for each ring."""
    count, around, _ = rings.shape
    here = np.arange((count - 1) * around).reshape(count - 1, around)
    beside = np.roll(here, 1, axis=1)
    triangles = np.stack([here, beside, here + around, beside, beside + around, here + around], -1).reshape(-1, 3)
    return Solid(rings.reshape(-1, 3), triangles, np.broadcast_to(colours, (count, 3)).repeat(around, 0))


def squircle(squareness: float, points: int) -> Floats:
    """A (points, 2) loop between a circle (2) and a square (infinity), of radius 1."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(circle / (abs(circle) ** squareness).sum(1, keepdims=True) ** (1 / squareness))


def band(path: Floats, across: Floats, width: Floats | float, thickness: Floats | float, colour: Floats) -> Solid:
    """A strap or tube with shut ends, through the points of `path`, whose width lies along `across`."""
    knots, steps = np.linspace(0, 1, len(path)), np.linspace(0, 1, 4 * len(path))
    curve = CubicSpline(knots, path)
    along = curve(steps, 1)
    out = np.cross(along, across)
    out /= np.linalg.norm(out, axis=1, keepdims=True) + 1e-9
    side = np.cross(out, along / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-9))
    sizes = [np.interp(steps, knots, np.broadcast_to(size, len(path))) / 2 for size in (width, thickness)]
    axes = np.stack([side * sizes[0][:, None], out * sizes[1][:, None]], 1)
    axes[[0, -1]] = 0
    return loft(curve(steps)[:, None] + squircle(3, 8) @ axes, colour)
