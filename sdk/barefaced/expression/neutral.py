"""A person's face at rest (the paper's section 3.2.4), where it can be known beforehand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.expression.descriptor import FeatureSet, describe
from barefaced.face.arrays import Floats
from barefaced.face.profile import Profile
from barefaced.face.state import FaceState

_MOST_FRAMES = 512
_CALMEST_VIEWS = 5


@dataclass(frozen=True, eq=False)
class Neutral:
    shape: Floats = field(repr=False)
    """(478, 3) in head space."""
    features: Floats | None = field(default=None, repr=False)
    """What a trained model subtracts: distances, then HOG. Only a bare face gives them."""


def clip_neutral(clip: Iterable[tuple[Frame, FaceState]]) -> Neutral | None:
    """The median over a whole clip, which takes the face to be at rest most of the time. None if it has no face.

    A long clip is sampled evenly, so memory is bounded.
    """
    kept: list[Neutral] = []
    stride, count = 1, 0
    for frame, state in clip:
        if state.pose is None or state.landmarks is None:
            continue
        if count % stride == 0:
            features = None if state.worn else describe(frame.image, state, FeatureSet.BOTH)[0]
            kept.append(Neutral(state.pose.unproject(state.landmarks), features))
        count += 1
        if len(kept) > _MOST_FRAMES:
            kept, stride = kept[::2], stride * 2
    return median_of(kept) if kept else None


def median_of(faces: Sequence[Neutral]) -> Neutral:
    features = [face.features for face in faces if face.features is not None]
    return Neutral(np.median([face.shape for face in faces], 0), np.median(features, 0) if features else None)


def profile_features(profile: Profile) -> Floats:
    """The median of the references that are nearest to rest."""
    calmest = sorted(profile.views, key=lambda view: float(abs(view.shape - profile.neutral).mean()))[:_CALMEST_VIEWS]
    faces = [(view.image[..., :3], FaceState(0, pose=view.pose, landmarks=view.landmarks)) for view in calmest]
    return np.asarray(np.median([describe(image, state, FeatureSet.BOTH)[0] for image, state in faces], 0))
