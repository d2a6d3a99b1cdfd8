"""Makes footage look as if it were shot on another day: other light, camera, distance, room and clothes."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, cut, invert
from barefaced.face.fields import lattice, ramp
from barefaced.face.head import pose_of
from barefaced.tracking.matte import cut_out
from barefaced.tracking.wearer import WearerNetwork


@dataclass(frozen=True)
class Day:
    """The defaults change nothing."""

    gain: tuple[float, float, float] = (1, 1, 1)
    """Of blue, green and red: the exposure and the lamp's colour."""
    side_light: float = 0.0
    """How much brighter, as a log, the subject's left cheek is than the middle of the face."""
    gamma: float = 1.0
    zoom: float = 1.0
    noise: float = 0.0

    def film(self, image: Image, landmarks: Floats, seed: int = 0) -> tuple[Image, Floats]:
        """The new picture, and the landmarks in it."""
        pose, (height, width) = pose_of(landmarks), image.shape[:2]
        across = np.tanh((np.arange(width) - pose.origin_px[0]) / (60 * pose.px_per_mm))
        lit = (image / 255 * self.gain * np.exp(self.side_light * across)[:, None]) ** self.gamma * 255
        move = cv2.getRotationMatrix2D((width / 2, height / 2), 0, self.zoom)
        moved = cv2.warpAffine(lit.astype(np.float32), move, (width, height), borderMode=cv2.BORDER_REFLECT)
        grain = self.noise * np.random.default_rng(seed).standard_normal(lit.shape, np.float32)
        return np.clip(moved + grain + 0.5, 0, 255).astype(np.uint8), carry(move, landmarks)


def move_house(image: Image, landmarks: Floats, room: Image, network: WearerNetwork) -> Image:
    """The person, with the colours of their clothes changed, in front of a picture of another room."""
    pose, size = pose_of(landmarks), image.shape[1::-1]
    cover = network.look(image, pose).cover
    crop = cover.map_from_image * 3 + [[0, 0, 1], [0, 0, 1]]
    matte = cut_out(cut(image, crop, 3 * len(cover.person)), cover.person)[..., 3] / np.float32(255)
    alpha = cv2.warpAffine(matte, invert(crop), size, borderMode=cv2.BORDER_REPLICATE)
    below_mm = (lattice(max(size))[: size[1], : size[0], 1] - pose.origin_px[1]) / pose.px_per_mm
    clothes = ramp(below_mm, 150, 165)
    dressed = cv2.blendLinear(np.ascontiguousarray(255 - image[..., ::-1]), image, clothes, 1 - clothes)
    return cv2.blendLinear(dressed, cv2.resize(room, size), alpha, 1 - alpha)
