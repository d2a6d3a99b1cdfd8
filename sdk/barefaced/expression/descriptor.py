"""The paper's features of one frame as one vector: distances, then HOG. A change here is a new model format."""

from enum import StrEnum

import numpy as np

from barefaced.expression import distances, hog
from barefaced.expression.appearance import LOWER_ROW, appearance_of
from barefaced.face.arrays import Floats, Image
from barefaced.face.state import FaceState

LENGTH = distances.LENGTH + hog.LENGTH
WHOLE_HOG = slice(distances.LENGTH, LENGTH)
LOWER_HOG = slice(distances.LENGTH + hog.LENGTH // hog.BLOCKS * LOWER_ROW, LENGTH)
"""What the units of the mouth are read from, so that they work under a headset."""


class FeatureSet(StrEnum):
    HOG = "hog"
    DISTANCES = "distances"
    BOTH = "both"


def describe(image: Image, state: FaceState, wanted: FeatureSet) -> tuple[Floats, bool]:
    """The vector, with 0 for what is not wanted, and whether its lower face is clear of any headset."""
    features = np.zeros(LENGTH, np.float32)
    if wanted is not FeatureSet.HOG and state.pose is not None and state.landmarks is not None:
        features[: distances.LENGTH] = distances.distances_mm(state.pose.unproject(state.landmarks))
    if wanted is FeatureSet.DISTANCES or not (appearance := appearance_of(image, state)):
        return features, True
    features[WHOLE_HOG] = appearance.hog.ravel()
    return features, appearance.lower_visible
