"""One Kalman filter for a worn head's pose, and for how the headset sits on it (Mask-off, section 6.2).

The wearer network's pose follows the headset closely, but is off by however this headset sits on this head. That
offset, the seat, is part of the state. It is solved from the first frame on, and solved again when the headset slips.
"""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.pose import Pose
from barefaced.tracking.evidence import Evidence

_POSE, _SEAT, _WANDER = slice(0, 6), slice(6, 13), slice(13, 19)
_SEAT_MM = np.array([6.0, 2.5, 2, 3, 6, 5, 3])  # Turns and shifts along the head's axes, then zoom.
P = dict(slip=0.25, wander=1.2, wander_s=0.5, net=0.5, agile=90.0)


class PoseFilter:
    """Steps are in the axes of whichever picture the pose is in."""

    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        self._offsets = np.zeros(19)
        self._covariance = np.diag(np.r_[np.full(6, 30.0), _SEAT_MM, np.full(6, P["wander"])] ** 2)

    @property
    def seat_mm(self) -> Floats:
        return self._offsets[_SEAT].copy()

    def advance(self, motion: Evidence, elapsed_s: float) -> None:
        spread = np.linalg.inv(motion.information + np.eye(6) / (P["agile"] * elapsed_s + 0.5) ** 2)
        self.pose = self.pose.nudged(spread @ motion.pull)
        kept = np.ones(19)
        kept[_WANDER] = np.exp(-elapsed_s / P["wander_s"])
        self._offsets *= kept
        self._covariance *= np.outer(kept, kept)
        self._covariance[_POSE, _POSE] += spread
        self._covariance[_SEAT, _SEAT] += np.diag((P["slip"] * _SEAT_MM) ** 2 * elapsed_s)
        self._covariance[_WANDER, _WANDER] += np.diag(P["wander"] ** 2 * (1 - kept[_WANDER] ** 2))

    def headset_pose(self) -> Pose:
        """What the wearer network is expected to say."""
        return self.pose.nudged(self._headset_terms() @ self._offsets)

    def see_headset(self, pose: Pose, error_mm: float) -> None:
        noise = np.array([1.6, 1.3, 1, 1, 1, 0.8]) * P["net"] * max(error_mm / 3, 1) ** 2
        self._update(Evidence.of_step(self.headset_pose().step_to(pose), noise), self._headset_terms())

    def see_head(self, evidence: Evidence) -> None:
        self._update(evidence, np.eye(6, 19))

    def _headset_terms(self) -> Floats:
        terms = np.hstack([np.eye(6), np.zeros((6, 7)), np.eye(6)])
        terms[:3, 6:9], terms[3:5, 9:12], terms[5, 12] = self.pose.rotation, self.pose.rotation[:2], 1
        return terms

    def _update(self, evidence: Evidence, terms: Floats) -> None:
        shared = self._covariance @ terms.T
        gain = shared @ np.linalg.inv(np.eye(6) + evidence.information @ terms @ shared)
        change = gain @ evidence.pull
        self._covariance -= gain @ evidence.information @ shared.T
        self._covariance = (self._covariance + self._covariance.T) / 2
        self.pose = self.pose.nudged(change[_POSE])
        self._offsets[6:] += change[6:]
