"""Shows a reading on the picture that it was read from."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, resizing
from barefaced.face.eye import EyeReading

_SHIFT = 4
_GREEN, _CYAN, _AMBER, _RED = (80, 255, 80), (255, 255, 0), (0, 200, 255), (60, 60, 255)


def draw_reading(reading: EyeReading, size: int = 360) -> Image:
    """A square BGR picture: the lids in green, the pupil in cyan, the iris in amber and the inner corner in red."""
    zoom = size / max(reading.image.shape)
    grey = cv2.warpAffine(reading.image, resizing(zoom), (size, size))
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)

    def fixed(points: Floats) -> Floats:
        return np.asarray(np.rint(carry(resizing(zoom), points) * 2**_SHIFT), "i4")

    def ring(centre: Floats, radius: float, colour: tuple[int, int, int]) -> None:
        cv2.circle(picture, fixed(centre).tolist(), round(radius * zoom * 2**_SHIFT), colour, 1, cv2.LINE_AA, _SHIFT)

    lids = [fixed(lid) for lid in (reading.upper_lid, reading.lower_lid) if lid is not None]
    cv2.polylines(picture, lids, False, _GREEN, 1, cv2.LINE_AA, _SHIFT)
    if reading.corners is not None:
        ring(reading.corners[0], 3 / zoom, _RED)
    if reading.pupil is not None:
        ring(reading.pupil, reading.pupil_radius, _CYAN)
        ring(reading.pupil, reading.iris_radius, _AMBER)
    cv2.rectangle(picture, (0, size - 18), (size, size), (0, 0, 0), cv2.FILLED)
    cv2.putText(picture, str(reading), (4, size - 5), cv2.FONT_HERSHEY_SIMPLEX, size / 950, (255, 255, 255))
    return picture
