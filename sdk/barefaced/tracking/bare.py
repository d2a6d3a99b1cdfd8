"""Follows a bare face from frame to frame."""

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, zoom_of
from barefaced.tracking.detector import Detector
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import Models

_PRESENT = 0.5


class BareTracker:
    def __init__(self, models: Models) -> None:
        self.landmarker = Landmarker(models)
        self._detector = Detector(models)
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
        """Starts to follow the largest face in the picture."""
        for self._crop in self._detector.find(image, self.landmarker.size):
            if found := self.follow(image):
                return found
        return None
