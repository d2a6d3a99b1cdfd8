"""Reads an eye whose place in the picture is known."""

import math

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry
from barefaced.face.eye import EyeReading, Mount, Side
from barefaced.tracking.eyes import outline as eye
from barefaced.tracking.eyes.brow import BrowFollower
from barefaced.tracking.eyes.cascade import FOLLOWING
from barefaced.tracking.eyes.features import Pyramid
from barefaced.tracking.eyes.meaning import Gaze, Lid
from barefaced.tracking.eyes.pupil import Pupil, find_pupil
from barefaced.tracking.eyes.rest import Rest
from barefaced.tracking.eyes.search import Candidate, presence_of
from barefaced.tracking.eyes.steady import SteadyCorners

_PROOF = 2.2
_PUPIL_GAP_MM = 2.5
"""The narrowest gap between the lids in which a pupil is looked for."""


class Follower:
    """Every fit starts from the average outline between the steady corners, so no error is handed on."""

    def __init__(self, side: Side, found: Candidate, size: tuple[int, ...]) -> None:
        self._side, self._cascade = side, found.cascade
        self.flipped, self.size, self.presence = found.flipped, size, found.presence
        self.iris: Floats = found.corners.mean(0)
        self._steady = SteadyCorners(found.corners, found.flipped)
        self._pupil: Pupil | None = None
        self._pupil_missed_s = math.inf
        self._first_iris: Floats | None = None
        self._proven, self._unproven_s = False, 0.0
        self._lid = Lid()
        self._gaze = Gaze(side, found.cascade.mean[eye.IRIS], found.cascade.oblique)
        self._brow_follower = BrowFollower()
        self._brow = Rest(drift_per_s=0.08)
        self._iris_mm = Rest(drift_per_s=0.3)
        self._sureness = 1.0
        self._frontal: float | None = None

    @property
    def corners(self) -> Floats:
        return self._steady.corners

    @property
    def open(self) -> bool:
        return not self._lid.blinking and self._lid.openness > 0.7

    def yields_to(self, found: Candidate) -> bool:
        """Whether a search found something else. Starting afresh forgets the rest values, so a near miss is kept."""
        if found.cascade is not self._cascade or found.flipped != self.flipped:
            return True
        miss_mm = np.abs(found.corners - self.corners).max() / self._steady.px_per_mm
        return bool(miss_mm > 14 or (miss_mm > 5 and found.presence > self.presence + 2))

    def read(self, pyramid: Pyramid, time_s: float, dt_s: float, mount: Mount | None) -> EyeReading:
        cascade, scale = self._cascade, self._steady.px_per_mm
        self._steady.watch(pyramid)
        outline, pupil = self._locate(pyramid)
        verdict = float(cascade.judge(pyramid, outline[None], np.array([self.flipped]))[0, 0])
        opening_mm = self._opening_mm(outline)
        self._pupil = pupil
        self.presence = presence_of(verdict, pupil.quality if pupil else 0.6 * (opening_mm < 5))
        if self.presence > _PROOF and opening_mm > 5:
            self._proven = True
        elif not self._proven:  # Any dark line passes for a shut eye, so one that has never opened is soon let go.
            self._unproven_s += dt_s
            self.presence = min(self.presence, 1 - 2 * self._unproven_s)
        self._lid.read(opening_mm, pupil is not None, dt_s)
        steady = self.presence > 0 and not self._lid.blinking
        if steady:
            self._steady.learn(outline[eye.CORNERS], dt_s)
        to_left = self._steady.to_left
        points = carry(to_left, outline)
        self._pupil_missed_s = 0 if pupil else self._pupil_missed_s + dt_s * steady
        # The iris is the coarser guide, so it stands in only for a pupil that stays hidden, or is lit from behind.
        if steady and (pupil or self._pupil_missed_s > 0.15):
            self.iris = pupil.centre if pupil else outline[eye.IRIS]
            self._gaze.read(self._iris_in_mm(to_left), dt_s)
            self._iris_mm.learn(eye.iris_radius_of(points), dt_s)
        height_mm = None
        if not cascade.oblique:
            height_mm = self._brow_follower.read(pyramid, to_left, -float(points[eye.BROW, 1].mean()), dt_s)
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

    def _locate(self, pyramid: Pyramid) -> tuple[Floats, Pupil | None]:
        scale, flipped = self._steady.px_per_mm, np.array([self.flipped])

        def fit(shift: Floats) -> Floats:
            start = self._cascade.place((self.corners + shift)[None], flipped)
            return np.asarray(self._cascade.fit(pyramid, start, flipped, FOLLOWING)[0])

        outline = fit(np.zeros(2))
        shift = (outline[eye.CORNERS] - self.corners).mean(0)
        if np.abs(shift).max() > 0.8 * scale:  # The headset has jolted, and a fit is best from close by.
            outline = fit(shift)
        if self._opening_mm(outline) > _PUPIL_GAP_MM:
            return outline, find_pupil(pyramid, outline[eye.IRIS], scale, self._pupil)
        # After a large jolt the crease above an open eye can pass for a shut one. A whole pupil gives that away.
        pupil = find_pupil(pyramid, self.iris, scale)
        if pupil and pupil.quality > 0.75:
            again = fit(pupil.centre - self.iris)
            return (again if self._opening_mm(again) > 2 * _PUPIL_GAP_MM else outline), pupil
        return outline, None

    def _iris_in_mm(self, to_left: Floats) -> Floats:
        """From the side the corners are poorly seen, so there it is measured from where it was first."""
        if not self._cascade.oblique:
            return carry(to_left, self.iris)
        unslipped = self.iris - self._steady.slip
        self._first_iris = unslipped if self._first_iris is None else self._first_iris
        return np.asarray(to_left[:, :2] @ (unslipped - self._first_iris))

    def _opening_mm(self, outline: Floats) -> float:
        return eye.opening_of(carry(self._steady.to_left, outline))

    def _within(self, points: Floats, grace_mm: float) -> Floats:
        grace = grace_mm * self._steady.px_per_mm
        return np.asarray(((points > -grace) & (points < np.add(self.size[::-1], grace))).all(1))

    def _fitness(self, small: Image, dt_s: float) -> float:
        """Low where the view is from the side, burnt out, doubtful, or too close to hold both corners."""
        burnt = np.count_nonzero(small > 248) / small.size
        now = min(max(1.25 - 5 * burnt, 0), 1) * (0.1 if self._cascade.oblique else 1)
        if self.open:  # A doubtful fit would put the picture in the wrong place.
            self._sureness = min(max(self.presence - 1, 0) / 2, 1)
        now *= self._sureness
        now *= 1 if self._within(self.corners, -1).all() else 0.3
        self._frontal = now if self._frontal is None else self._frontal + (now - self._frontal) * min(dt_s / 0.3, 1)
        return self._frontal
