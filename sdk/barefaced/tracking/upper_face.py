"""Fills in the hidden half of the face: from the eye cameras where they see it, and otherwise from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import EyeReading
from barefaced.face.features import brow_heights_mm, gaze_of, lids_of, mouth_of, with_brows, with_eyes
from barefaced.face.head import head_prior
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import SHAPE, SIDES
from barefaced.face.outside import REGION_SHAPES, OutsideReading
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.state import Origin, Region
from barefaced.face.views import Chooser, describe, emphasis
from barefaced.tracking.idle import IdleEyes

_HANDOVER_S, _LEARNING_S = 0.25, 60.0
_FULL_SMILE_MM = 16.0
_GUESS = Region(Origin.INFERRED, 0.0)


@dataclass(frozen=True, eq=False)
class UpperFace:
    shape: Floats
    eyes: Region
    brows: Region


class _Handover:
    """Eases from a measurement to the guess when the measurement stops, and back."""

    def __init__(self) -> None:
        self._offset: Floats | None = None
        self._measured, self._last = False, np.zeros(0)

    def mix(self, measured: Floats | None, guess: Floats, elapsed_s: float) -> Floats:
        target = guess if measured is None else measured
        if self._offset is None:
            self._offset = np.zeros_like(target)
        elif (measured is not None) != self._measured:
            self._offset = self._last - target
        self._offset = self._offset * np.exp(-3 * elapsed_s / _HANDOVER_S)
        self._measured, self._last = measured is not None, target + self._offset
        return np.asarray(self._last)


class UpperFaceFiller:
    def __init__(self, profile: Profile) -> None:
        self._neutral, self._idle = profile.neutral, IdleEyes()
        self._shapes = np.array([view.shape for view in profile.views])
        self._chooser = Chooser(profile.views, emphasis(turn=1, roll=0.3, mouth=0.6), 10, memory_s=0.12)
        lids = np.array([lids_of(shape, self._neutral).min() for shape in self._shapes])
        self._blinking = 400.0 * (lids < 0.55)
        # Wherever the person mostly looked while enrolling is where their screen is.
        looks = np.array([gaze_of(view.shape).mean(0) + view.pose.angles[:2] for view in profile.views])
        self._viewer = np.median(looks[lids >= np.median(lids)], axis=0)
        self._expressions = shapes = head_prior().expression[:, :LANDMARKS]
        self._smiling_eyes = shapes[
            [SHAPE[name + side] for name in ("CheekSquint", "EyeSquint") for side in SIDES]
        ].sum(0)
        self._brow_zero, self._watched_s = np.zeros(2), 0.7
        self._handovers = [_Handover() for _ in range(3)]

    def fill(
        self,
        pose: Pose,
        mouth: Floats,
        seeing: tuple[EyeReading, ...],
        outside: OutsideReading | None,
        time_s: float,
        elapsed_s: float,
    ) -> UpperFace:
        shape = self._usual(pose, mouth, time_s)
        usual_gaze, rest_mm = gaze_of(shape), brow_heights_mm(self._neutral)
        vergence = usual_gaze - usual_gaze.mean(0)
        gaze = self._idle.gaze(self._viewer - pose.angles[:2], time_s) + vergence
        guesses = lids_of(shape, self._neutral) * self._idle.openness(time_s), gaze, brow_heights_mm(shape)

        lids, rises = _both([eye.openness for eye in seeing]), _both([e.brow for e in seeing if e.brow is not None])
        # Each camera's idea of straight ahead is a little off, and the difference would show as a squint.
        looks = np.mean([eye.gaze for eye in seeing], axis=0) + vergence if seeing else None
        if rises is not None:
            # A camera takes the first brow that it sees to be at rest. Over time, brows are where they usually are.
            self._watched_s = min(self._watched_s + elapsed_s, _LEARNING_S)
            self._brow_zero += (rises - (guesses[2] - rest_mm) - self._brow_zero) * (elapsed_s / self._watched_s)
            rises = rises - self._brow_zero
        camera = Region(Origin.EYE_CAMERA, sum(eye.confidence for eye in seeing) / 2)
        eyes, brows = _GUESS if lids is None else camera, _GUESS if rises is None else camera
        if outside and "eyes" in outside.regions:
            lids, looks = outside.lids, outside.gaze
        if outside and "brows" in outside.regions:
            motion = np.tensordot(outside.weights * REGION_SHAPES["brows"], self._expressions, 1)
            shape, rises = shape + motion, brow_heights_mm(motion)

        measured = (
            lids,
            looks,
            None if rises is None else rises + rest_mm,
        )
        lids, gaze, heights = (
            handover.mix(value, guess, elapsed_s)
            for handover, value, guess in zip(self._handovers, measured, guesses, strict=True)
        )
        return UpperFace(with_eyes(with_brows(shape, heights), self._neutral, lids, gaze), eyes, brows)

    def _usual(self, pose: Pose, mouth: Floats, time_s: float) -> Floats:
        """The references that had this pose and this mouth, so that the person's own habits show."""
        description = describe(pose, self._neutral, mouth)
        chosen, shares = self._chooser.choose(description, time_s, self._blinking)
        shape = np.tensordot(shares, self._shapes[chosen], 1)
        unshown_smile = min(max((mouth[0] - mouth_of(shape)[0] - 2) / _FULL_SMILE_MM, 0), 1)
        return np.asarray(shape + 0.5 * unshown_smile * self._smiling_eyes)


def _both(known: Sequence[Floats | float]) -> Floats | None:
    """With one camera, the other eye does as the seen one does."""
    return np.array([known[0], known[-1]]) if known else None
