"""Matches the references to today's light, and measures the headset's shadow."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import average, blur, channel_mean, grow, halved, middle_of, ramp
from barefaced.face.mesh import OUTER_LIPS, OVAL
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE

BLACK = 8.0
"""Added to levels before they are compared, so that noise in the dark does not pass for a change of light."""
_HALF = (MAP_SIZE // 2,) * 2
_ACROSS = np.clip((np.arange(_HALF[0], dtype=np.float32) - _HALF[0] / 2) / 12, -1.3, 1.3)
_LOGS = np.log(np.arange(256, dtype=np.float32) + BLACK)
_SHADOW_PX = 13  # How far from the headset, on the maps, its shadow may fall.
_LAMP_S, _SEAM_S, _SLOW_EVERY_S = 0.4, 0.15, 0.09
_FLAT_LIGHT = 0.06  # The pull of the slope towards none.


@dataclass(frozen=True, eq=False)
class Light:
    gain: Floats
    """A small map of what the references' three channels are multiplied by."""
    lift: Floats
    """A small map of what the camera's pixels are multiplied by, to undo the shadow."""


class LightMatcher:
    def __init__(self) -> None:
        self._lamp = np.zeros((2, 3), np.float32)
        self._seam = np.zeros((*_HALF, 3), np.float32)
        self._time_s = -np.inf

    def match(self, references: Image, cover: Cover, landmarks: Floats, time_s: float) -> Light:
        """The references are BGRA and, like the landmarks, lie over the cover's maps."""
        elapsed_s = abs(time_s - self._time_s)
        guess, hidden = cv2.cvtColor(references, cv2.COLOR_BGRA2BGR), cover.headset > 0.1
        ratio = cv2.LUT(cover.picture, _LOGS) - cv2.LUT(guess, _LOGS)
        face, lips = _filled(landmarks[OVAL]), grow(_filled(landmarks[OUTER_LIPS]), 1)
        # Pixels that are the person in both pictures, and bright enough to say something about the light.
        shared = (
            ramp(cover.person, 0.5, 0.9)
            * ramp(references[..., 3], 128, 240)
            * ramp(guess[..., 1], 0, 90)
            * (cover.in_the_way < 0.1)
        )
        near = ramp(cv2.distanceTransform((~hidden).view(np.uint8), cv2.DIST_L2, 3), _SHADOW_PX, _SHADOW_PX - 4)
        shade = blur(cv2.log(np.maximum(cover.light, 0.25)), 0.6) * near

        small = halved(ratio)
        if slow_s := elapsed_s * (elapsed_s > _SLOW_EVERY_S):
            self._time_s, cheeks = time_s, shared * grow(face, -1) * (1 - lips) * (1.03 - near)
            self._fit_lamp(small - halved(shade)[..., None], halved(cheeks), slow_s)
        lamp = self._lamp[0] + _ACROSS[:, None] * self._lamp[1]

        # The network's shadow is corrected by the references: broadly, and then finely across the shadow's edge.
        excess = channel_mean(ratio) - lamp.mean(1).repeat(2) - shade
        unlike = blur(abs(excess - blur(excess, 1)) * shared, 1.5)  # Where they show different things, such as a hand.
        trust = shared * grow(face, 1) * (1 - 0.8 * lips) * ramp(unlike, 0.2, 0.1) * ramp(abs(excess), 0.8, 0.4)
        broad = average(excess, trust, 1.5, 0.1)
        sums = cv2.GaussianBlur(cv2.merge([(excess - broad) * trust, trust]), (11, 3), 2.5, sigmaY=0.45)
        shade = np.clip(shade + (broad + sums[..., 0] / (sums[..., 1] + 0.15)) * near, -1.3, 0)
        shade *= ramp(cover.person + cover.headset, 0.2, 0.8) * ramp(cover.held, 0.7, 0.3)

        if slow_s:
            rest = small - lamp - halved(shade)[..., None]
            weights = halved(shared * (1 - lips)) * ramp(abs(channel_mean(rest)), 0.6, 0.2)
            self._seam += (average(rest, weights, 3.5, 0.1) - self._seam) * np.float32(1 - np.exp(-elapsed_s / _SEAM_S))
        return Light(cv2.exp(self._seam + lamp), cv2.exp(-shade))

    def _fit_lamp(self, ratio: Floats, weights: Floats, elapsed_s: float) -> None:
        """The log gain of each channel, as a level and a slope from cheek to cheek."""
        rows, columns = np.nonzero(weights)
        if len(rows) < 8:
            return
        values, terms = ratio[rows, columns], np.stack([np.ones(len(rows)), _ACROSS[columns]])
        lamp = np.vstack([middle_of(values), np.zeros(3)])
        for _ in range(2):
            robust = weights[rows, columns] / (1 + (abs(values - terms.T @ lamp).sum(1) / 0.3) ** 2)
            weighted = terms * (robust / robust.sum())
            lamp = np.linalg.solve(weighted @ terms.T + np.diag([0, _FLAT_LIGHT]), weighted @ values)
        self._lamp += (lamp - self._lamp) * (1 - np.exp(-elapsed_s / _LAMP_S))


def _filled(outline: Floats) -> Floats:
    corners = (outline[:, :2] * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros((MAP_SIZE, MAP_SIZE), np.float32), [corners], (1,), shift=4)
