"""Carries landmarks by optical flow between runs of the landmark network, which costs ten times as much.

It gives up whenever the picture changes in a way that flow cannot explain, so the network sees every blink.
"""

import math
from functools import cache

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled
from barefaced.face.crop import carry, chain, crop_at, cut, invert, part_under, zoom_of
from barefaced.face.head import head_prior
from barefaced.face.mesh import BROW, IRIS, LANDMARKS, OUTER_LIPS, UPPER_LID
from barefaced.face.pose import LEVER_MM, Pose
from barefaced.tracking.fitting import fill_motion, misses, normal_equations, quantile, solve

_SIZE, _SIDE_MM = 112, 175.0
_EYES = np.r_[IRIS[:, 0], UPPER_LID[:, 4]]
_KEYS = np.r_[
    _EYES, BROW[:, [0, 2, 4]].ravel(), OUTER_LIPS[::2], 0, 17, 13, 14, 98, 327, 4, 168, 199, 205, 425, 172, 397
]
_LONGEST_S, _LONGEST_WORN_S, _LONGEST_STILL_S = 0.085, 0.075, 0.11
_UNLIKE = 8.0  # Levels by which a patch may change, in a picture of usual contrast.
_EYES_MM, _MISS_MM, _STILL_MM = 1.5, 0.9, 0.4
_MODES, _LOST = 24, 1e6


@cache
def _expressions() -> Floats:
    """(478, 3, modes): the main ways in which a face changes, and a look to the side and a look up."""
    shapes = head_prior().expression[:, :LANDMARKS].reshape(-1, 3 * LANDMARKS).astype(float)
    looks = np.zeros((2, LANDMARKS, 3))
    looks[0, IRIS, 0] = looks[1, IRIS, 1] = 6
    modes = np.linalg.eigh(shapes @ shapes.T)[1][:, 2 - _MODES :].T @ shapes
    return np.ascontiguousarray(0.1 * np.concatenate([modes.reshape(-1, LANDMARKS, 3), looks]).transpose(1, 2, 0), "f4")


class Relay:
    """The landmarks of one frame. Only those that are `visible` are followed."""

    def __init__(
        self, image: Image, landmarks: Floats, pose: Pose, time_s: float, visible: Floats | None = None
    ) -> None:
        self._landmarks, self._pose, self._time_s = np.ascontiguousarray(landmarks, float), pose, time_s
        self._crop = crop_at(pose.pixel_of(0, -42, 5), _SIDE_MM * pose.px_per_mm, -pose.angles[2], _SIZE)
        self._grey = self._cut(image)
        self._keys = _KEYS if visible is None else _KEYS[visible[_KEYS] > 0.7]
        self._starts = carry(self._crop, landmarks[self._keys, :2]).astype(np.float32)
        self._contrast = (cv2.meanStdDev(self._grey)[1].item() + 5) / 40
        self._eyes = len(_EYES) if visible is None else 0
        self._still = True

    def follow(self, image: Image, time_s: float) -> Floats | None:
        """The landmarks in a frame soon after; None when it is the network's turn."""
        longest_s = _LONGEST_STILL_S if self._still else _LONGEST_S if self._eyes else _LONGEST_WORN_S
        if not 0 < time_s - self._time_s < longest_s or len(self._keys) < 8:
            return None
        ends, found, unlike = cv2.calcOpticalFlowPyrLK(
            self._grey,
            self._cut(image),
            self._starts,
            self._starts.copy(),
            winSize=(8, 8),
            maxLevel=2,
            criteria=(3, 8, 0.02),
            minEigThreshold=1e-6,
        )
        unlike = np.where(found, unlike, 10 * _LOST).astype(float).ravel() / self._contrast
        moves = (ends - self._starts) @ (self._crop[:, :2] / zoom_of(self._crop) ** 2 / self._pose.px_per_mm)
        landmarks = self._landmarks.copy()
        stir_mm = _explain(moves, unlike, self._keys, self._eyes, self._pose.matrix, _expressions(), landmarks)
        self._still = stir_mm < _STILL_MM
        return landmarks if stir_mm >= 0 else None

    def _cut(self, image: Image) -> Image:
        """Made grey before it is cut, which is quicker. A `quick_cut` would add jitter."""
        part, inward = part_under(image, invert(self._crop), _SIZE)
        if not part.size:
            return np.zeros((_SIZE, _SIZE), np.uint8)
        return cut(cv2.cvtColor(part, cv2.COLOR_BGR2GRAY), chain(self._crop, invert(inward)), _SIZE)


@compiled
def _explain(
    moves: Floats, unlike: Floats, keys: Integers, eyes: int, camera: Floats, modes: Floats, landmarks: Floats
) -> float:
    """Moves the landmarks as the keys moved, of which the first are on the `eyes`.

    Returns how far the face stirred within itself, or -1 if pose and expression do not explain the moves.
    """
    own = np.hypot(moves[:, 0] - quantile(moves[:, 0].copy(), 0.5), moves[:, 1] - quantile(moves[:, 1].copy(), 0.5))
    if quantile(unlike, 0.5) > _UNLIKE or quantile(unlike, 0.8) >= _LOST:
        return -1.0
    for n in range(eyes):
        if unlike[n] > _UNLIKE or own[n] > _EYES_MM:
            return -1.0
    scale = math.sqrt(camera[0, 0] ** 2 + camera[0, 1] ** 2 + camera[0, 2] ** 2)
    terms, stiffness = np.zeros((len(keys), 2, 6 + _MODES)), np.ones(6 + _MODES)
    for n, key in enumerate(keys):
        x, y, z = landmarks[key]
        fill_motion((x - camera[0, 3]) / scale, (y - camera[1, 3]) / scale, z / scale, terms[n])
        for axis in range(2):
            for k in range(3):
                for mode in range(_MODES):
                    terms[n, axis, 6 + mode] += camera[axis, k] / scale * modes[key, k, mode]
    weights, stiffness[:6] = 1 / (1 + (unlike / 5) ** 2), 0.01
    information, pull = normal_equations(terms, moves, weights)
    step = solve(information, pull, stiffness)
    if (weights * misses(terms, moves, step) ** 2).sum() > 2 * _MISS_MM**2 * weights.sum():
        return -1.0
    _move(landmarks, step, camera, scale, modes)
    return quantile(own, 0.9)


@compiled
def _move(landmarks: Floats, step: Floats, camera: Floats, scale: float, modes: Floats) -> None:
    nod, turn, tilt, _, _, zoom = step[:6] / LEVER_MM
    for n in range(len(landmarks)):
        x, y, z = landmarks[n, 0] - camera[0, 3], landmarks[n, 1] - camera[1, 3], landmarks[n, 2]
        landmarks[n, 0] += zoom * x + tilt * y - turn * z + step[3] * scale
        landmarks[n, 1] += zoom * y - tilt * x - nod * z - step[4] * scale
        landmarks[n, 2] += zoom * z + turn * x + nod * y
        for k in range(3):
            change = 0.0
            for mode in range(_MODES):
                change += modes[n, k, mode] * step[6 + mode]
            for axis in range(3):
                landmarks[n, axis] += camera[axis, k] * change
