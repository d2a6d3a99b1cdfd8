"""The head model: a mesh in head space whose first 478 vertices are the landmarks, and whose others are the skull."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from barefaced.face.arrays import Floats, Integers
from barefaced.face.mesh import LANDMARKS, OVAL, SURFACE
from barefaced.face.pose import Pose

WEIGHTS = Path(__file__).parents[1] / "weights"


@dataclass(frozen=True, eq=False)
class HeadPrior:
    """What heads are like. tools/train_head.py makes it."""

    mean: Floats
    """(vertices, 3)"""
    identity: Floats
    """(modes, vertices, 3), for standard normal weights."""
    expression: Floats
    """(52, vertices, 3), for weights from 0 to 1, in the order of `BLENDSHAPES`."""
    triangles: Integers
    reading: Floats
    """(478, 3): the mean face as the landmark network reads it, which is not quite the skin."""
    rigidity: Floats
    """(478,): how far each landmark can be trusted to show the pose, whatever the expression."""


@cache
def head_prior() -> HeadPrior:
    with np.load(WEIGHTS / "head.npz") as stored:
        mean, identity, expression, reading = (
            stored[name].astype(np.float32) for name in ("mean", "identity", "expression", "reading")
        )
        triangles = stored["triangles"].astype(np.int32)
    travel_mm = np.linalg.norm(expression[:, :LANDMARKS], axis=2).max(0)
    rigidity = 1 / (1 + (travel_mm / 4) ** 2)
    rigidity[OVAL] *= 0.3  # The outline slides over the skin as the head turns.
    rigidity[SURFACE:] = 0
    return HeadPrior(mean, identity, expression, triangles, reading, rigidity)


def pose_of(landmarks: Floats, neutral: Floats | None = None) -> Pose:
    """The pose of a face, given how its landmarks read at rest: by default, as the mean face's do."""
    prior = head_prior()
    return Pose.from_points(prior.reading if neutral is None else neutral, landmarks, prior.rigidity)
