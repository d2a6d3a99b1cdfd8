"""The rectangle of a frame that is worked on, so that cost follows the face and not the frame."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Integers
from barefaced.face.crop import carry, chain, invert, resizing, shifting, zoom_of
from barefaced.face.views import MAP_SIZE


@dataclass(frozen=True, eq=False)
class Window:
    """It carries a grid of nodes, `step` pixels apart, that is about as fine as the small maps are."""

    left: int
    top: int
    width: int
    height: int
    step: int
    map_from_window: Floats

    @classmethod
    def around(cls, map_from_image: Floats, shape: tuple[int, ...], where: Floats, even: bool = False) -> Self:
        """Holds the part of a small map `where` it is not 0. The step can be made `even`."""
        x, y, width, height = cv2.boundingRect((where > 0).view(np.uint8))
        box = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * (width + 1, height + 1) + (x - 1, y - 1)
        corners = carry(invert(map_from_image), box)
        step = max(round(1 / zoom_of(map_from_image)), 1)
        step += step % 2 * even
        # Nodes keep their places in the frame from one window to the next, so that nothing shimmers.
        low, high = corners.min(0) // step * step, corners.max(0) + 1
        (left, top), (right, bottom) = np.clip([low, high], 0, shape[1::-1]).astype(int).tolist()
        return cls(
            left, top, (right - left) * bool(width), bottom - top, step, chain(map_from_image, shifting(left, top))
        )

    @property
    def area(self) -> int:
        return self.width * self.height

    def nodes(self, field: Floats, field_from_map: Floats | None = None) -> Floats:
        """A small map at each of the window's nodes. Unless told otherwise, it covers the same square as the others."""
        field_from_map = resizing(len(field) / MAP_SIZE) if field_from_map is None else field_from_map
        field_from_nodes = chain(field_from_map, self.map_from_window) * [self.step, self.step, 1]
        size = -(-self.width // self.step) + 1, -(-self.height // self.step) + 1
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(field, field_from_nodes, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def spans_of(nodes: Floats) -> Integers:
    """For each band of cells, the first that touches a node that is not 0, and the one after the last."""
    cells = (nodes[:-1] > 0) | (nodes[1:] > 0)
    cells = cells[:, :-1] | cells[:, 1:]
    ends = np.column_stack([cells.argmax(1), cells.shape[1] - cells[:, ::-1].argmax(1)])
    return np.where(cells.any(1, keepdims=True), ends, 0)
