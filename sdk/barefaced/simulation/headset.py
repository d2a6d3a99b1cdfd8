"""Made-up headsets, from slim goggles to a large visor, with the straps, earphones and cables that real ones have."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from barefaced.face.arrays import Floats, Image
from barefaced.face.pose import rotation_from_angles
from barefaced.simulation.solids import Solid, band, join, loft, squircle

DECAL_MM = 220
_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True, eq=False)
class Headset:
    solid: Solid
    """In head space."""
    decal: Image
    """BGRA cameras, vents and logos, projected on from the front; `DECAL_MM` wide and high."""
    decal_from_mm: float
    """The decal shows on parts that are further forward than this."""
    gloss: float


def make_headset(seed: int) -> Headset:
    """The same seed gives the same headset."""
    rng = np.random.default_rng(seed)
    slim = rng.random() < 0.12
    width, height = rng.uniform([140, 52], [165, 72]) if slim else rng.uniform([162, 76], [204, 112])
    front = rng.uniform(32, 55) if slim else rng.uniform(48, 100)
    shell = _plastic(rng)
    strap = shell * rng.uniform(0.8, 1.1) if rng.random() < 0.6 else _plastic(rng)
    body = _body(rng, width, height, front, shell)
    seat = rotation_from_angles(*rng.normal(0, [0.012, 0.06, 0.015]))
    lift = rng.normal([0, 4, 0], [1, 5.5, 0])
    parts = [Solid(body.points @ seat.T + lift, body.triangles, body.colours)]
    parts += _straps(rng, width, height / 2 + lift[1], strap) + _extras(rng, width, strap)
    return Headset(join(parts), _decal(rng), front * 0.55, float(rng.random() ** 3))


def _plastic(rng: Generator) -> Floats:
    kind = rng.random()
    if kind > 0.9:
        return rng.uniform(0.05, 0.9, 3)
    level = rng.uniform(0.02, 0.16) if kind < 0.42 else rng.uniform(0.72, 1) if kind < 0.76 else rng.uniform(0.16, 0.7)
    return np.asarray(level * rng.normal(1, 0.03, 3))


def _body(rng: Generator, width: float, height: float, front: float, shell: Floats) -> Solid:
    """Rings from the foam on the face, through the shell, to the middle of the front plate."""
    foam = np.full(3, rng.uniform(0.02, 0.2)) if rng.random() < 0.8 else _plastic(rng)
    plate = shell if rng.random() < 0.6 else _plastic(rng)
    loop = squircle(rng.uniform(2.3, 3.6) if rng.random() < 0.5 else rng.uniform(3.6, 8), 56)
    x, y = loop.T
    nose = np.exp(-((x / rng.uniform(0.2, 0.34)) ** 2)) * (y < 0)
    foam_size = np.array([rng.uniform(68, min(width / 2, 88)), height / 2 * rng.uniform(0.85, 1.1)])
    notch, front_notch = rng.uniform(0.1, 0.65), rng.uniform(0, 0.4) * (rng.random() < 0.55)
    bend, bevel, taper = rng.uniform(0, 0.45) * front, rng.uniform(3, 14), rng.uniform(0.85, 1)
    size, seam = np.array([width, height]) / 2, rng.uniform(0.25, 0.65)
    skin_z, front_z = 14 - 52 * abs(x) ** 2.5, front - bend * x**2 - bevel
    rings = []
    for depth in (0, seam, seam + 0.03, (1 + seam) / 2, 1):
        half = foam_size if depth == 0 else size * (0.95 if depth == seam else taper if depth == 1 else 1)
        cut = notch + (front_notch - notch) * depth
        rings.append(np.column_stack([x * half[0], (y + nose * cut) * half[1], skin_z + (front_z - skin_z) * depth]))
    border = rng.uniform(0.8, 0.93)
    for shrink, rise in ((0.97, 0.5), (border, 0.95), (border - 0.02, 1), (0.5, 1.1), (0.25, 1.15), (0, 1.15)):
        ring = rings[4] * [shrink, shrink, 0]
        ring[:, 2] = front - bend * (x * shrink) ** 2 - bevel * (1 - rise)
        rings.append(ring)
    return loft(np.array(rings), np.array([foam] * 2 + [shell] * 5 + [plate] * 4))


def _straps(rng: Generator, width: float, top: float, colour: Floats) -> list[Solid]:
    parts, halo = [], rng.random() < 0.25
    out, rise, crown = rng.uniform(80, 98), rng.uniform(-5, 30), rng.uniform(100, 135)
    if halo:
        brow, wide = rng.uniform(58, 85), rng.uniform(25, 55)
        half = np.array([[30, -20, -185], [out, 20, -110], [out - 8, brow - 18, -35], [42, brow, 8]])
        path = np.vstack([half, half[::-1] * [-1, 1, 1]])
        sizes = np.array([30, 22, 26, wide, wide, 26, 22, 30])
        parts.append(band(path, _Y - 0.3 * _Z, sizes, rng.uniform(8, 22), colour))
        stem = np.array([[0, top - 15, 35], [0, (top + brow) / 2, 32], [0, brow + 10, 12]])
        parts.append(band(stem, _X, rng.uniform(30, 70), 18, colour))
    if not halo or rng.random() < 0.3:
        half = np.array([[width / 2 - 8, 3, 15], [max(out, width / 2 - 6), 5, -35], [out, 8 + rise / 2, -100]])
        half = np.vstack([half, [45, rise, -175]])
        path = np.vstack([half, half[::-1] * [-1, 1, 1]])
        parts.append(band(path, _Y, rng.uniform(16, 48), rng.uniform(3, 15), colour))
    if rng.random() < (0.2 if halo else 0.8):
        path = np.array([[0, top - 10, 26], [0, top + 14, 22], [0, crown - 18, -14], [0, crown, -70], [0, 75, -160]])
        path = path[: rng.integers(3, 6)]
        parts.append(band(path, _X, rng.uniform(18, 48), rng.uniform(3, 8), colour))
    return parts


def _extras(rng: Generator, width: float, colour: Floats) -> list[Solid]:
    parts = []
    if rng.random() < 0.25:
        size, out, cups = rng.uniform(45, 95), rng.uniform(80, 95), _plastic(rng) if rng.random() < 0.5 else colour
        for side in (-1, 1):
            path = np.array([[side * x, -18, -82] for x in (out - 8, out + 4, out + size * 0.3)])
            parts.append(band(path, _Y, size * np.array([1, 1, 0.7]), size * np.array([0.85, 0.85, 0.6]), cups))
            arm = np.array([[side * (out + 10), -10, -82], [side * (out + 6), 30, -80], [side * 62, 108, -78]])
            parts.append(band(np.vstack([arm, [0, 132, -78]]) if size > 70 else arm[:2], _Z, 24, 8, cups))
    if rng.random() < 0.25:
        side = rng.choice([-1, 1])
        path = np.array([[width / 2 - 5, 15, 10], [width / 2 + 12, 8, -40], [105, -60, -100], [120, -260, -110]])
        path[1:] += rng.normal(0, 10, (3, 3))
        parts.append(band(path * [side, 1, 1], _X + _Y, 6, 6, _plastic(rng)))
    return parts


def _decal(rng: Generator) -> Image:
    decal = np.zeros((DECAL_MM, DECAL_MM, 4), np.uint8)
    middle = DECAL_MM // 2
    for _ in range(rng.integers(0, 5)):
        colour = (*np.clip(255 * _plastic(rng) * (rng.random() < 0.6), 0, 255).tolist(), 255)
        x, y = int(rng.uniform(0, 78) * (rng.random() < 0.75)), int(rng.uniform(-34, 34))
        dx, dy = ((0, 0), (0, int(rng.integers(4, 16))), (int(rng.integers(4, 40)), 0))[rng.integers(3)]
        thickness = int(rng.integers(2, 20))
        for centre in (middle - x, middle + x):
            cv2.line(decal, (centre - dx, middle + y - dy), (centre + dx, middle + y + dy), colour, thickness)
    return cv2.GaussianBlur(decal, (0, 0), 0.6)
