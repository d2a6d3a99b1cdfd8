"""Moves one eye's lids and iris to where another's are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled
from barefaced.face.crop import carry, invert
from barefaced.face.mesh import EYE_CORNERS, IRIS, LOWER_LID, UPPER_LID

_STEPS = 32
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
        first, second = landmarks[EYE_CORNERS[side], :2]
        along = second - first
        # A turn narrows an eye but does not lower it, so y is in the width that an eye has from the front.
        down = np.array([-along[1], along[0]]) * (27 * px_per_mm / max(np.linalg.norm(along), 1e-3))
        eye_from_image = invert(np.column_stack([along, down, first]))
        steps = np.linspace(0, 1, _STEPS)
        curves = [
            landmarks[lid[side], :2] @ eye_from_image[:, :2].T + eye_from_image[:, 2] for lid in (UPPER_LID, LOWER_LID)
        ]
        upper, lower = (np.interp(steps, np.maximum.accumulate(curve[:, 0]), curve[:, 1]) for curve in curves)
        return cls(
            eye_from_image,
            np.array([np.minimum(upper, lower), lower]),
            carry(eye_from_image, landmarks[IRIS[side, 0], :2]),
        )


def eye_sources(source: EyeOutline, target: EyeOutline, shape: tuple[int, int]) -> Floats:
    """(height, width, 2): the source picture's pixel for each of the target's."""
    sources = np.empty((*shape, 2), np.float32)
    _map(
        target.eye_from_image,
        invert(source.eye_from_image),
        target.lids,
        source.lids,
        target.iris,
        source.iris,
        sources,
    )
    return sources


@compiled
def _at(curve: Floats, u: float) -> float:
    place = min(max(u, 0.0), 0.999) * (_STEPS - 1)
    index = int(place)
    return float(curve[index] + (place - index) * (curve[index + 1] - curve[index]))


@compiled
def _ease(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)


@compiled
def _map(
    enter: Floats, leave: Floats, lids: Floats, old_lids: Floats, iris: Floats, old_iris: Floats, out: Floats
) -> None:
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            u = enter[0, 0] * x + enter[0, 1] * y + enter[0, 2]
            v = enter[1, 0] * x + enter[1, 1] * y + enter[1, 2]
            top, bottom = _at(lids[0], u), _at(lids[1], u)
            rise, drop = _at(old_lids[0], u) - top, _at(old_lids[1], u) - bottom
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
                old_top, old_bottom = _at(old_lids[0], u), _at(old_lids[1], u)
                margin = min(0.04, (old_bottom - old_top) / 2)
                rigid = min(max(v + old_iris[1] - iris[1], old_top + margin), old_bottom - margin)
                edge = old_top + (v - top) if v - top < bottom - v else old_bottom - (bottom - v)
                v = edge + (rigid - edge) * inside
            out[y, x, 0] = leave[0, 0] * u + leave[0, 1] * v + leave[0, 2]
            out[y, x, 1] = leave[1, 0] * u + leave[1, 1] * v + leave[1, 2]
