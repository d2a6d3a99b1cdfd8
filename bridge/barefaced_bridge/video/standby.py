"""What a live picture turns into when no new one comes, so that nobody is shown a frozen face."""

from functools import lru_cache

import cv2
import numpy as np

from barefaced import Fallback, Image

STALE_S = 0.5
"""After this long with no new picture, the last one fades to a card, over as long again."""


@lru_cache(maxsize=4)
def card(width: int, height: int) -> Image:
    return Fallback.CARD.picture(np.zeros((height, width, 3), np.uint8))


def aged(image: Image, age_s: float) -> Image:
    fade = age_s / STALE_S - 1
    if fade <= 0:
        return image
    end = card(image.shape[1], image.shape[0])
    return end if fade >= 1 else cv2.addWeighted(image, 1 - fade, end, fade, 0)
