"""Finds an eye of any size, anywhere in a picture and any way up."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import EYE_WIDTH_MM
from barefaced.tracking.eyes import outline as eye
from barefaced.tracking.eyes.cascade import FOLLOWING, Cascade, shipped_cascades
from barefaced.tracking.eyes.features import Pyramid
from barefaced.tracking.eyes.pupil import find_pupil

_WIDTHS = (0.3, 0.48, 0.75)
"""Of an eye, as fractions of the picture's."""
_FINALISTS = 6


@dataclass(frozen=True, eq=False)
class Candidate:
    """One way in which an eye may lie in a picture."""

    cascade: Cascade
    corners: Floats
    flipped: bool
    """Whether it looks like a right eye."""
    presence: float
    """The log odds that it is an eye."""
    merit: float
    """The same, less the odds that its corners are the wrong way round."""


def search(pyramid: Pyramid, turns_deg: Sequence[float], flips: Sequence[bool]) -> list[Candidate]:
    """Look everywhere, with these turns of the face. With all turns it costs as much as 40 frames of tracking."""
    widths = [share * max(pyramid[0].shape) for share in _WIDTHS]
    return search_around(pyramid, _seeds(pyramid), widths, turns_deg, flips)


def search_around(
    pyramid: Pyramid, seeds: list[Floats], widths: list[float], turns_deg: Sequence[float], flips: Sequence[bool]
) -> list[Candidate]:
    """Start from eyes of these widths whose irises lie on the seeds."""
    starts = list(itertools.product(seeds, widths, np.radians(turns_deg), flips))
    flipped = np.array([flip for *_, flip in starts])
    halves = np.array([np.array([np.cos(t), np.sin(t)]) * w / (-2 if flip else 2) for _, w, t, flip in starts])
    found = []
    for cascade in shipped_cascades():
        outlines = cascade.place(np.stack([-halves, halves], axis=1), flipped)
        outlines += (np.array([seed for seed, *_ in starts]) - outlines[:, eye.IRIS])[:, None]
        outlines = cascade.fit(pyramid, outlines, flipped, range(FOLLOWING.start))
        # Each hand keeps its own finalists: telling the two apart takes a finished fit.
        order = np.argsort(-cascade.judge(pyramid, outlines, flipped)[:, 0])
        best = np.concatenate([order[flipped[order] == flip][: _FINALISTS // 2] for flip in flips])
        found += _finish(cascade, pyramid, outlines[best], flipped[best])
    return found


def presence_of(verdict: float, pupil_quality: float) -> float:
    return verdict + 4 * pupil_quality


def _finish(cascade: Cascade, pyramid: Pyramid, outlines: Floats, flipped: Floats) -> list[Candidate]:
    outlines = cascade.fit(pyramid, cascade.place(outlines[:, eye.CORNERS], flipped), flipped, range(1, FOLLOWING.stop))
    found = []
    verdicts = cascade.judge(pyramid, outlines, flipped)
    for outline, flip, (verdict, hand) in zip(outlines, flipped, verdicts, strict=True):
        width = float(np.linalg.norm(outline[1] - outline[0]))
        if 0.15 < width / max(pyramid[0].shape) < 1.3:
            pupil = find_pupil(pyramid, outline[eye.IRIS], width / EYE_WIDTH_MM)
            presence = presence_of(float(verdict), pupil.quality if pupil else 0)
            merit = presence + min(float(hand), 2) / 2
            found.append(Candidate(cascade, outline[eye.CORNERS], bool(flip), presence, merit))
    return found


def _seeds(pyramid: Pyramid) -> list[Floats]:
    """The spot that is most like a pupil, and the middle of the picture."""
    level = next((k for k, image in enumerate(pyramid) if max(image.shape) < 130), len(pyramid) - 1)
    light = np.log(cv2.morphologyEx(pyramid[level], cv2.MORPH_OPEN, np.ones((3, 3), "u1")) + np.float32(10))
    light = cv2.GaussianBlur(light, (0, 0), 1)
    # Brighter in every direction, which lashes, brows and the edge of the face are not.
    depths = []
    for reach in (max(light.shape) // 18 + 1, max(light.shape) // 9 + 1):
        padded = np.pad(light, reach, mode="edge")
        offsets = np.rint(reach + reach * np.exp(0.25j * np.pi * np.arange(8))[:, None].view("f8")).astype(int)
        ring = [padded[y : y + light.shape[0], x : x + light.shape[1]] for x, y in offsets]
        depths.append(np.sort(ring, axis=0)[:3].mean(0) - light)
    spot = np.array(cv2.minMaxLoc(np.max(depths, axis=0))[3], float) * 2**level
    middle = np.array(pyramid[0].shape[::-1]) / 2
    return [spot] if np.linalg.norm(spot - middle) < middle[0] / 5 else [spot, middle]
