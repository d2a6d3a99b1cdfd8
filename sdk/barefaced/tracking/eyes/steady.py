"""Where the eye's corners are, without the noise of fitting them."""

import math
import statistics

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, invert
from barefaced.face.eye import EYE_WIDTH_MM
from barefaced.tracking.eyes.features import Pyramid, level_for
from barefaced.tracking.eyes.outline import left_from_image

_SKIN_MM = np.array([[-18, -3], [-16, 4], [-11, 10], [-3, 12], [6, 12], [14, 9], [19, 2]], float)
"""Spots that neither the gaze, nor a blink, nor the brow moves much."""
_STILL_MM = 0.06
_FIT_ERROR_MM = 1.5
_SETTLING_S = 4.0


class SteadyCorners:
    """The camera rides on the head, so the corners move only when the headset bounces or slips.

    Fitted corners lean a little with the gaze, and optical flow drifts. So these follow the fitted ones, but at once
    only by as much as the skin's flow shows that something moved.
    """

    def __init__(self, corners: Floats, flipped: bool) -> None:
        self._flipped = flipped
        self._place(corners)
        self._level = level_for(0.7 * self.px_per_mm)
        self._previous: Image | None = None
        self._count = 1
        self._leeway = np.zeros(2)
        self.slip: Floats = np.zeros(2)
        """How far the eye has really moved in the picture, as against corrections to where it was thought to be."""

    def _place(self, corners: Floats) -> None:
        self.corners, self.to_left = corners, left_from_image(corners, self._flipped)
        self.px_per_mm = math.dist(*corners.tolist()) / EYE_WIDTH_MM

    def watch(self, pyramid: Pyramid) -> None:
        image, zoom = pyramid[self._level], 2**self._level
        previous, self._previous = self._previous, image.copy()
        if previous is None:
            return
        # Flow takes brightness to be constant, and exposure is not.
        previous = cv2.convertScaleAbs(previous, alpha=cv2.mean(image)[0] / max(cv2.mean(previous)[0], 1))
        spots = (carry(invert(self.to_left), _SKIN_MM) / zoom).astype("f4")
        moved, found, _ = cv2.calcOpticalFlowPyrLK(previous, image, spots, spots.copy(), winSize=(13, 13), maxLevel=1)
        if len(moves := (moved - spots)[found[:, 0] > 0]) >= 3:
            shift = [zoom * statistics.median(axis) for axis in moves.T.tolist()]
            self._leeway = self._leeway / 2 + 1.5 * np.maximum(np.abs(shift) - _STILL_MM * self.px_per_mm, 0)

    def learn(self, fitted: Floats, dt_s: float) -> None:
        self._count += 1
        miss = fitted - self.corners
        shift = miss.mean(0)
        slipped = np.minimum(0.8 * np.abs(shift), self._leeway)
        self.slip = self.slip + np.sign(shift) * slipped
        at_once = np.sign(shift) * np.maximum(slipped, np.abs(shift) - _FIT_ERROR_MM * self.px_per_mm)
        self._place(self.corners + at_once + (miss - at_once) * max(1 / self._count, dt_s / _SETTLING_S))
