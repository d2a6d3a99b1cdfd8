"""How the headset, and the head that carries it, moved since the last frame (Mask-off, section 6.3)."""

import cv2
import numpy as np

from barefaced.face.arrays import Image
from barefaced.face.fields import grow
from barefaced.face.pose import Pose, motions
from barefaced.face.state import Cover
from barefaced.tracking.evidence import Evidence

_FRONT_MM = np.array([0.0, 0, 45])  # About where the front of any headset is.
_HALF_FRONT_MM = np.array([90, 60])
_CORNERS, _FEWEST = 32, 6


class RigidPoints:
    """Corners on the headset in one frame, to be found again in the next."""

    def __init__(self, cover: Cover, pose: Pose) -> None:
        self._grey = cv2.cvtColor(cover.picture, cv2.COLOR_BGR2GRAY)
        self.pose = pose = pose.moved(cover.map_from_image)
        on_headset = grow((cover.headset > 0.5).view(np.uint8), 1)
        left, top, width, height = cv2.boundingRect(on_headset)
        box = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
        found = cv2.goodFeaturesToTrack(self._grey[box], _CORNERS, 0.004, 5, mask=on_headset[box])
        self._corners = np.add(np.reshape([] if found is None else found, (-1, 2)), (left, top), dtype=np.float32)

        flat, axes = (self._corners - pose.origin_px) / pose.px_per_mm, pose.matrix[:, :3] / pose.px_per_mm
        front, normal = axes @ _FRONT_MM, axes[:, 2]
        across = flat - front[:2]
        # Points far from the middle of the front are on the sides or the straps, further back.
        setback = np.minimum(35 * np.linalg.norm(across / _HALF_FRONT_MM, axis=1) ** 3, 110)
        depth = front[2] - across @ normal[:2] / min(normal[2], -0.5) + setback
        self._motions = motions(np.column_stack([flat, depth]))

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
        moves, jacobian = (ends - self._corners)[kept].ravel() / self.pose.px_per_mm, self._motions[kept].reshape(-1, 6)
        weighted = jacobian.T
        for _ in range(3):
            step = np.linalg.solve(weighted @ jacobian + 1e-3 * np.eye(6), weighted @ moves)
            misses = np.hypot(*(moves - jacobian @ step).reshape(-1, 2).T)
            usual = np.sort(misses)[len(misses) // 2]
            weighted = jacobian.T / (1 + (misses / (1.5 * usual + 0.05)) ** 2).repeat(2)
        # The depths are guesses, so the answer is less sure the further things moved.
        variance = (4 * usual) ** 2 + 0.1**2 + (0.6 * np.abs(moves).mean()) ** 2
        return Evidence(weighted @ jacobian / variance, weighted @ moves / variance)
