"""Finds the enrolment's room in today's picture, if it is the same room."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import chain, resizing

_SIDE = 400


class RememberedRoom:
    """What can be worked out beforehand is, since the first frame has enough to do."""

    def __init__(self, room: Image) -> None:
        """`room` is BGRA, where A is what is known."""
        self._room, (small, self._zoom) = room, _shrunk(room)
        self._grey, self._known = cv2.cvtColor(small, cv2.COLOR_BGRA2GRAY), small[..., 3] > 0
        self._finder = cv2.ORB.create(400, nlevels=3, fastThreshold=10, edgeThreshold=15)
        not_the_person = (self._known | ~self._known.any(0)).view(np.uint8)
        self._corners, self._codes = self._finder.detectAndCompute(self._grey, not_the_person)

    def over(self, image: Image) -> Image | None:
        """The room, moved to lie over this picture; None if that is of another."""
        small, zoom = _shrunk(image)
        if (move := self._move_to(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))) is None:
            return None
        return cv2.warpAffine(
            self._room, chain(resizing(1 / zoom), chain(move, resizing(self._zoom))), image.shape[1::-1]
        )

    def _move_to(self, grey: Image) -> Floats | None:
        comparable = grey.shape == self._grey.shape and self._known.any()
        if comparable and (cv2.absdiff(grey, self._grey)[self._known] < 6).mean() > 0.75:
            return np.eye(2, 3)
        corners, codes = self._finder.detectAndCompute(grey, None)
        if min(len(self._corners), len(corners)) < 12:
            return None
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(self._codes, codes)
        ends = np.array([(self._corners[pair.queryIdx].pt, corners[pair.trainIdx].pt) for pair in pairs])
        move, agree = cv2.estimateAffinePartial2D(ends[:, 0].copy(), ends[:, 1].copy(), ransacReprojThreshold=1.5)
        return None if move is None or agree.sum() < 20 else move


def _shrunk(image: Image) -> tuple[Image, float]:
    zoom = _SIDE / max(image.shape[:2])
    return cv2.resize(image, None, fx=zoom, fy=zoom), zoom
