"""Follows one eye through the pictures of one camera."""

import cv2
import numpy as np

from barefaced.face.arrays import Image
from barefaced.face.eye import EyeReading, Health, Mount, Side
from barefaced.tracking.eyes.bearings import Bearings
from barefaced.tracking.eyes.cascade import shipped_cascades
from barefaced.tracking.eyes.features import Pyramid, pyramid_of
from barefaced.tracking.eyes.follower import Follower
from barefaced.tracking.eyes.health import HealthCheck
from barefaced.tracking.eyes.pupil import find_pupil
from barefaced.tracking.eyes.search import Candidate

_REVIEW_EVERY_S = 0.15
_SEARCH_EVERY_S = 0.25
_LOST_AFTER_S = 0.4
_SURE = 3.5
"""The presence below which a second look covers the whole picture."""


class EyeTracker:
    """Synchronous and causal. It needs no profile and no calibration, and finds the mount unless it is given one."""

    def __init__(self, side: Side | str, mount: Mount | None = None) -> None:
        self.side = Side(side)
        self._given = mount
        self._check = HealthCheck()
        self._bearings = Bearings(self.side, mount)
        self._follower: Follower | None = None
        self._time_s: float | None = None
        self._looked_s = -np.inf
        self._unseen_s = 0.0
        self._failures = 0

    @property
    def mount(self) -> Mount | None:
        """The mount to remember: the one that was set, or the one found once the tracker is sure of it."""
        if self._follower and self._bearings.settled and (self._given is None or self._given.found):
            return Mount.from_corners(self._follower.corners, self._follower.flipped, self.side)
        return self._given

    @property
    def contrary(self) -> float:
        """The log odds that the picture is of the other hand than expected: mirrored, or of the other eye."""
        return self._bearings.contrary

    def track(self, image: Image, time_s: float) -> EyeReading:
        """`image` is uint8, and grey or BGR."""
        if image.dtype != np.uint8 or image.ndim not in (2, 3) or not image.size:
            raise ValueError(f"An eye picture must be uint8 and grey or BGR, not {image.dtype} of shape {image.shape}.")
        if image.ndim == 3:
            image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.shape[2] > 1 else image[..., 0]
        dt_s = 1 / 30 if self._time_s is None else min(max(time_s - self._time_s, 0), 0.1)
        self._time_s = time_s
        if (health := self._check(image, time_s)) is not Health.OK:
            return EyeReading(self.side, time_s, image, health)
        pyramid = pyramid_of(image)
        self._orient(pyramid, time_s)
        if self._follower:
            reading = self._follower.read(pyramid, time_s, dt_s, self.mount)
            self._unseen_s = self._unseen_s + dt_s if self._follower.presence < 0 else 0
            if self._unseen_s < _LOST_AFTER_S:
                return reading
        return EyeReading(self.side, time_s, image, Health.NO_EYE)

    def _orient(self, pyramid: Pyramid, time_s: float) -> None:
        """Search while no eye is in hold, and look again at one that is until its bearings are settled."""
        if self._follower and self._follower.size != pyramid[0].shape:
            self._follower, self._looked_s = None, -np.inf
        follower, waited_s = self._follower, abs(time_s - self._looked_s)
        if follower is None or self._unseen_s > _LOST_AFTER_S / 2:
            # A search is dear, so it is retried at once only a few times: the first picture may be a blink.
            hurried = follower is None and self._failures < 10
            if waited_s < (0.03 if hurried else _SEARCH_EVERY_S * (1 if self._failures < 25 else 3)):
                return
            bearings = Bearings(self.side, self.mount)
            found = bearings.find(pyramid)
            self._failures = 0 if found else self._failures + 1
            if found and (follower is None or follower.yields_to(found)):
                self._bearings = bearings
        elif not self._bearings.settled and waited_s >= _REVIEW_EVERY_S and follower.open:
            if follower.presence < _SURE:
                found = self._bearings.find(pyramid)
            else:
                found = self._bearings.review(pyramid, follower.corners, follower.flipped, follower.iris)
        else:
            return
        self._looked_s = time_s
        if found and (follower is None or follower.yields_to(found)):
            self._follower, self._unseen_s = Follower(self.side, found, pyramid[0].shape), 0


def warm_up_eyes() -> None:
    """Load or compile the tracker's loops, which takes seconds after an install, so that no frame has to wait."""
    picture = np.full((64, 64), 128, "u1")
    picture[10:14] = 0  # a brow
    pyramid, corners = pyramid_of(picture), np.array([[16.0, 32], [48, 32]])
    Bearings(Side.LEFT, Mount()).find(pyramid)
    find_pupil(pyramid, corners[0], 1.0)
    follower = Follower(Side.LEFT, Candidate(shipped_cascades()[0], corners, False, 0, 0), picture.shape)
    for time_s in (0.0, 0.1):
        follower.read(pyramid, time_s, 0.1, None)
