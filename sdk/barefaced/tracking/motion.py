"""How the headset, and the head that carries it, moved since the last frame (Mask-off, section 6.3, without markers)."""

import cv2
import numpy as np

from barefaced.face.arrays import Image
from barefaced.face.crop import cut
from barefaced.face.fields import grow
from barefaced.face.pose import Pose, motions
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.evidence import Evidence

_FRONT_MM = np.array([0.0, 0, 45])  # About where the front of any headset is.
P = dict(px=0.25, n=50)


class RigidPoints:
    """Corners on the headset and the upper head in one frame, to be found again in the next."""

    def __init__(self, cover: Cover, pose: Pose) -> None:
        self._grey, self.map_from_image = cv2.cvtColor(cover.picture, cv2.COLOR_BGR2GRAY), cover.map_from_image
        self.pose = pose = pose.moved(cover.map_from_image)
        corners = cv2.goodFeaturesToTrack(
            self._grey, P["n"], 0.004, 4, mask=(grow(cover.headset, 1) > 0.5).view(np.uint8)
        )
        self._corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        flat = (self._corners - pose.origin_px) / pose.px_per_mm
        # Points that are far from the middle of the front are on the sides or the straps, further back.
        normal, front = pose.matrix[:, 2] / pose.px_per_mm, pose.project(_FRONT_MM) - [*pose.origin_px, 0]
        front /= pose.px_per_mm
        across = flat - front[:2]
        depth = (
            front[2]
            - across @ normal[:2] / min(normal[2], -0.5)
            + np.minimum((np.hypot(across[:, 0] / 90, across[:, 1] / 60) ** 3) * 35, 110)
        )
        self._motions = motions(np.column_stack([flat, depth]))

    def follow(self, image: Image) -> Evidence:
        """The step from this frame's pose to the next frame's, in the axes of this one's maps."""
        if len(self._corners) < 6:
            return Evidence.none()
        grey = cv2.cvtColor(cut(image, self.map_from_image, MAP_SIZE), cv2.COLOR_BGR2GRAY)
        found, alive, unlike = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, self._corners, self._corners.copy(), winSize=(9, 9), maxLevel=2
        )
        moves = ((found - self._corners) / self.pose.px_per_mm).ravel()
        jacobian = self._motions.reshape(-1, 6)
        usable = (alive.ravel() * (unlike.ravel() < 20)).repeat(2)
        weights, error_mm = usable, P["px"] / self.pose.px_per_mm
        for _ in range(3):
            step = np.linalg.solve((jacobian.T * weights) @ jacobian + 1e-3 * np.eye(6), (jacobian.T * weights) @ moves)
            misses = np.linalg.norm((moves - jacobian @ step).reshape(-1, 2), axis=1)
            weights = usable / (1 + (misses / (1.5 * np.median(misses) + 0.05)) ** 2).repeat(2)
        # The depths are guesses, so the answer is less sure the further things moved.
        variance = (3 * np.median(misses)) ** 2 + (0.1 * error_mm) ** 2 + (P["px"] * np.median(abs(moves)) * 2) ** 2
        return Evidence((jacobian.T * weights) @ jacobian / variance, (jacobian.T * weights) @ moves / variance)
