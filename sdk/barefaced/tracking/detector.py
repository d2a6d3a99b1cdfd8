"""Finds bare faces with MediaPipe's short-range detector."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, crop_at, cut, invert, zoom_of
from barefaced.tracking.models import Models
from barefaced.tracking.network import Network, unit_rgb

_ANCHORS = np.vstack(
    [
        (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T.repeat(per_cell, 0) + 0.5) * 128 / cells
        for cells, per_cell in ((16, 2), (8, 6))
    ]
)


class Detector:
    def __init__(self, models: Models) -> None:
        self._network = Network(models.detector)

    def find(self, image: Image, crop_size: int) -> list[Floats]:
        """A crop for the mesh network around each face.

        The network sees faces down to about a tenth of what it is shown, so it is shown parts of the picture when the
        whole yields nothing.
        """
        height, width = image.shape[:2]
        longer, shorter = max(width, height), min(width, height)
        for side in (longer, 0.6 * longer if longer < 1.3 * shorter else shorter):
            for x in _tile_centres(width, side):
                for y in _tile_centres(height, side):
                    if crops := self._look(image, crop_at(np.array([x, y]), side, 0, 128), crop_size):
                        return crops
        return []

    def _look(self, image: Image, tile: Floats, crop_size: int) -> list[Floats]:
        boxes, logits = self._network.run(unit_rgb(cut(image, tile, 128, cv2.BORDER_CONSTANT)) * 2 - 1)
        boxes, logits = boxes[0], logits.ravel()
        faces: list[tuple[float, Floats, float]] = []
        for index in sorted(np.flatnonzero(logits > 0), key=lambda i: -logits[i]):
            centre = carry(invert(tile), boxes[index, :2] + _ANCHORS[index])
            side = float(boxes[index, 2]) / zoom_of(tile)
            dx, dy = boxes[index, 6:8] - boxes[index, 4:6]
            if side > 0 and all(np.linalg.norm(centre - other) > side / 2 for _, other, _ in faces):
                faces.append((side, centre, math.atan2(dy, dx)))
        return [crop_at(centre, 1.5 * side, angle, crop_size) for side, centre, angle in faces]


def _tile_centres(length: int, side: float) -> Floats:
    if side >= length:
        return np.array([length / 2])
    return np.array([length / 2, side / 2, length - side / 2])
