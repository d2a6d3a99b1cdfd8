"""Which shots are fit to paint from, and what a recording lacks."""

from collections.abc import Sequence

import cv2
import numpy as np

from barefaced.enrolment.pool import VARIETY, Shot
from barefaced.face.arrays import Floats
from barefaced.face.crop import carry, resizing
from barefaced.face.features import brow_heights_mm, lids_of, mouth_of
from barefaced.face.fields import grow, remap
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, LANDMARKS, LOWER_LID, OUTER_LIPS, OVAL, UPPER_LID
from barefaced.face.pose import Pose
from barefaced.face.raster import rasterise
from barefaced.face.views import View

_BLURRED = 0.8  # Of the recording's usual sharpness.
_NEW_COLOUR, _NEW_EDGE, _STRANGE_SHARE = 0.5, 0.025, 0.08
_STRANGE_PER_DEGREE = 0.006
_CHART = 80


def unspoilt(shots: Sequence[Shot]) -> list[Shot]:
    """Leaves out blurred shots, and those in which something, such as a hand, is over the face."""
    sharpness, strange = np.array([shot.sharpness for shot in shots]), _strange_shares(shots)
    turns = np.array([shot.description[:2] for shot in shots])
    # A turn changes the light on the skin too, and turned shots are the ones that are hardest to come by.
    strange -= _STRANGE_PER_DEGREE * np.maximum(np.linalg.norm(turns - np.median(turns, 0), axis=1) - 15, 0)
    fit = (sharpness >= _BLURRED * np.median(sharpness)) & (strange <= _STRANGE_SHARE + np.quantile(strange, 0.25))
    return [shot for shot, keep in zip(shots, fit, strict=True) if keep] or list(shots)


def _strange_shares(shots: Sequence[Shot]) -> Floats:
    """How much of each shot's skin has a colour that it has in few others, or edges where others are smooth.

    A hand is the colour of the face, but its fingers are edges.
    """
    prior = head_prior()
    chart = Pose(np.eye(3), np.array([0.5, 0.35]) * _CHART, _CHART / 180).project(prior.reading)
    triangles = prior.triangles[(prior.triangles < LANDMARKS).all(1)]
    outline, features = np.zeros((2, _CHART, _CHART), np.uint8)
    cv2.fillPoly(outline, [chart[OVAL, :2].round().astype(np.int32)], (1,))
    for part in (OUTER_LIPS, *np.hstack([UPPER_LID, LOWER_LID, BROW])):
        cv2.fillConvexPoly(features, cv2.convexHull(chart[part, :2].round().astype(np.int32)), (1,))
    skin = (grow(outline, -3) > 0) & (grow(features, 2) == 0)
    colours, edges, nearby_edges = [], [], []
    for shot in shots:
        small = cv2.resize(shot.image, (2 * _CHART,) * 2, interpolation=cv2.INTER_AREA)
        at = carry(resizing(len(small) / len(shot.image)), shot.landmarks[:, :2])
        logs = np.log(remap(small, rasterise(chart, triangles, at, skin.shape)[0]) + np.float32(15))
        colours.append(logs[skin] - np.median(logs[skin], axis=0))
        # Unsigned, and along four directions, so that a crease does not excuse a finger that crosses it.
        dx, dy = (cv2.Sobel(logs[..., 1], -1, along, 1 - along, scale=1 / 8) for along in (1, 0))
        edge = cv2.merge([abs(dx), abs(dy), 0.7 * abs(dx + dy), 0.7 * abs(dx - dy)])
        edges.append(edge[skin])
        nearby_edges.append(grow(edge, 1)[skin])
    new_edges = (np.array(edges) > 1.3 * np.quantile(nearby_edges, 0.4, axis=0) + _NEW_EDGE).any(2)
    return np.asarray((new_edges | (abs(colours - np.median(colours, 0)).max(2) > _NEW_COLOUR)).mean(1))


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
