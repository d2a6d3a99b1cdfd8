"""One Kalman filter for a worn head's pose, and for how the headset sits on it (Mask-off, section 6.2).

The wearer network's pose follows the headset closely, but is off by however this headset sits on this head. That
offset, the seat, is part of the state. It is solved from the first frame on, and solved again when the headset slips.
Markers are one more sight of the headset, with a seat of their own.
"""

import copy

import cv2
import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.pose import Pose
from barefaced.tracking.evidence import Evidence

_POSE, _SEAT, _WANDER, _MARKER_SEAT, _STATES = slice(0, 6), slice(6, 13), slice(13, 19), slice(19, 26), 26
# A seat is three turns and three shifts along the head's axes, and a zoom.
_SEAT_MM = np.array([6.0, 2, 1, 1.5, 6, 5, 3])
_MARKER_SEAT_MM = np.array([10.0, 8, 8, 20, 25, 25, 8])
_SEAT_S = 30.0  # How long a seat is remembered, which is also how freely it slips.
_WANDER_MM, _WANDER_S = 1.2, 0.5  # The part of the network's error that changes slowly, with pose and expression.
_JITTER_MM = np.array([1.1, 0.9, 0.7, 0.7, 0.7, 0.55])
_USUAL_ERROR_MM = 3.0
_AGILITY_MM_PER_S = 90.0
_SAME, _POSE_TERMS = np.eye(6), np.eye(6, _STATES)


class PoseFilter:
    """Steps are in the axes of whichever picture the pose is in."""

    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        self._offsets = np.zeros(_STATES)
        self._covariance = np.diag(np.r_[np.full(6, 30.0), _SEAT_MM, np.full(6, _WANDER_MM), _MARKER_SEAT_MM] ** 2)

    def advance(self, motion: Evidence, elapsed_s: float) -> None:
        spread = cv2.invert(motion.information + _SAME / (_AGILITY_MM_PER_S * elapsed_s + 0.5) ** 2)[1]
        step = spread @ motion.pull
        self.pose = self.pose.nudged(step)
        kept, added = np.ones(_STATES), np.zeros(_STATES)
        kept[_WANDER] = np.exp(-elapsed_s / _WANDER_S)
        added[_POSE] = 0.1**2 + 0.15**2 * (step @ step)  # Flow drifts, and the more so the faster it goes.
        kept[_SEAT] = np.exp(-elapsed_s / _SEAT_S)
        added[_SEAT] = _SEAT_MM**2 * (1 - kept[_SEAT] ** 2)
        added[_MARKER_SEAT] = added[_SEAT] / 4
        added[_WANDER] = _WANDER_MM**2 * (1 - kept[_WANDER] ** 2)
        self._offsets *= kept
        self._covariance = self._covariance * kept * kept[:, None]
        self._covariance.flat[:: _STATES + 1] += added
        self._covariance[_POSE, _POSE] += spread

    def headset_pose(self) -> Pose:
        """What the wearer network is expected to say."""
        return self.pose.nudged(self._terms(_SEAT) @ self._offsets)

    def see_headset(self, pose: Pose, error_mm: float) -> None:
        noise = _JITTER_MM * max(error_mm / _USUAL_ERROR_MM, 1) ** 2
        self._see(_SEAT, pose, noise)

    def see_markers(self, pose: Pose, error_mm: Floats) -> None:
        self._see(_MARKER_SEAT, pose, error_mm + 0.1)

    def after_seeing(self, evidence: Evidence, tried: Pose) -> "PoseFilter":
        """A copy that has taken in evidence about the head, weighed at any pose. So a search counts each pixel once."""
        other = copy.copy(self)
        other._offsets, other._covariance = self._offsets.copy(), self._covariance.copy()
        pull = evidence.pull + evidence.information @ self.pose.step_to(tried)
        other._update(Evidence(evidence.information, pull), _POSE_TERMS)
        return other

    def _see(self, seat: slice, pose: Pose, error_mm: Floats) -> None:
        terms = self._terms(seat)
        self._update(Evidence.of_step(self.pose.nudged(terms @ self._offsets).step_to(pose), error_mm), terms)

    def _terms(self, seat: slice) -> Floats:
        terms = _POSE_TERMS.copy()
        own = terms[:, seat]
        own[:3, :3], own[3:5, 3:6], own[5, 6] = self.pose.rotation, self.pose.rotation[:2], 1
        terms[:, _WANDER] = _SAME * (seat == _SEAT)
        return terms

    def _update(self, evidence: Evidence, terms: Floats) -> None:
        shared = self._covariance @ terms.T
        gain = shared @ cv2.invert(_SAME + evidence.information @ terms @ shared)[1]
        change = gain @ evidence.pull
        self._covariance -= gain @ evidence.information @ shared.T
        self._covariance = (self._covariance + self._covariance.T) / 2
        self.pose = self.pose.nudged(change[_POSE])
        self._offsets[6:] += change[6:]
