"""What is wrong with the light, the focus or the framing, while there is still time to put it right."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from enum import StrEnum

import cv2
import numpy as np

from barefaced.enrolment.pool import sharpness_of
from barefaced.face.arrays import Image
from barefaced.face.crop import crop_at, cut
from barefaced.face.pose import Pose

_SETTLE_S = 0.5
_LEAST_PX_PER_MM = 0.55
_SOFTEST, _SMEARED = 1.2, 0.8  # The second is a share of the usual sharpness.


class Hindrance(StrEnum):
    """Each value is a sentence for the person being enrolled."""

    NO_FACE = "No face is in view. Face the camera."
    HEADSET = "Take the headset off."
    DARK = "Your face is too dark. Put a lamp or a window in front of you."
    BRIGHT = "Your face is washed out. Dim the light, or move away from it."
    UNEVEN = "One side of your face is in shadow. Turn towards the light."
    FAR = "Your face is small in the picture. Come closer."
    BLURRED = "The picture is blurred. Move more slowly, add light, or check the focus."


class Conditions:
    """A hindrance counts once it has lasted for a third of a second or so, so that none flickers."""

    def __init__(self) -> None:
        self._levels: defaultdict[Hindrance, float] = defaultdict(float)
        self._sharpness: deque[float] = deque(maxlen=300)

    def update(self, image: Image, pose: Pose | None, worn: bool, elapsed_s: float) -> tuple[Hindrance, ...]:
        present = set(self._faults(image, pose)) if pose else {Hindrance.HEADSET if worn else Hindrance.NO_FACE}
        for each in Hindrance:
            self._levels[each] += ((each in present) - self._levels[each]) * (1 - math.exp(-elapsed_s / _SETTLE_S))
        return tuple(each for each in Hindrance if self._levels[each] > 0.5)

    def _faults(self, image: Image, pose: Pose) -> Iterator[Hindrance]:
        crop = crop_at(pose.pixel_of(0, -30, 10), 100 * pose.px_per_mm, -pose.angles[2], 32)
        grey = cv2.cvtColor(cut(image, crop, 32), cv2.COLOR_BGR2GRAY)
        dim, lit = sorted(float(np.median(half)) for half in np.hsplit(grey, 2))
        # The highlights, which every complexion has in good light, and not the mean, which says more of the skin.
        if np.quantile(grey, 0.97) < 60:
            yield Hindrance.DARK
        elif (grey > 248).mean() > 0.2:
            yield Hindrance.BRIGHT
        elif lit > 2.2 * dim and abs(pose.angles[0]) < 0.3:
            yield Hindrance.UNEVEN
        self._sharpness.append(sharpness := sharpness_of(image, pose))
        if pose.px_per_mm < _LEAST_PX_PER_MM:
            yield Hindrance.FAR
        elif sharpness < max(_SOFTEST, _SMEARED * float(np.median(self._sharpness))):
            yield Hindrance.BLURRED
