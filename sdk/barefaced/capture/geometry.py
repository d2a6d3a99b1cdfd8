"""Turning, flipping and fitting whole pictures."""

import cv2

from barefaced.face.arrays import Image

TURNS = {0: None, 90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def orient(image: Image, rotate: int, flip: bool = False) -> Image:
    """Turns clockwise by a multiple of 90 degrees, then swaps left and right if asked."""
    if (turn := TURNS[rotate % 360]) is not None:
        image = cv2.rotate(image, turn)
    return cv2.flip(image, 1) if flip else image


def letterbox(image: Image, width: int, height: int) -> Image:
    """The whole picture, unstretched, between black bars. One that has the size already is returned as it is."""
    rows, columns = image.shape[:2]
    if (columns, rows) == (width, height):
        return image
    scale = min(width / columns, height / rows)
    size = max(1, round(columns * scale)), max(1, round(rows * scale))
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR)
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    return cv2.copyMakeBorder(image, top, height - size[1] - top, left, width - size[0] - left, cv2.BORDER_CONSTANT)
