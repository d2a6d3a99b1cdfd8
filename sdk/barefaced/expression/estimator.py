"""A face in, its action units and curves out."""

import math
import os
from collections.abc import Mapping
from functools import cache

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.expression.coding import BLINKS, LOOKS, REGION_OF, SHOWS, UNIT, looks_of, sides_of, units_of
from barefaced.expression.default_model import DefaultModel
from barefaced.expression.descriptor import describe
from barefaced.expression.hog import SIZE
from barefaced.expression.neutral import Neutral
from barefaced.expression.outside import outside_regions, overruled
from barefaced.expression.resting import RestingFace
from barefaced.expression.smoothing import Smoother
from barefaced.expression.trained_model import TrainedModel
from barefaced.expression.tuning import CHANNELS, IS_ROTATION, Range, Tuner, Tuning
from barefaced.face.arrays import Floats
from barefaced.face.expression import Expression
from barefaced.face.head import head_prior, pose_of
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES, ROTATIONS, SIDED_UNITS
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.state import FaceState, Origin

_EASE_S = 0.15
_NOISE = np.where(IS_ROTATION, [0.008 if name.startswith("Head") else 0.045 for name in CHANNELS], 0.075)
_HIDES_IRIS = 0.45
_INNER_BROWS = [336, 107]
_QUARTER, _REMOUNTED = math.pi / 2, math.radians(60)


class ExpressionEstimator:
    """Give it the frames of one source, in order.

    The face at rest is `neutral` if that is given, or else the profile's, or else is found as the stream goes.
    `model` replaces the units that it was trained for, and the shapes that show them. `tuning` is by channel name.
    With `head_mounted`, the head's roll leaves out the quarter turns by which the camera is mounted.
    Raises `ModelError` or `TuningError`.
    """

    def __init__(
        self,
        profile: Profile | None = None,
        *,
        model: TrainedModel | str | os.PathLike[str] | None = None,
        neutral: Neutral | None = None,
        tuning: Mapping[str, Tuning] | None = None,
        head_mounted: bool = False,
    ) -> None:
        self._mount = 0.0 if head_mounted else None
        self.model = model if model is None or isinstance(model, TrainedModel) else TrainedModel.load(model)
        self.tune(tuning or {})
        self._default = DefaultModel()
        self._rest = RestingFace(self._default, profile, neutral, self.model is not None)
        rest, views = self._rest.neutral.shape, profile.views if profile else ()
        self._range = Range([self._default.read(view.shape, rest, view.pose.angles)[0] for view in views])
        self._smoother = Smoother(_NOISE)
        self._values, self._gaze, self._time_s = np.zeros(len(CHANNELS)), np.zeros((2, 2)), 0.0
        if self.model:  # Compiled now, so that the first frame does not wait.
            face = FaceState(0, pose=pose_of(head_prior().reading), landmarks=head_prior().reading)
            describe(np.zeros((SIZE, SIZE, 3), np.uint8), face, self.model.recipe.features)

    @property
    def neutral(self) -> Neutral:
        """The face at rest, as it now stands."""
        return self._rest.neutral

    def set_neutral(self) -> None:
        """Takes the next few tracked frames as the face at rest, and keeps that. Any thread may call it."""
        self._rest.ask()

    def tune(self, tuning: Mapping[str, Tuning]) -> None:
        """Replaces the tuning of all channels from the next frame on. Any thread may call it."""
        self._tuner = Tuner(tuning)

    def estimate(self, frame: Frame, state: FaceState) -> Expression:
        """While the face is lost, the values ease to rest, except where an outside tracker supplies them."""
        elapsed_s, self._time_s = abs(state.time_s - self._time_s), state.time_s
        if state.pose is None or state.landmarks is None:
            self._values = self._values * np.exp(-elapsed_s / _EASE_S)
            self._smoother.restart()
        else:
            read = self._read(frame, state, state.pose, state.pose.unproject(state.landmarks), elapsed_s)
            self._values = self._smoother.apply(read, elapsed_s)
        self._values = overruled(self._values, frame, state)
        values = iter(self._tuner.apply(self._values).tolist())
        units, sides, shapes, rotations = (
            dict(zip(names, values, strict=False)) for names in (ACTION_UNITS, SIDED_UNITS, BLENDSHAPES, ROTATIONS)
        )
        seen = (name for name in ("eyes", "brows", "mouth") if getattr(state, name).source is not Origin.INFERRED)
        measured = _units_in(tuple(seen) if state.tracked else outside_regions(state))
        return Expression(state.time_s, state.tracked, units, shapes, rotations, measured, sides)

    def _upright(self, yaw: float, pitch: float, roll: float) -> tuple[float, float, float]:
        if self._mount is None:
            return yaw, pitch, roll
        if abs(math.remainder(roll - self._mount, math.tau)) > _REMOUNTED:  # Not at 45 degrees, or it would flip there.
            self._mount = round(roll / _QUARTER) * _QUARTER
        return yaw, pitch, math.remainder(roll - self._mount, math.tau)

    def _read(self, frame: Frame, state: FaceState, pose: Pose, shape: Floats, elapsed_s: float) -> Floats:
        model, angles = self.model, self._upright(*pose.angles)
        features, clear = describe(frame.image, state, model.recipe.features) if model else (None, False)
        neutral = self._rest.update(state.time_s, Neutral(shape, None if state.worn else features), angles)
        shapes, lip_gap_mm = self._default.read(shape, neutral.shape, angles)
        units = units_of(np.minimum(shapes, 1), lip_gap_mm)
        if model and features is not None and (clear or not state.worn):
            default, units = units, _with_model(units, model, features, neutral, state.worn)
            shapes = np.maximum(shapes + (units - default) @ SHOWS, 0)
        sides = sides_of(np.minimum(shapes, 1), shape[_INNER_BROWS, 1] - neutral.shape[_INNER_BROWS, 1])
        shapes = self._range.apply(shapes, elapsed_s)
        # Behind a closing lid the iris seems to drop, so that eye keeps the direction that it had.
        for side, blink in enumerate(BLINKS):
            if shapes[blink] < _HIDES_IRIS:
                self._gaze[side] = state.gaze[side]
        shapes[LOOKS] = looks_of(self._gaze)
        # On the wire, eyes count right and down as positive, where the head counts left and up.
        left, right = (-self._gaze).tolist()
        return np.concatenate([units, sides, shapes, [*angles, *left, 0, *right, 0]])


def _with_model(units: Floats, model: TrainedModel, features: Floats, neutral: Neutral, worn: bool) -> Floats:
    if model.recipe.subtract_neutral:
        if neutral.features is None:
            return units
        features = features - neutral.features
    units = units.copy()
    for name, value in zip(model.units, model.predict(features[None])[0], strict=True):
        if not worn or name in model.worn_units:
            units[UNIT[name]] = value
    return units


@cache
def _units_in(regions: tuple[str, ...]) -> frozenset[str]:
    return frozenset(unit for unit, region in REGION_OF.items() if region in regions)
