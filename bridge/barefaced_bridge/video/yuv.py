"""Pictures in the form that video encoders take."""

import av
import cv2

from barefaced import Image

COLOUR_TAGS = {"colorspace": "smpte170m", "color_range": "tv", "color_primaries": "bt709", "color_trc": "bt709"}
"""Encoder options that describe what `to_yuv` makes. Without them, players take a large picture for BT.709."""


def to_yuv(image: Image, lift: int = 0) -> av.VideoFrame:
    """BT.601 in the limited range, with `lift` added to luma. An odd side gains a copy of its last row or column."""
    height, width = image.shape[:2]
    if height % 2 or width % 2:
        image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    if lift:
        planes[: image.shape[0]] += lift
    return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
