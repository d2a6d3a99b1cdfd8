"""Reads an eye whose place in the picture is known."""

import math

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry
from barefaced.face.eye import EYE_WIDTH_MM, EyeReading, Mount, Side
from barefaced.tracking.eyes import outline as eye
from barefaced.tracking.eyes.cascade import FOLLOWING
from barefaced.tracking.eyes.features import Pyramid
from barefaced.tracking.eyes.meaning import Gaze, Lid
from barefaced.tracking.eyes.pupil import find_pupil
from barefaced.tracking.eyes.rest import Rest, SteadyCorners
from barefaced.tracking.eyes.search import Candidate, presence_of


class Follower:
    """Every fit starts from the average outline between the steady corners, so no error is handed on."""

    def __init__(self, side: Side, found: Candidate, size: tuple[int, ...]) -> None:
        self._side, self._cascade = side, found.cascade
        self.flipped, self.size, self.presence = found.flipped, size, found.presence
        self.iris: Floats = found.corners.mean(0)
        self._steady = SteadyCorners(found.corners)
        self._lid = Lid()
        self._gaze = Gaze(side, found.cascade.mean[eye.IRIS], found.cascade.oblique)
        self._brow = Rest(drift_per_s=0.08)
        self._iris_mm = Rest(drift_per_s=0.3)
        self._frontal: float | None = None

    @property
    def corners(self) -> Floats:
        return self._steady.corners

    @property
    def _px_per_mm(self) -> float:
        return math.hypot(*(self.corners[1] - self.corners[0])) / EYE_WIDTH_MM

    def agrees_with(self, found: Candidate) -> bool:
        near = np.abs(found.corners - self.corners).max() < 5 * self._px_per_mm
        return bool(near) and found.cascade is self._cascade and found.flipped == self.flipped

    def read(self, pyramid: Pyramid, time_s: float, dt_s: float, mount: Mount | None) -> EyeReading:
        cascade, flipped, scale = self._cascade, np.array([self.flipped]), self._px_per_mm
        fitted = cascade.fit(pyramid, cascade.place(self.corners[None], flipped), flipped, FOLLOWING)
        outline, verdict = fitted[0], float(cascade.judge(pyramid, fitted, flipped)[0, 0])
        opening_mm = eye.opening_of(carry(eye.left_from_image(self.corners, self.flipped), outline))
        pupil = find_pupil(pyramid, outline[eye.IRIS], scale) if opening_mm > 2.5 else None
        self.presence = presence_of(verdict, pupil.quality if pupil else 0.6 * (opening_mm < 5))
        self._lid.read(opening_mm, pupil is not None, dt_s)
        steady = self.presence > 0 and not self._lid.blinking
        if steady:
            self._steady.learn(outline[eye.CORNERS], dt_s, scale)
        to_left = eye.left_from_image(self.corners, self.flipped)
        points = carry(to_left, outline)
        if steady:
            self.iris = pupil.centre if pupil else outline[eye.IRIS]
            self._gaze.read(carry(to_left, self.iris), dt_s)
            self._iris_mm.learn(eye.iris_radius_of(points), dt_s)
        height_mm = -float(points[eye.BROW, 1].mean()) if self._within(outline[eye.BROW], 1.5).any() else None
        return EyeReading(
            self._side,
            time_s,
            pyramid[0],
            confidence=1 / (1 + math.exp(-max(self.presence, -20))),
            pupil=pupil.centre if pupil else None,
            pupil_radius=pupil.radius if pupil else 0,
            iris_radius=(self._iris_mm.value or 5.9) * scale,
            corners=self.corners,
            upper_lid=outline[eye.UPPER_CURVE],
            lower_lid=outline[eye.LOWER_CURVE],
            openness=self._lid.openness,
            gaze=self._gaze.angles,
            brow=None if height_mm is None else height_mm - self._brow.learn(height_mm, dt_s),
            opening_mm=max(opening_mm, 0),
            brow_height_mm=height_mm,
            eye_from_image=to_left if self._side is Side.LEFT else to_left * [[-1], [1]],
            frontal=self._fitness(pyramid[2], dt_s),
            mount=mount,
        )

    def _within(self, points: Floats, grace_mm: float) -> Floats:
        grace = grace_mm * self._px_per_mm
        return np.asarray(((points > -grace) & (points < np.add(self.size[::-1], grace))).all(1))

    def _fitness(self, small: Image, dt_s: float) -> float:
        """Low where the view is from the side, burnt out, or too close to hold both corners."""
        burnt = np.count_nonzero(small > 248) / small.size
        now = min(max(1.25 - 5 * burnt, 0), 1) * (0.1 if self._cascade.oblique else 1)
        now *= 1 if self._within(self.corners, -1).all() else 0.3
        self._frontal = now if self._frontal is None else self._frontal + (now - self._frontal) * min(dt_s / 0.3, 1)
        return self._frontal
