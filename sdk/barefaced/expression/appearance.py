"""The aligned and masked face (the paper's section 3.2.1), and its HOG."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from barefaced.expression.hog import BINS, BLOCKS, CELL, SIZE, hog
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, crop_at, cut, invert
from barefaced.face.mesh import NOSE_TIP, OVAL
from barefaced.face.state import FaceState

LOWER_ROW = 8
"""The first row of blocks that lies below the nose, and so below a headset."""
_SIDE_MM, _CENTRE_MM = 200.0, (0, -38, 10)
_OUTLINE = np.append(OVAL, NOSE_TIP)
_MOST_HIDDEN = 0.1


@dataclass(frozen=True, eq=False)
class Appearance:
    face: Image = field(repr=False)
    """(112, 112) grey and upright. Whatever is outside the face's outline or under a headset is black."""
    lower_visible: bool
    """Whether the face below the nose is clear of the headset."""

    @cached_property
    def hog(self) -> Floats:
        """(13, 13, 2, 2, 9): rows and columns of blocks, their cells, and directions."""
        return hog(self.face)

    def hog_picture(self, size: int = 2 * SIZE) -> Image:
        """Grey, with a star for each block: a stroke along every edge direction, as bright as it is strong."""
        strength = self.hog.mean((2, 3)).reshape(-1, BINS)
        stars = np.tensordot(strength / max(strength.max(), 1e-6), _STROKES, 1).reshape(BLOCKS, BLOCKS, 16, 16)
        return cv2.resize(cv2.convertScaleAbs(np.hstack(list(np.hstack(list(stars))))), (size, size))


def appearance_of(image: Image, state: FaceState) -> Appearance | None:
    """What appearance features are made from, for the camera's own picture. None while the face is lost."""
    if state.pose is None or state.landmarks is None:
        return None
    pose = state.pose
    crop = crop_at(pose.pixel_of(*_CENTRE_MM), _SIDE_MM * pose.px_per_mm, -pose.angles[2], SIZE)
    outline = cv2.convexHull(carry(crop, state.landmarks[_OUTLINE, :2]).round().astype(np.int32))
    mask: Image = cv2.fillConvexPoly(np.zeros((SIZE, SIZE), np.uint8), outline, (1,))
    lower = mask[LOWER_ROW * CELL :]
    whole = np.count_nonzero(lower)
    if state.worn:
        mask &= _uncovered(state, crop)
    face = cv2.cvtColor(cut(image, crop, SIZE), cv2.COLOR_BGR2GRAY) * mask
    return Appearance(face, bool(np.count_nonzero(lower) > (1 - _MOST_HIDDEN) * whole))


def _uncovered(state: FaceState, crop: Floats) -> Image:
    """With a pixel to spare, because resampling mixes neighbours."""
    if state.cover is None:
        return np.zeros((SIZE, SIZE), np.uint8)
    headset = cut(state.cover.headset, chain(crop, invert(state.cover.map_from_image)), SIZE)
    return cv2.erode((headset < 0.3).view(np.uint8), np.ones((3, 3), np.uint8))


def _stroke(direction: int) -> Image:
    turn = np.pi * (direction + 0.5) / BINS
    along = 7 * np.array([-np.sin(turn), np.cos(turn)])
    first, last = (np.rint(7.5 + sign * along).astype(int).tolist() for sign in (-1, 1))
    return cv2.line(np.zeros((16, 16), np.uint8), first, last, (200,), 1, cv2.LINE_AA)


_STROKES = np.array([_stroke(direction) for direction in range(BINS)])
