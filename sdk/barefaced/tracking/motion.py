"""How the headset, and the head that carries it, moved since the last frame (Mask-off, section 6.3)."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.fields import grow
from barefaced.face.pose import Pose
from barefaced.face.state import Cover
from barefaced.tracking.evidence import Evidence
from barefaced.tracking.fitting import fill_motion, misses, normal_equations, quantile, solve

_FRONT_MM, _HALF_WIDTH_MM, _HALF_HEIGHT_MM = 45, 90, 60  # About where the front of any headset is.
_CORNERS, _FEWEST = 32, 6


class RigidPoints:
    """Corners on the headset in one frame, to be found again in the next."""

    def __init__(self, cover: Cover, pose: Pose) -> None:
        self._grey = cv2.cvtColor(cover.picture, cv2.COLOR_BGR2GRAY)
        self.pose = pose.moved(cover.map_from_image)
        on_headset = grow((cover.headset > 0.5).view(np.uint8), 1)
        left, top, width, height = cv2.boundingRect(on_headset)
        box = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
        found = cv2.goodFeaturesToTrack(self._grey[box], _CORNERS, 0.004, 5, mask=on_headset[box])
        self._corners = np.add(np.reshape([] if found is None else found, (-1, 2)), (left, top), dtype=np.float32)

    def follow(self, picture: Image) -> Evidence:
        """The step to the next frame's pose. `picture` is that frame, cut out as this one's maps were."""
        if len(self._corners) < _FEWEST:
            return Evidence.none()
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        ends, found, unlike = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, self._corners, self._corners.copy(), winSize=(8, 8), maxLevel=2, criteria=(3, 10, 0.01)
        )
        kept = (found.ravel() > 0) & (unlike.ravel() < 20)
        if kept.sum() < _FEWEST:
            return Evidence.none()
        pose, starts = self.pose, self._corners[kept].astype(float)
        flat, moves = (starts - pose.origin_px) / pose.px_per_mm, (ends[kept] - starts) / pose.px_per_mm
        return Evidence(*_fit(flat, moves, pose.matrix[:, 2] / pose.px_per_mm))


def warm_up_motion() -> None:
    _fit(np.eye(2), np.zeros((2, 2)), np.ones(3))


@compiled
def _fit(flat: Floats, moves: Floats, forward: Floats) -> tuple[Floats, Floats]:
    """Places and moves are in millimetres along the picture's axes, and so is the way that the head faces."""
    terms, travel = np.zeros((len(flat), 2, 6)), 0.0
    for n in range(len(flat)):
        x, y = flat[n, 0] - _FRONT_MM * forward[0], flat[n, 1] - _FRONT_MM * forward[1]
        # Points far from the middle of the front are on the sides or the straps, further back.
        setback = min(35 * np.hypot(x / _HALF_WIDTH_MM, y / _HALF_HEIGHT_MM) ** 3, 110)
        depth = _FRONT_MM * forward[2] - (x * forward[0] + y * forward[1]) / min(forward[2], -0.5) + setback
        fill_motion(flat[n, 0], flat[n, 1], depth, terms[n])
        travel += (abs(moves[n, 0]) + abs(moves[n, 1])) / (2 * len(flat))
    weights, usual = np.ones(len(flat)), 0.0
    for _ in range(3):
        information, pull = normal_equations(terms, moves, weights)
        lengths = misses(terms, moves, solve(information, pull, np.full(6, 1e-3)))
        usual = quantile(lengths, 0.5)
        weights = 1 / (1 + (lengths / (1.5 * usual + 0.05)) ** 2)
    # The depths are guesses, so the answer is less sure the further things moved.
    return normal_equations(terms, moves, weights / ((4 * usual) ** 2 + 0.1**2 + (0.6 * travel) ** 2))
