"""What is shown while a headset's wearer is lost."""

from enum import StrEnum

import cv2
import numpy as np

from barefaced.face.arrays import Image


class Fallback(StrEnum):
    CAMERA = "camera"
    BLUR = "blur"
    CARD = "card"

    def picture(self, image: Image) -> Image:
        height, width = image.shape[:2]
        if self is Fallback.CAMERA:
            return image
        if self is Fallback.BLUR:
            small = cv2.resize(cv2.resize(image, (192, 144)), (48, 36), interpolation=cv2.INTER_AREA)
            return cv2.resize(cv2.resize(cv2.GaussianBlur(small, (0, 0), 1.6), (192, 144)), (width, height))
        card = np.full_like(image, 38)
        text, font, scale = "Back in a moment", cv2.FONT_HERSHEY_SIMPLEX, width / 800
        (text_width, text_height), _ = cv2.getTextSize(text, font, scale, 1)
        corner = ((width - text_width) // 2, (height + text_height) // 2)
        return cv2.putText(card, text, corner, font, scale, (225, 225, 225), 1, cv2.LINE_AA)
