"""Matches the references to today's light, and measures the headset's shadow."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import average, blur, grow, lattice, ramp
from barefaced.face.mesh import OUTER_LIPS, OVAL
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE

BLACK = 8.0
"""Added to levels before they are compared, so that noise in the dark does not pass for a change of light."""
_ACROSS = (lattice(MAP_SIZE)[..., 0] - MAP_SIZE / 2) / 24
_MEAN = np.full((1, 3), 1 / 3)
P = dict(mem=0.25, s1=1.2, d1=0.1, s2=5, d2=0.1, reach=13, lo=0.08, slope=0.03)


@dataclass(frozen=True, eq=False)
class Light:
    gain: Floats
    """(MAP_SIZE, MAP_SIZE, 3): what the references are multiplied by."""
    lift: Floats
    """(MAP_SIZE, MAP_SIZE): what the camera's pixels are multiplied by, to undo the shadow."""


class LightMatcher:
    def __init__(self) -> None:
        self._lamp = np.zeros((2, 3), np.float32)
        self._time_s = -np.inf

    def match(self, references: Image, cover: Cover, landmarks: Floats, time_s: float) -> Light:
        """The references are BGRA and, like the landmarks, lie over the cover's maps."""
        live, guess, hidden = cover.picture.astype(np.float32), references.astype(np.float32), ramp(cover.headset, 0.05, 0.3)
        face, lips = _filled(landmarks[OVAL]), grow(_filled(landmarks[OUTER_LIPS]), 1)
        person = ramp(cover.person, 0.5, 0.9) * ramp(guess[..., 3], 128, 240) * (1 - hidden)
        skin = person * grow(face, -1) * (1 - lips)
        ratio = cv2.log(live + BLACK) - cv2.log(cv2.cvtColor(guess, cv2.COLOR_BGRA2BGR) + BLACK)
        distance = cv2.distanceTransform((hidden < 0.5).view(np.uint8), cv2.DIST_L2, 3)
        near = ramp(distance, P["reach"], P["reach"] - 4)
        shade = np.log(np.maximum(cover.light, 0.25)) * near

        brightness = ramp(guess[..., 1], 0, 90)
        lamp = self._fit_lamp(ratio - shade[..., None], skin * brightness * (1.03 - near), time_s)
        excess = cv2.transform(ratio - lamp, _MEAN) - shade
        trust = (
            person
            * grow(face, 2)
            * (1 - 0.8 * lips)
            * brightness
            * ramp(abs(excess - np.minimum(blur(excess, 2), 0)), 0.9, 0.3)
        )
        shade += average(excess, trust, P["s1"], P["d1"]) * near
        lift = np.exp(np.clip(-shade, 0, 1.3))
        rest = ratio - lamp + np.log(lift)[..., None]
        seam = average(
            rest, person * brightness * (1 - lips) * ramp(abs(cv2.transform(rest, _MEAN)), 0.6, 0.2), P["s2"], P["d2"]
        )
        return Light(cv2.exp(lamp + seam), 1 + (lift - 1) * ramp(cover.person + cover.headset, 0.2, 0.8))

    def _fit_lamp(self, ratio: Floats, weights: Floats, time_s: float) -> Floats:
        """The log gain of each channel, as a level and a slope from cheek to cheek."""
        where = weights > 0
        if where.sum() > 30:
            values, weights, terms = ratio[where], weights[where], np.stack([np.ones(where.sum()), _ACROSS[where]])
            lamp = np.vstack([np.median(values, 0), np.zeros(3)])
            for _ in range(2):
                robust = weights / (1 + (abs(values - terms.T @ lamp).mean(1) / 0.1) ** 2)
                robust /= robust.sum()
                lamp = np.linalg.solve((terms * robust) @ terms.T + np.diag([0, P["slope"]]), (terms * robust) @ values)
            kept = np.exp(-abs(time_s - self._time_s) / P["mem"])
            self._lamp, self._time_s = (kept * self._lamp + (1 - kept) * lamp).astype(np.float32), time_s
        row = self._lamp[0] + np.clip(_ACROSS[0, :, None], -1.3, 1.3) * self._lamp[1]
        return np.broadcast_to(row, ratio.shape)


def _filled(outline: Floats) -> Floats:
    corners = (outline[:, :2] * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros((MAP_SIZE, MAP_SIZE), np.float32), [corners], (1,), shift=4)
