"""Fits an outline to a picture by cascaded linear regression (Xiong and De la Torre's supervised descent).

`tools/train_eye_outline.py` makes the weights.
"""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from barefaced.errors import ModelError
from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled
from barefaced.face.eye import EYE_WIDTH_MM
from barefaced.tracking.eyes.features import Pyramid, describe
from barefaced.tracking.eyes.outline import POINTS

VERSION = 1
WEIGHTS = resources.files("barefaced") / "weights" / "eye_outline.npz"
STEPS_MM = (2.6, 1.8, 1.3, 0.9, 0.6)
"""How far apart each stage samples the picture. The first two find an eye; the rest follow it."""
FOLLOWING = range(2, len(STEPS_MM))
JUDGE_STEP_MM = 1.5


@compiled
def in_pixels(offsets_mm: Floats, outlines: Floats, flipped: Floats) -> Floats:
    """(n, POINTS, 2) vectors of left-eye space, along the axes that the corners of each outline give."""
    result = np.empty(offsets_mm.shape)
    for n in range(len(outlines)):
        ax, ay = (outlines[n, 1] - outlines[n, 0]) / EYE_WIDTH_MM
        for k in range(POINTS):
            x, y = offsets_mm[n, k, 0], -offsets_mm[n, k, 1] if flipped[n] else offsets_mm[n, k, 1]
            result[n, k, 0], result[n, k, 1] = x * ax - y * ay, x * ay + y * ax
    return result


@dataclass(frozen=True, eq=False)
class Cascade:
    oblique: bool
    """Whether it is for cameras beside the nose, which see the eye in half profile. One cascade cannot learn both."""
    mean: Floats
    """(POINTS, 2): the average outline, in left-eye space."""
    stages: Floats
    """(stages, FEATURES, 2 * POINTS)"""
    judges: Floats
    """(FEATURES, 2)"""

    def place(self, corners: Floats, flipped: Floats) -> Floats:
        """The average outline between each of (n, 2, 2) pairs of corners."""
        offsets = np.repeat(self.mean[None], len(corners), axis=0)
        return np.asarray(in_pixels(offsets, np.ascontiguousarray(corners), flipped) + corners.mean(1, keepdims=True))

    def fit(self, pyramid: Pyramid, outlines: Floats, flipped: Floats, stages: range) -> Floats:
        """Move (n, POINTS, 2) outlines, in pixels, onto the eye."""
        for stage in stages:
            moves = describe(pyramid, outlines, flipped, STEPS_MM[stage]) @ self.stages[stage]
            outlines = outlines + in_pixels(moves.reshape(-1, POINTS, 2), outlines, flipped)
        return outlines

    def judge(self, pyramid: Pyramid, outlines: Floats, flipped: Floats) -> Floats:
        """(n, 2) log odds: that an outline lies upright on an eye, and that its inner corner is the one by the nose."""
        return np.asarray(describe(pyramid, outlines, flipped, JUDGE_STEP_MM) @ self.judges)


@cache
def shipped_cascades() -> tuple[Cascade, ...]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        if stored["version"] != VERSION:
            raise ModelError("The eye tracker's weights are of another version. Reinstall barefaced.")
        means, stages, judges = stored["means"], stored["stages"].astype("f4"), stored["judges"].astype("f4")
    return tuple(Cascade(bool(k), means[k], stages[k], judges[k]) for k in range(2))
