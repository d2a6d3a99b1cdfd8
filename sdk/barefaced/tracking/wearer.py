"""The project's own network: finds a head, bare or worn, with its pose, its headset, their shadow and any hand.

tools/train_wearer.py trains it on made-up headsets, so it knows no model of headset in particular.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled
from barefaced.face.crop import VIEW_MM, cut, invert, resizing, view_of
from barefaced.face.head import WEIGHTS
from barefaced.face.onnx_session import open_session
from barefaced.face.pose import Pose
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE

_STRIDE = 8
_LEAST_HEADSET = 0.02  # Of a view. The slimmest goggles cover 0.06.
_FRONTAL = np.array([[1.0, 0, 0], [0, -1, 0]]) * MAP_SIZE / VIEW_MM


@dataclass(frozen=True, eq=False)
class Sighting:
    pose: Pose
    presence: float
    """How sure the network is of a head."""
    worn: float
    """The probability that the head, if it is one, wears a headset."""
    error_mm: float
    """The error that the network expects of its pose."""


@dataclass(frozen=True, eq=False)
class Look:
    """The network's view of one head."""

    sighting: Sighting
    cover: Cover

    @property
    def wears_headset(self) -> bool:
        return self.sighting.worn > 0.5 and cv2.mean(self.cover.headset)[0] > _LEAST_HEADSET


class WearerNetwork:
    def __init__(self) -> None:
        self._session = open_session(WEIGHTS / "wearer.onnx")

    def look(self, image: Image, near: Pose) -> Look:
        crop = view_of(near, MAP_SIZE)
        return self.look_at(cut(image, crop, MAP_SIZE), crop)

    def look_at(self, picture: Image, crop: Floats) -> Look:
        """`picture` is a view, already cut out by `crop`."""
        maps, cells = self._run(picture)
        headset, person, light, held = _unfold(np.tanh(0.5 * maps))
        cover = Cover(_on_the_head(headset), person, light, held, picture, crop)
        return Look(_sighting(cells, invert(crop)), cover)

    def search(self, image: Image, side: int) -> Sighting:
        """The likeliest wearer, in the picture shrunk until its shorter side is `side` pixels long."""
        height, width = image.shape[:2]
        zoom = min(side / min(height, width), 2.4 * side / max(height, width))
        size = [32 * int(np.ceil(length * zoom / 32)) for length in (width, height)]
        large = cv2.warpAffine(image, resizing(2 * zoom), (2 * size[0], 2 * size[1]), borderMode=cv2.BORDER_REPLICATE)
        _, cells = self._run(cv2.resize(large, size, interpolation=cv2.INTER_AREA))
        return _sighting(cells, resizing(1 / zoom), favour_worn=True)

    def _run(self, picture: Image) -> tuple[Floats, Floats]:
        maps, cells = self._session.run(None, {"picture": picture.transpose(2, 0, 1)[None].astype(np.float32, "C")})
        return maps[0], cells[0]


@compiled
def _unfold(maps: Floats) -> Floats:
    """Each map comes from -1 to 1, as four channels of half its size. Light has headroom, so that it can reach 1."""
    out = np.empty((4, MAP_SIZE, MAP_SIZE), np.float32)
    for k in range(4):
        half, one = np.float32(0.525 if k == 2 else 0.5), np.float32(1)
        for y in range(MAP_SIZE):
            even, odd = maps[4 * k + 2 * (y % 2), y // 2], maps[4 * k + 2 * (y % 2) + 1, y // 2]
            for x in range(MAP_SIZE // 2):
                out[k, y, 2 * x], out[k, y, 2 * x + 1] = min(half + half * even[x], one), min(half + half * odd[x], one)
    return out


def _on_the_head(headset: Floats) -> Floats:
    """Without the specks, such as a collar's, that are joined to nothing at the height of the head."""
    count, labels = cv2.connectedComponents((headset > 0.08).view(np.uint8))
    _clear_strays(headset, labels, count)
    return headset


@compiled
def _clear_strays(headset: Floats, labels: Integers, count: int) -> None:
    if count <= 2:
        return
    areas, tops = np.zeros(count, np.int64), np.full(count, MAP_SIZE)
    for y in range(MAP_SIZE):
        for label in labels[y]:
            if label:
                areas[label], tops[label] = areas[label] + 1, min(tops[label], y)
    for y in range(MAP_SIZE):
        for x, label in enumerate(labels[y]):
            if label and (areas[label] < 12 or tops[label] > 0.62 * MAP_SIZE):
                headset[y, x] = 0


def _sighting(cells: Floats, image_from_picture: Floats, favour_worn: bool = False) -> Sighting:
    camera, presence, worn, error_px = _pool(cells, favour_worn)
    pose = Pose.from_matrix(camera)
    return Sighting(pose.moved(image_from_picture), presence, worn, error_px / max(pose.px_per_mm, 1e-3))


@compiled
def _pool(cells: Floats, favour_worn: bool) -> tuple[Floats, float, float, float]:
    """The votes of the cells around the strongest: a (2, 4) camera, presence, the odds of a headset, and the error."""
    bare, worn = 1 / (1 + np.exp(-cells[0])), 1 / (1 + np.exp(-cells[1]))
    rows, columns = bare.shape
    row, column = divmod(np.argmax(worn if favour_worn else bare + worn), columns)
    votes, total, worn_total, presence = np.zeros(9), 0.0, 0.0, 0.0
    for y in range(max(row - 2, 0), min(row + 3, rows)):
        for x in range(max(column - 2, 0), min(column + 3, columns)):
            share = bare[y, x] + worn[y, x] + 1e-9
            for k in range(9):
                votes[k] += share * (cells[2 + k, y, x] + (x if k == 7 else y if k == 8 else 0))
            total, worn_total, presence = total + share, worn_total + worn[y, x], max(presence, share)
    camera = np.empty((2, 4))
    for axis in range(2):
        for k in range(3):
            camera[axis, k] = _FRONTAL[axis, k] + 0.15 * votes[1 + 3 * axis + k] / total
        camera[axis, 3] = _STRIDE * votes[7 + axis] / total + (_STRIDE - 1) / 2
    return camera, min(presence, 1.0), worn_total / total, math.exp(votes[0] / total)
