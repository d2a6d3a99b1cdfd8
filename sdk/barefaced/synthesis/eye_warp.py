"""Moves one eye's lids and iris to where another's are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled
from barefaced.face.crop import invert
from barefaced.face.mesh import IRIS, LOWER_LID, UPPER_LID

_STEPS = 32
_POINTS = np.hstack([UPPER_LID, LOWER_LID, IRIS[:, :1]])
_IRIS = 0.22  # Its radius, in eye widths.


@dataclass(frozen=True, eq=False)
class EyeOutline:
    """An eye in its own space, in which the corners are (0, 0) and (1, 0), and y is down."""

    eye_from_image: Floats
    lids: Floats
    """(2, steps): the upper and the lower lid's y, from corner to corner."""
    iris: Floats

    @classmethod
    def of(cls, landmarks: Floats, side: int, px_per_mm: float) -> Self:
        return cls(*_outline(landmarks[_POINTS[side]].astype(float), 27.0 * px_per_mm))


def eye_sources(source: EyeOutline, target: EyeOutline, shape: tuple[int, int], step: int) -> Floats:
    """(2, rows, columns): the source picture's x and y for every `step`-th pixel of a target picture of this shape."""
    sources = np.empty((2, -(-shape[0] // step) + 1, -(-shape[1] // step) + 1), np.float32)
    enter, leave = target.eye_from_image * (step, step, 1), invert(source.eye_from_image)
    _map(enter, leave, target.lids, source.lids, target.iris, source.iris, sources)
    return sources


@compiled
def _outline(points: Floats, height_px: float) -> tuple[Floats, Floats, Floats]:
    """A turn narrows an eye but does not lower it, so y is in the width that an eye has from the front."""
    x, y = points[:, 0] - points[0, 0], points[:, 1] - points[0, 1]
    width_px = max(np.hypot(x[8], y[8]), 1e-3)
    cos, sin = (x[8] / width_px, y[8] / width_px) if width_px > 1e-3 else (1.0, 0.0)
    u, v = (cos * x + sin * y) / width_px, (cos * y - sin * x) / height_px
    matrix = np.array([[cos / width_px, sin / width_px, 0.0], [-sin / height_px, cos / height_px, 0.0]])
    matrix[:, 2] = -matrix[:, 0] * points[0, 0] - matrix[:, 1] * points[0, 1]
    lids = np.empty((2, _STEPS))
    for lid in range(2):
        at = 9 * lid
        for step in range(_STEPS):
            place = step / (_STEPS - 1)
            while at < 9 * lid + 7 and u[at + 1] < place:
                at += 1
            lids[lid, step] = v[at] + (v[at + 1] - v[at]) * min(
                max((place - u[at]) / max(u[at + 1] - u[at], 1e-3), 0), 1
            )
    lids[0] = np.minimum(lids[0], lids[1])
    return matrix, lids, np.array([u[18], v[18]])


@compiled
def _at(lids: Floats, u: float) -> tuple[float, float]:
    place = min(max(u, 0.0), 0.999) * (_STEPS - 1)
    left, right = np.uint32(place), np.uint32(place + 1)
    on = place - left
    return lids[0, left] + on * (lids[0, right] - lids[0, left]), lids[1, left] + on * (lids[1, right] - lids[1, left])


@compiled
def _ease(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)


@compiled
def _map(
    enter: Floats, leave: Floats, lids: Floats, old_lids: Floats, iris: Floats, old_iris: Floats, out: Floats
) -> None:
    for y in range(out.shape[1]):
        for x in range(out.shape[2]):
            u = enter[0, 0] * x + enter[0, 1] * y + enter[0, 2]
            v = enter[1, 0] * x + enter[1, 1] * y + enter[1, 2]
            (top, bottom), (old_top, old_bottom) = _at(lids, u), _at(old_lids, u)
            rise, drop = old_top - top, old_bottom - bottom
            if v <= top:  # The lashes move with the lid, and the skin above them stretches.
                v += rise * _ease(1 - (top - v) / (0.2 + 1.7 * abs(rise)))
            elif v >= bottom:
                v += drop * _ease(1 - (v - bottom) / (0.2 + 1.7 * abs(drop)))
            else:  # The iris moves whole, the white stretches, and the lids slide over both.
                inside = _ease(min(v - top, bottom - v) / 0.05)
                room = iris[0] - _IRIS if u < iris[0] else 1 - iris[0] - _IRIS
                u += (
                    (old_iris[0] - iris[0])
                    * min(1.0, max(0.0, min(u, 1 - u) if abs(u - iris[0]) > _IRIS else 1) / max(room, 0.05))
                    * inside
                )
                old_top, old_bottom = _at(old_lids, u)
                margin = min(0.04, (old_bottom - old_top) / 2)
                rigid = min(max(v + old_iris[1] - iris[1], old_top + margin), old_bottom - margin)
                edge = old_top + (v - top) if v - top < bottom - v else old_bottom - (bottom - v)
                v = edge + (rigid - edge) * inside
            out[0, y, x] = leave[0, 0] * u + leave[0, 1] * v + leave[0, 2]
            out[1, y, x] = leave[1, 0] * u + leave[1, 1] * v + leave[1, 2]
