"""Keeps a bounded set of a recording's frames that covers its poses and expressions."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import VIEW_MM, carry, crop_at, cut, view_of
from barefaced.face.pose import Pose
from barefaced.face.views import describe, emphasis

VARIETY = emphasis(turn=1, roll=0.4, mouth=0.5, brows=1.2, eyes=1.2)
_LARGEST_VIEW = 640
_BYTES = 160 << 20
_MOST = 200


@dataclass(frozen=True, eq=False)
class Shot:
    """A frame's head, cut out as a view."""

    image: Image
    crop: Floats
    """From the frame to `image`."""
    landmarks: Floats
    description: Floats
    sharpness: float


class Pool:
    def __init__(self) -> None:
        self.shots: list[Shot] = []
        self._size = self._capacity = 0
        self._gaps = np.full((_MOST + 1, _MOST + 1), np.inf)

    def wanted(self, image: Image, landmarks: Floats, pose: Pose) -> Shot | None:
        """The frame as a shot to `add`; None if that would be the one to go, and so is not worth cutting out."""
        if not self.shots:
            self._size = int(np.clip(32 * np.ceil(VIEW_MM * pose.px_per_mm * 1.1 / 32), 192, _LARGEST_VIEW))
            self._capacity = min(_MOST, _BYTES // (3 * self._size**2))
        description, sharpness = describe(pose, pose.unproject(landmarks)), sharpness_of(image, pose)
        if len(self.shots) >= self._capacity:
            gaps = self._gaps_to(description)
            if gaps.min() <= self._gaps.min() and sharpness <= self.shots[gaps.argmin()].sharpness:
                return None
        crop = view_of(pose, self._size)
        view = cut(image, crop, self._size, interpolation=cv2.INTER_CUBIC)
        return Shot(view, crop, carry(crop, landmarks), description, sharpness)

    def add(self, shot: Shot) -> None:
        """Once it is full, the more blurred of the two most alike shots goes."""
        last = len(self.shots)
        self._gaps[last, :last] = self._gaps[:last, last] = self._gaps_to(shot.description)
        self.shots.append(shot)
        if last < self._capacity:
            return
        pair = np.unravel_index(self._gaps.argmin(), self._gaps.shape)
        gone = int(min(pair, key=lambda index: self.shots[index].sharpness))
        self.shots[gone] = self.shots[last]
        self.shots.pop()
        self._gaps[gone], self._gaps[:, gone] = self._gaps[last], self._gaps[:, last]
        self._gaps[gone, gone] = self._gaps[last] = self._gaps[:, last] = np.inf

    def _gaps_to(self, description: Floats) -> Floats:
        others = np.reshape([other.description for other in self.shots], (-1, len(VARIETY)))
        return np.asarray(np.linalg.norm((others - description) * VARIETY, axis=1))


def sharpness_of(image: Image, pose: Pose) -> float:
    """Fine detail about the eyes as a share of coarse, along whichever axis has less: motion blurs only one."""
    crop = crop_at(pose.pixel_of(0, -10, 10), 100 * pose.px_per_mm, -pose.angles[2], 96)
    grey = cv2.cvtColor(cut(image, crop, 96), cv2.COLOR_BGR2GRAY).astype(np.float32)
    soft = cv2.GaussianBlur(grey, (0, 0), 2)
    return min(float(np.diff(grey, axis=axis).std() / (np.diff(soft, axis=axis).std() + 1e-3)) for axis in (0, 1))
