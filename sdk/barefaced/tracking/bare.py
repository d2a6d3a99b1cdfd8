"""Finds a bare face, and reads it with the landmark network in each frame that it is given."""

import math
from typing import Literal, TypeAlias

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, crop_at, invert, zoom_of
from barefaced.tracking.detector import Detector
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import Models

FaceRule: TypeAlias = Literal["largest", "central", "leftmost", "rightmost"]
"""Which of several faces is followed. The choice is made when a face is found, and holds until it is lost."""
_PRESENT = 0.5


class BareTracker:
    def __init__(self, models: Models, *, face: FaceRule = "largest", head_mounted: bool = False) -> None:
        self.landmarker = Landmarker(models)
        self._detector = None if head_mounted else Detector(models)
        self._rule = face
        self._crop: Floats | None = None

    def forget(self) -> None:
        self._crop = None

    def expect(self, landmarks: Floats) -> None:
        """Look about here next."""
        self._crop = self.landmarker.crop_around(landmarks)

    def follow(self, image: Image) -> tuple[Floats, float] | None:
        """The landmarks and presence of the face that was being followed, if it is still there."""
        if self._crop is None:
            return None
        for _ in range(3):
            crop = self._crop
            landmarks, presence = self.landmarker.read(image, crop)
            if presence < _PRESENT:
                self._crop = None
                return None
            self._crop = self.landmarker.crop_around(landmarks)
            # A face that was badly centred in its crop reads poorly, so it is read again.
            centre = landmarks[:, :2].mean(0)
            drift = np.linalg.norm(carry(crop, centre) - carry(self._crop, centre)) / self.landmarker.size
            if drift < 0.06 and abs(np.log(zoom_of(crop) / zoom_of(self._crop))) < 0.08:
                break
        return landmarks, presence

    def find(self, image: Image) -> tuple[Floats, float] | None:
        """Starts to follow a face."""
        for crop in self._candidates(image):
            self._crop = crop
            if found := self.follow(image):
                return found
        return None

    def _candidates(self, image: Image) -> list[Floats]:
        size, middle = self.landmarker.size, np.array(image.shape[1::-1]) / 2
        if self._detector is None:  # The face fills the picture, but any way up.
            sides = 1.45 * min(image.shape[:2]), 1.25 * max(image.shape[:2])
            crops = [crop_at(middle, side, turns * math.pi / 2, size) for side in sides for turns in range(4)]
            return sorted(crops, key=lambda crop: -self.landmarker.sureness(image, crop))[:2]

        def rank(crop: Floats) -> float:
            offset = carry(invert(crop), np.full(2, size / 2)) - middle
            ranks = {"largest": zoom_of(crop), "central": math.hypot(*offset), "leftmost": offset[0]}
            return float(ranks.get(self._rule, -offset[0]))

        return sorted(self._detector.find(image, size), key=rank)
