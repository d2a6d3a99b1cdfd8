"""Leading a person through enrolment: what to do next, what they have shown, and what is in the way."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.enrolment.conditions import Conditions, Hindrance
from barefaced.enrolment.reconstruction import resting_shape
from barefaced.enrolment.screening import advice_for
from barefaced.face.arrays import Floats
from barefaced.face.features import brow_heights_mm, gaze_of
from barefaced.face.head import pose_of
from barefaced.face.views import View


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str
    seconds: float
    goals: tuple[str, ...] = ()
    """What it should bring out, in the words of `Enrolment.advice` where that has them."""


PROMPTS = (
    Prompt("Relax", "Look at the camera, and relax your face", 3),
    Prompt("Turn", "Turn your head slowly to one side, then the other", 5, ("turn left", "turn right")),
    Prompt("Nod", "Nod slowly, up and down", 3.5, ("look up", "look down")),
    Prompt("Circle", "Draw a wide circle with your nose", 4),
    Prompt("Blink", "Face the camera, and blink slowly", 2, ("blink",)),
    Prompt("Look", "Keep still, and look around with your eyes", 3, ("look around",)),
    Prompt("Brows", "Raise your brows", 2, ("raise your brows",)),
    Prompt("Frown", "Frown", 2, ("frown",)),
    Prompt("Smile", "Smile broadly", 2, ("smile",)),
    Prompt("Talk", "Count aloud, opening your mouth wide", 3.5, ("open your mouth",)),
)
_GOALS = frozenset(goal for prompt in PROMPTS for goal in prompt.goals)
_ENDS_S = tuple(accumulate(prompt.seconds for prompt in PROMPTS))
_CELLS, _CELL_DEG = np.array([7, 5]), np.array([8.0, 6.0])
_PATIENCE_S, _LONGEST_STEP_S = 20.0, 1.0
_FEWEST_CALM = 3


@dataclass(frozen=True)
class Guidance:
    step: int
    """The present prompt's place in `PROMPTS`."""
    fraction: float
    """Of the whole."""
    missing: frozenset[str]
    """The prompts' goals that have not been seen yet."""
    coverage: tuple[tuple[bool, ...], ...]
    """Where the head has pointed, about its first pose and as in a mirror: 5 rows from the top, of 7 from the left."""
    pointing: tuple[float, float] | None
    """The column and the row at which it points now; None with no bare face in view."""
    hindrances: tuple[Hindrance, ...]

    @property
    def prompt(self) -> Prompt:
        return PROMPTS[self.step]


class EnrolmentGuide:
    """Give one to `enrol`, which then reports `Guidance` with each frame, and stops reading when the prompts end.

    The prompts wait while no bare face is in view, for 20 s in all. `seconds` stretches or shrinks them.
    """

    def __init__(self, seconds: float = _ENDS_S[-1]) -> None:
        self.seconds = seconds
        self._conditions, self._missing = Conditions(), set(_GOALS)
        self._coverage = np.zeros(_CELLS[::-1], bool)
        self._calm: list[Floats] = []
        self._neutral: Floats | None = None
        self._ahead: Floats = np.zeros(2)  # Yaw and pitch while relaxed: a camera is seldom level with the eyes.
        self._last_s: float | None = None
        self._shown_s = self._waited_s = 0.0

    @property
    def finished(self) -> bool:
        return self._shown_s >= self.seconds or self._waited_s >= _PATIENCE_S

    def observe(self, frame: Frame, landmarks: Floats | None, *, worn: bool = False) -> Guidance:
        """`landmarks` are those of a bare face, if the frame has one."""
        elapsed_s = 0.0 if self._last_s is None else min(max(frame.time_s - self._last_s, 0), _LONGEST_STEP_S)
        self._last_s, pose, pointing = frame.time_s, None, None
        if landmarks is None:
            self._waited_s += elapsed_s
        else:
            self._shown_s += elapsed_s
            pose = pose_of(landmarks, self._neutral)
            self._tick_off(View(frame.image, pose, landmarks))
            turn_deg = np.degrees(pose.angles[:2] - self._ahead)
            column, row = np.clip((_CELLS - 1) / 2 - turn_deg / _CELL_DEG, 0, _CELLS - 1).tolist()
            self._coverage[round(row), round(column)], pointing = True, (column, row)
        hindrances = self._conditions.update(frame.image, pose, worn, elapsed_s)
        coverage = tuple(map(tuple, self._coverage.tolist()))
        fraction = min(self._shown_s / self.seconds, 1)
        return Guidance(self._step, fraction, frozenset(self._missing), coverage, pointing, hindrances)

    @property
    def _step(self) -> int:
        return sum(self._shown_s / self.seconds * _ENDS_S[-1] >= end_s for end_s in _ENDS_S[:-1])

    def _tick_off(self, view: View) -> None:
        if self._step == 0 or len(self._calm) < _FEWEST_CALM:
            self._calm.append(view.landmarks)
            self._ahead += (view.pose.angles[:2] - self._ahead) / len(self._calm)
            return
        if self._neutral is None:
            self._neutral = resting_shape(self._calm)
        facing = abs(view.pose.angles[:2] - self._ahead).max() < 0.2  # A turned head misleads both measures.
        own = {
            "look around": facing and abs(gaze_of(view.shape) - gaze_of(self._neutral)).mean(0).max() > 0.2,
            "frown": facing and (brow_heights_mm(view.shape) - brow_heights_mm(self._neutral)).mean() < -1.5,
        }
        self._missing &= {*advice_for([view], self._neutral), *(goal for goal, seen in own.items() if not seen)}
