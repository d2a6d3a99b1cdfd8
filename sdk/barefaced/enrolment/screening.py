"""Which shots are fit to paint from, and what a recording lacks."""

from collections.abc import Sequence

import cv2
import numpy as np

from barefaced.enrolment.pool import VARIETY, Shot
from barefaced.face.arrays import Floats
from barefaced.face.features import brow_heights_mm, lids_of, mouth_of
from barefaced.face.fields import blur, remap
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, LANDMARKS, LOWER_LID, OUTER_LIPS, OVAL, UPPER_LID
from barefaced.face.pose import Pose
from barefaced.face.raster import rasterise
from barefaced.face.views import View

_BLURRED = 0.8  # Of the recording's usual sharpness.
_ODD_COLOUR, _ODD_SHARE = 0.3, 0.06
_CHART = 40


def unspoilt(shots: Sequence[Shot]) -> list[Shot]:
    """Leaves out blurred shots, and those in which something, such as a hand, is over the face."""
    sharpness = np.array([shot.sharpness for shot in shots])
    odd = _odd_shares(shots)
    fit = (sharpness >= _BLURRED * np.median(sharpness)) & (odd <= _ODD_SHARE + np.quantile(odd, 0.3))
    return [shot for shot, keep in zip(shots, fit, strict=True) if keep] or list(shots)


def _odd_shares(shots: Sequence[Shot]) -> Floats:
    """How much of each shot's skin differs from the same skin in the shots of like pose."""
    prior = head_prior()
    chart = Pose(np.eye(3), np.array([0.5, 0.35]) * _CHART, _CHART / 180).project(prior.reading)
    triangles = prior.triangles[(prior.triangles < LANDMARKS).all(1)]
    skin = np.zeros((_CHART, _CHART), np.uint8)
    cv2.fillPoly(skin, [chart[OVAL, :2].round().astype(np.int32)], 1)
    skin = cv2.erode(skin, np.ones((3, 3), np.uint8))
    for part in (OUTER_LIPS, *np.hstack([UPPER_LID, LOWER_LID, BROW])):
        cv2.fillConvexPoly(skin, cv2.convexHull(chart[part, :2].round().astype(np.int32)), 0)
    charts = []
    for shot in shots:
        small = cv2.resize(shot.image, (96, 96), interpolation=cv2.INTER_AREA)
        sources, _ = rasterise(chart, triangles, (shot.landmarks[:, :2] + 0.5) * 96 / len(shot.image) - 0.5, skin.shape)
        colours = np.log(blur(remap(small, sources).astype(np.float32), 0.5)[skin > 0] + 15)
        charts.append(colours - np.median(colours, axis=0))
    colours, turns = np.array(charts), np.array([shot.description[:2] for shot in shots])
    alike = np.argsort(np.linalg.norm(turns[:, None] - turns, axis=2), axis=1)[:, : max(len(shots) // 2, 9)]
    return np.array(
        [
            (abs(own - np.median(colours[near], 0)).max(1) > _ODD_COLOUR).mean()
            for own, near in zip(colours, alike, strict=True)
        ]
    )


def most_varied(shots: Sequence[Shot], count: int) -> list[Shot]:
    """Starting from the most usual shot, each next one is the least like any before it."""
    points = np.array([shot.description for shot in shots]) * VARIETY
    chosen = [int(np.linalg.norm(points - np.median(points, 0), axis=1).argmin())]
    gaps = np.full(len(shots), np.inf)
    while len(chosen) < min(count, len(shots)):
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        gaps[chosen] = -1
        chosen.append(int(gaps.argmax()))
    return [shots[index] for index in chosen]


def advice_for(views: Sequence[View], neutral: Floats) -> tuple[str, ...]:
    yaw, pitch, _ = np.degrees([view.pose.angles for view in views]).T
    mouth = np.array([mouth_of(view.shape) for view in views]) - mouth_of(neutral)
    shown = {
        "turn left": yaw.max() > 15,
        "turn right": yaw.min() < -15,
        "look up": pitch.max() > 8,
        "look down": pitch.min() < -8,
        "blink": min(lids_of(view.shape, neutral).mean() for view in views) < 0.35,
        "raise your brows": max((brow_heights_mm(view.shape) - brow_heights_mm(neutral)).mean() for view in views)
        > 2.5,
        "smile": mouth[:, 0].max() > 6,
        "open your mouth": mouth[:, 1].max() > 10,
    }
    return tuple(action for action, done in shown.items() if not done)
