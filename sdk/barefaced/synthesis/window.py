"""The rectangle of a frame that is worked on, so that cost follows the face and not the frame."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, invert, resizing, shifting
from barefaced.face.views import MAP_SIZE


@dataclass(frozen=True, eq=False)
class Window:
    left: int
    top: int
    width: int
    height: int
    map_from_window: Floats

    @classmethod
    def around(cls, map_from_image: Floats, shape: tuple[int, ...], where: Floats | None = None) -> Self:
        """Holds the part of a small map `where` it is not 0, or all of it."""
        x, y, width, height = (
            (0, 0, MAP_SIZE, MAP_SIZE) if where is None else cv2.boundingRect((where > 0).view(np.uint8))
        )
        corners = carry(
            invert(map_from_image),
            np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (width + 1, height + 1) + (x - 1, y - 1),
        )
        (left, top), (right, bottom) = (
            np.clip([corners.min(0), corners.max(0) + 1], 0, shape[1::-1]).astype(int).tolist()
        )
        return cls(left, top, right - left, bottom - top, chain(map_from_image, shifting(left, top)))

    @property
    def area(self) -> int:
        return self.width * self.height

    def of(self, image: Image) -> Image:
        return image[self.top : self.top + self.height, self.left : self.left + self.width]

    def enlarge(
        self, field: Floats, interpolation: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_REPLICATE
    ) -> Floats:
        """A small map, of any resolution, at the window's pixels."""
        matrix = chain(resizing(len(field) / MAP_SIZE), self.map_from_window)
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(field, matrix, (self.width, self.height), flags=flags, borderMode=border)
