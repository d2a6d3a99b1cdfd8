"""Carries landmarks by optical flow between runs of the landmark network, which costs eight times as much.

It gives up whenever the picture changes in a way that flow cannot explain, so the network sees every blink.
"""

import math
from functools import cache

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, crop_at, cut, zoom_of
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, IRIS, LANDMARKS, OUTER_LIPS, UPPER_LID
from barefaced.face.pose import LEVER_MM, Pose

_SIZE, _SIDE_MM = 112, 175.0
_EYES = np.r_[IRIS[:, 0], UPPER_LID[:, 4]]
_KEYS = np.r_[
    _EYES, BROW[:, [0, 2, 4]].ravel(), OUTER_LIPS[::2], 0, 17, 13, 14, 98, 327, 4, 168, 199, 205, 425, 172, 397
]
_LONGEST_S, _LONGEST_STILL_S = 0.075, 0.11
_UNLIKE = 8.0  # Levels by which a patch may change, in a picture of usual contrast.
_EYES_MM, _MISS_MM, _STILL_MM = 1.5, 0.9, 0.4
_TURNS = np.concatenate([np.cross(np.eye(3)[:, None], np.eye(3)), np.eye(3)[None], np.zeros((2, 3, 3))]) / LEVER_MM
_SHIFTS = np.eye(6, 3, -4)[:, None]


@cache
def _expressions() -> Floats:
    """(modes, 478, 3): the main ways in which a face changes, and a look to the side and a look up."""
    shapes = head_prior().expression[:, :LANDMARKS].astype(float)
    looks = np.zeros((2, LANDMARKS, 3))
    looks[0, IRIS, 0] = looks[1, IRIS, 1] = 6
    _, spread, modes = np.linalg.svd(shapes.reshape(len(shapes), -1), full_matrices=False)
    return np.concatenate([(spread[:22, None] * modes[:22]).reshape(22, LANDMARKS, 3), looks])


class Relay:
    """The landmarks of one frame. Only those that are `visible` are followed."""

    def __init__(
        self, image: Image, landmarks: Floats, pose: Pose, time_s: float, visible: Floats | None = None
    ) -> None:
        self._landmarks, self._pose, self._time_s = landmarks, pose, time_s
        self._crop = crop_at(pose.project(np.array([0, -42, 5]))[:2], _SIDE_MM * pose.px_per_mm, -pose.angles[2], _SIZE)
        self._grey = self._cut(image)
        self._keys = _KEYS if visible is None else _KEYS[visible[_KEYS] > 0.7]
        self._eyes = slice(len(_EYES) if visible is None else 0)
        self._still = True

    def follow(self, image: Image, time_s: float) -> Floats | None:
        """The landmarks in a frame soon after; None when it is the network's turn."""
        if not 0 < time_s - self._time_s < (_LONGEST_STILL_S if self._still else _LONGEST_S) or len(self._keys) < 8:
            return None
        pose, starts = self._pose, carry(self._crop, self._landmarks[self._keys, :2]).astype(np.float32)
        ends, found, unlike = cv2.calcOpticalFlowPyrLK(
            self._grey,
            self._cut(image),
            starts,
            starts.copy(),
            winSize=(8, 8),
            maxLevel=2,
            criteria=(3, 8, 0.02),
            minEigThreshold=1e-6,
        )
        unlike = np.where(found, unlike, 255).ravel() * 40 / (self._grey[::4, ::4].std() + 5)
        if found.mean() < 0.8 or np.median(unlike) > _UNLIKE or (unlike[self._eyes] > _UNLIKE).any():
            return None
        moves = (ends - starts) @ self._crop[:, :2] / zoom_of(self._crop) ** 2 / pose.px_per_mm
        own = np.linalg.norm(moves - np.median(moves, 0), axis=1)
        if (own[self._eyes] > _EYES_MM).any():
            return None

        centred, turn = (self._landmarks - [*pose.origin_px, 0]) / pose.px_per_mm, pose.matrix[:, :3] / pose.px_per_mm
        basis = np.concatenate([_rigid(centred[self._keys]), _expressions()[:, self._keys] @ turn.T * 0.1])[..., :2]
        basis, weights = basis.reshape(len(basis), -1), (found.ravel() / (1 + (unlike / 5) ** 2)).repeat(2)
        prior = np.diag(np.r_[np.full(6, 0.01), np.full(len(basis) - 6, 1.0)])
        step = np.linalg.solve((basis * weights) @ basis.T + prior, (basis * weights) @ moves.ravel())
        if math.sqrt(np.average((step @ basis - moves.ravel()) ** 2, weights=weights)) > _MISS_MM:
            return None
        self._still = float(np.quantile(own, 0.9)) < _STILL_MM and time_s - self._time_s < _LONGEST_STILL_S
        change = np.tensordot(step[:6], _rigid(centred), 1) + np.tensordot(0.1 * step[6:], _expressions(), 1) @ turn.T
        return np.asarray(self._landmarks + change * pose.px_per_mm)

    def _cut(self, image: Image) -> Image:
        return cv2.cvtColor(cut(image, self._crop, _SIZE), cv2.COLOR_BGR2GRAY)


def _rigid(points_mm: Floats) -> Floats:
    """(6, n, 3): three turns, a zoom and two shifts."""
    return np.asarray(points_mm @ _TURNS + _SHIFTS)
