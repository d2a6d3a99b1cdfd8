"""Cuts a person cleanly out of their room."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import blur, grow, ramp, spread

_CONTRAST = 2000.0  # The squared colour difference at which colour and the rough matte have an equal say.


def cut_out(image: Image, rough: Floats) -> Image:
    """BGRA. Near the edge of the small, `rough` matte, each pixel is placed between the colours on either side.

    The room's colour is taken out of the edge, so that none of it shows in another room.
    """
    size = image.shape[1::-1]
    small = cv2.resize(image, rough.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    inside = np.maximum(grow((rough > 0.7).astype(np.float32), -1), rough > 0.93)
    outside = np.maximum(grow((rough < 0.3).astype(np.float32), -1), rough < 0.03)
    before, behind = spread(small, inside), spread(small, outside)
    direction = before - behind
    scale = 1 / ((direction**2).sum(2) + np.float32(_CONTRAST))
    gain = direction * (scale * (1 - inside - outside))[..., None]
    offset = (_CONTRAST * rough - (behind * direction).sum(2)) * scale * (1 - inside - outside) + inside
    pixels = image.astype(np.float32)
    alpha = cv2.transform(pixels * cv2.resize(gain, size), np.ones((1, 3))) + cv2.resize(offset, size)
    alpha = ramp(blur(alpha, 0.6), 0.12, 0.88)
    own = ramp(alpha, 0.3, 0.95)
    colours = cv2.blendLinear(image, cv2.resize(cv2.convertScaleAbs(before), size), own, 1 - own)
    return cv2.merge([colours, cv2.convertScaleAbs(alpha, alpha=255)])
