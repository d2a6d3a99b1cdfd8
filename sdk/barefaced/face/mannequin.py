"""The mean head, in the form that a viewer needs to draw it and move it by curves."""

from dataclasses import dataclass

import numpy as np

from barefaced.face.arrays import Floats, Integers
from barefaced.face.head import head_prior
from barefaced.face.mesh import IRIS, LOWER_LID, LOWER_LIP, UPPER_LID, UPPER_LIP


@dataclass(frozen=True, eq=False)
class Mannequin:
    """In head space and millimetres. Triangles run anticlockwise, as seen from outside."""

    vertices: Floats
    """(vertices, 3)"""
    shapes: Floats
    """(52, vertices, 3): what each of `BLENDSHAPES` adds at 1. None of them moves the irises."""
    skin: Integers
    """(triangles, 3), as are `eyes` and `mouth`, which span the openings."""
    eyes: Integers
    mouth: Integers
    pupils: Floats
    """(2, 3): left and right, looking straight ahead."""


def mannequin() -> Mannequin:
    prior = head_prior()
    eyes, mouth = (np.isin(prior.triangles, rim).all(1) for rim in ([UPPER_LID, LOWER_LID], [UPPER_LIP, LOWER_LIP]))
    skin, pupils = prior.triangles[~eyes & ~mouth], prior.mean[IRIS[:, 0]]
    return Mannequin(prior.mean, prior.expression, skin, prior.triangles[eyes], prior.triangles[mouth], pupils)
