"""The project's own network: finds a head, bare or worn, with its pose, its headset, their shadow and any hand.

tools/train_wearer.py trains it on made-up headsets, so it knows no model of headset in particular.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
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
        return self.sighting.worn > 0.5 and float(self.cover.headset.mean()) > _LEAST_HEADSET


class WearerNetwork:
    def __init__(self) -> None:
        self._session = open_session(WEIGHTS / "wearer.onnx", fixed_size=False)

    def look(self, image: Image, near: Pose) -> Look:
        crop = view_of(near, MAP_SIZE)
        return self.look_at(cut(image, crop, MAP_SIZE), crop)

    def look_at(self, picture: Image, crop: Floats) -> Look:
        """`picture` is a view, already cut out by `crop`."""
        maps, cells = self._run(picture)
        headset, person, light, held = _unfold(_sigmoid(maps))
        cover = Cover(_on_the_head(headset), person, np.minimum(light * 1.05, 1), held, picture, crop)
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
    """Each map comes as four channels of half its size."""
    out = np.empty((4, MAP_SIZE, MAP_SIZE), np.float32)
    for k in range(4):
        for y in range(MAP_SIZE):
            even, odd = maps[4 * k + 2 * (y % 2), y // 2], maps[4 * k + 2 * (y % 2) + 1, y // 2]
            for x in range(MAP_SIZE // 2):
                out[k, y, 2 * x], out[k, y, 2 * x + 1] = even[x], odd[x]
    return out


def _on_the_head(headset: Floats) -> Floats:
    """Without the specks, such as a collar's, that are joined to nothing at the height of the head."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((headset > 0.08).view(np.uint8))
    stray = boxes[:, cv2.CC_STAT_TOP] > 0.62 * MAP_SIZE
    stray |= boxes[:, cv2.CC_STAT_AREA] < 12
    return np.where(np.take(stray, np.asarray(labels, int)), np.float32(0), headset) if count > 2 else headset


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def _sighting(cells: Floats, image_from_picture: Floats, favour_worn: bool = False) -> Sighting:
    """Pools the votes of the cells around the strongest."""
    heat = _sigmoid(cells[:2])
    row, column = np.unravel_index((heat[1] if favour_worn else heat.sum(0)).argmax(), heat.shape[1:])
    near = np.s_[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
    rows, columns = np.indices(heat.shape[1:])[:, *near]
    bare, worn = heat[:, *near]
    shares = (bare + worn + 1e-9) / (bare + worn + 1e-9).sum()
    votes = (cells[2:, *near] * shares).sum((1, 2))
    origin = _STRIDE * (votes[7:] + np.array([(columns * shares).sum(), (rows * shares).sum()])) + (_STRIDE - 1) / 2
    pose = Pose.from_matrix(np.column_stack([_FRONTAL + 0.15 * votes[1:7].reshape(2, 3), origin]))
    return Sighting(
        pose.moved(image_from_picture),
        presence=float(min((bare + worn).max(), 1)),
        worn=float(worn.sum() / ((bare + worn).sum() + 1e-9)),
        error_mm=float(np.exp(votes[0])) / max(pose.px_per_mm, 1e-3),
    )
