"""Both generations of MediaPipe's landmark networks, behind one interface."""

import math
from functools import cached_property

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, crop_at, cut, invert, quick_cut
from barefaced.face.mesh import EYE_CORNERS, IRIS, LANDMARKS, LOWER_LID, SURFACE, UPPER_LID
from barefaced.face.names import BLENDSHAPES
from barefaced.tracking.models import Models
from barefaced.tracking.network import Network, unit_rgb
from barefaced.tracking.rewriting import with_wide_slopes

# fmt: off
_SCORED_LANDMARKS = np.array([
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65, 66, 67, 70, 78, 80, 81,
    82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136, 144, 145, 146, 148, 149, 150, 152, 153, 154,
    155, 157, 158, 159, 160, 161, 162, 163, 168, 172, 173, 176, 178, 181, 185, 191, 195, 197, 234, 246, 249, 251, 263,
    267, 269, 270, 276, 282, 283, 284, 285, 288, 291, 293, 295, 296, 297, 300, 308, 310, 311, 312, 314, 317, 318, 321,
    323, 324, 332, 334, 336, 338, 356, 361, 362, 365, 373, 374, 375, 377, 378, 379, 380, 381, 382, 384, 385, 386, 387,
    388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454, 466, *range(468, 478),
])
# fmt: on
# The scores come in alphabetical order after a "neutral" one. TongueOut, which sorts last, has none.
_SCORE_ORDER = np.array([1 + sorted(BLENDSHAPES).index(name) for name in BLENDSHAPES])
_HALF_PIXEL = np.array([0.5, 0.5, 0])  # The networks count from a pixel's corner, and OpenCV from its centre.


class Landmarker:
    def __init__(self, models: Models) -> None:
        self._mesh = Network(with_wide_slopes(models.mesh))
        self._iris = Network(models.iris) if models.iris else None
        self._blendshapes = models.blendshapes
        self.size = self._mesh.size

    @cached_property
    def _scorer(self) -> Network | None:
        """Only training and benchmarks ask for scores, so a run does not load it."""
        return Network(self._blendshapes) if self._blendshapes else None

    def crop_around(self, landmarks: Floats) -> Floats:
        """The crop that the mesh network expects of a face that is about here."""
        dx, dy = landmarks[263, :2] - landmarks[33, :2]
        angle = math.atan2(dy, dx)
        upright = crop_at(np.zeros(2), 1, angle, 1)
        points = upright[:, :2] @ landmarks[:, :2].T
        low, high = points.min(1), points.max(1)
        return crop_at((low + high) / 2 @ upright[:, :2], 1.5 * float((high - low).max()), angle, self.size)

    def read(self, image: Image, crop: Floats) -> tuple[Floats, float]:
        """The landmarks of the face in this crop, and the probability that there is one."""
        points, presence, *_ = self._mesh.run(unit_rgb(quick_cut(image, crop, self.size)))
        landmarks = carry(invert(crop), points.reshape(-1, 3) - _HALF_PIXEL)
        if self._iris:
            landmarks = np.vstack([landmarks, np.zeros((LANDMARKS - SURFACE, 3))])
            for side in range(2):
                _refine_eye(self._iris, image, landmarks, side)
        landmarks[:, 2] -= landmarks[EYE_CORNERS, 2].mean()
        return landmarks, 0.5 + 0.5 * math.tanh(presence.item() / 2)

    def sureness(self, image: Image, crop: Floats) -> float:
        """The log odds of an upright face in this crop, which tell crops apart where their probabilities are all 1."""
        return float(self._mesh.run(unit_rgb(cut(image, crop, self.size)))[1].item())

    def score(self, landmarks: Floats) -> Floats | None:
        """MediaPipe's blendshape scores in the order of `BLENDSHAPES`; the older generation has none."""
        if self._scorer is None:
            return None
        (scores,) = self._scorer.run(landmarks[_SCORED_LANDMARKS, :2])
        return np.asarray(np.append(scores, 0.0)[_SCORE_ORDER])


def _refine_eye(network: Network, image: Image, landmarks: Floats, side: int) -> None:
    """The older mesh has no irises and loose lids. Its eye network knows right eyes only, so the left is mirrored."""
    first, second = landmarks[EYE_CORNERS[side]]
    dx, dy = (second - first)[:2]
    crop = crop_at((first + second)[:2] / 2, 2.3 * max(math.hypot(dx, dy), 1), math.atan2(dy, dx), network.size)
    lower, upper = LOWER_LID[side], UPPER_LID[side]
    if side == 0:
        crop[0] = [0, 0, network.size - 1] - crop[0]
        lower, upper = lower[::-1], upper[::-1]
    contour, iris = network.run(unit_rgb(cut(image, crop, network.size)))
    back = invert(crop)
    landmarks[np.r_[lower, upper[1:-1]], :2] = carry(back, contour.reshape(-1, 3)[:16, :2] - 0.5)
    landmarks[IRIS[side], :2] = carry(back, iris.reshape(-1, 3)[:, :2] - 0.5)
    landmarks[IRIS[side], 2] = landmarks[upper, 2].mean()
