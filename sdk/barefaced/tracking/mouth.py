"""Reads the lower face of a wearer with the landmark network, which needs to be shown a whole face."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, cut, invert, quick_cut, resizing
from barefaced.face.fields import blur, grow, ramp
from barefaced.face.state import Cover
from barefaced.tracking.landmarker import Landmarker


def read_lower_face(
    landmarker: Landmarker, image: Image, cover: Cover, guess: Image, expected: Floats
) -> tuple[Floats, float]:
    """Landmarks, and the probability of a face, with the references' `guess` in place of the headset.

    Only the visible landmarks mean anything. The others echo the guess, and a pose fed back from them would drift.
    """
    hidden = blur(grow(ramp(cover.in_the_way, 0.1, 0.4), 1), 0.7)
    skin = ((cover.person > 0.8) & (guess[..., 3] > 200) & (grow(hidden, 9) > 0.5) & (hidden < 0.05)).view(np.uint8)
    lift = 1 / np.maximum(cover.light, 0.3)
    seen = np.array(cv2.mean(cover.picture, skin)[:3]) * cv2.mean(lift, skin)[0]
    gain = (seen + 1) / (np.array(cv2.mean(guess, skin)[:3]) + 1)
    paint = cv2.multiply(
        cv2.transform(guess, np.c_[np.diag(gain), np.zeros(3)]), cv2.merge([hidden] * 3), dtype=cv2.CV_8U
    )
    layer = cv2.merge([paint, cv2.convertScaleAbs((1 - hidden) * lift, alpha=64)])

    crop = landmarker.crop_around(expected)
    layer = cut(layer, chain(crop, invert(cover.map_from_image)), landmarker.size)
    kept = cv2.cvtColor(cv2.extractChannel(layer, 3), cv2.COLOR_GRAY2BGR)
    lit = cv2.multiply(quick_cut(image, crop, landmarker.size), kept, scale=1 / 64)
    whole = cv2.add(lit, cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR))
    landmarks, presence = landmarker.read(whole, resizing(1))
    return carry(invert(crop), landmarks), presence
