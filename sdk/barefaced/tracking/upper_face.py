"""Fills in the hidden half of the face: from the eye cameras where they see it, and otherwise from the rest."""

from dataclasses import dataclass

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import EyeReading
from barefaced.face.features import brow_heights_mm, gaze_of, lids_of, mouth_of, with_brows, with_eyes
from barefaced.face.head import head_prior
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import SHAPE, SIDES
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.state import Origin, Region
from barefaced.face.views import Chooser, describe, emphasis
from barefaced.tracking.idle import IdleEyes

_HANDOVER_S = 0.25
_FULL_SMILE_MM = 16.0
_GUESS = Region(Origin.INFERRED, 0.0)
P = dict(n=10, mouth=0.6, mem=0.12, roll=0.3, smile=0.5)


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
        return self._last


class UpperFaceFiller:
    def __init__(self, profile: Profile) -> None:
        self._neutral, self._idle = profile.neutral, IdleEyes()
        self._shapes = np.array([view.shape for view in profile.views])
        self._chooser = Chooser(
            profile.views, emphasis(turn=1, roll=P["roll"], mouth=P["mouth"]), P["n"], memory_s=P["mem"]
        )
        lids = np.array([lids_of(shape, self._neutral).min() for shape in self._shapes])
        self._blinking = 400.0 * (lids < 0.55)
        # Wherever the person mostly looked while enrolling is where their screen is.
        looks = np.array([gaze_of(view.shape).mean(0) + view.pose.angles[:2] for view in profile.views])
        self._viewer = np.median(looks[lids >= np.median(lids)], axis=0)
        shapes = head_prior().expression[:, :LANDMARKS]
        self._smiling_eyes = shapes[
            [SHAPE[name + side] for name in ("CheekSquint", "EyeSquint") for side in SIDES]
        ].sum(0)
        self._handovers = [_Handover() for _ in range(3)]

    def fill(
        self, pose: Pose, mouth: Floats, readings: tuple[EyeReading | None, ...], time_s: float, elapsed_s: float
    ) -> UpperFace:
        """Starts from the references that had this pose and this mouth, so that the person's own habits show."""
        description = describe(pose, self._neutral)
        description[3:7] = mouth
        chosen, shares = self._chooser.choose(description, time_s, self._blinking)
        shape = np.tensordot(shares, self._shapes[chosen], 1)
        unshown_smile = np.clip((mouth[0] - mouth_of(shape)[0] - 2) / _FULL_SMILE_MM, 0, 1)
        shape += P["smile"] * unshown_smile * self._smiling_eyes

        usual_gaze = gaze_of(shape)
        gaze = self._idle.gaze(self._viewer - pose.angles[:2], time_s) + usual_gaze - usual_gaze.mean(0)
        guesses = lids_of(shape, self._neutral) * self._idle.openness(time_s), gaze, brow_heights_mm(shape)
        seeing = [reading if reading and reading.ok else None for reading in readings]
        rises = _both([None if eye is None else eye.brow for eye in seeing])
        measured = (
            _both([eye and eye.openness for eye in seeing]),
            _both([None if eye is None else eye.gaze for eye in seeing]),
            None if rises is None else rises + brow_heights_mm(self._neutral),
        )
        lids, gaze, brows = (
            handover.mix(value, guess, elapsed_s)
            for handover, value, guess in zip(self._handovers, measured, guesses, strict=True)
        )
        camera = Region(Origin.EYE_CAMERA, float(np.mean([eye.confidence if eye else 0 for eye in seeing])))
        shape = with_eyes(with_brows(shape, brows), self._neutral, lids, gaze)
        return UpperFace(shape, camera if any(seeing) else _GUESS, _GUESS if rises is None else camera)


def _both(pair: list[Floats | float | None]) -> Floats | None:
    """With one camera, the other eye does as the seen one does."""
    known = [value for value in pair if value is not None]
    return np.array([known[0], known[-1]]) if known else None
