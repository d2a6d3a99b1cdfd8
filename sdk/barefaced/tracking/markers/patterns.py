"""What is printed: the headset's markers and the checkerboards, all from one ArUco dictionary with no code shared.

Paper space is in millimetres: +x is right, +y is down and +z is into the paper.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image

CODES = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)
MARKER_MM, MARGIN_MM = 24, 4
MARKER_CORNERS = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * MARKER_MM / 2
PX_PER_MM = 20
"""Every cell of every pattern is a whole number of these dots."""
_FEWEST_CORNERS = 8


def marker_picture(number: int) -> Image:
    """With its white margin."""
    black = cv2.aruco.generateImageMarker(CODES, number, MARKER_MM * PX_PER_MM)
    return np.pad(black, MARGIN_MM * PX_PER_MM, constant_values=255)


def detector_settings() -> cv2.aruco.DetectorParameters:
    """Each cell is read at its middle only. By default a lone black cell, which glare shrinks, is often missed."""
    settings = cv2.aruco.DetectorParameters()
    settings.perspectiveRemovePixelPerCell, settings.perspectiveRemoveIgnoredMarginPerCell = 5, 0.4
    return settings


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


@dataclass(frozen=True)
class Board:
    """A ChArUco board: a checkerboard with a code in each white square, so that any part of it can be told."""

    squares: tuple[int, int]
    square_mm: int
    first_code: int
    origin_mm: tuple[int, int] = (0, 0)
    """Its top left corner, on a card that it shares with another."""

    @cached_property
    def _board(self) -> cv2.aruco.CharucoBoard:
        codes = self.first_code + np.arange(self.squares[0] * self.squares[1] // 2, dtype=np.int32)
        return cv2.aruco.CharucoBoard(self.squares, self.square_mm, self.square_mm * 0.72, CODES, codes)

    @cached_property
    def _detector(self) -> cv2.aruco.CharucoDetector:
        return cv2.aruco.CharucoDetector(self._board, detectorParams=detector_settings())

    def picture(self) -> Image:
        width, height = (count * self.square_mm * PX_PER_MM for count in self.squares)
        return self._board.generateImage((width, height))

    def find(self, image: Image, mirrored: bool = False) -> tuple[Floats, Floats] | None:
        """The corners that show, in paper space and in pixels, if they are enough to place the board."""
        image = grey(image)
        pixels, ids, _, _ = self._detector.detectBoard(cv2.flip(image, 1) if mirrored else image)
        if ids is None or len(ids) < _FEWEST_CORNERS or self._board.checkCharucoCornersCollinear(ids):
            return None
        found = np.array(pixels, float).reshape(-1, 2)
        if mirrored:
            found[:, 0] = image.shape[1] - 1 - found[:, 0]
        return np.array(self._board.getChessboardCorners(), float)[ids.ravel().astype(int)] + [
            *self.origin_mm,
            0,
        ], found


FACE_BOARD = Board((7, 9), 25, 20)
EYE_BOARD = Board((10, 8), 5, 60)
BRIDGE_INSIDE = Board((24, 10), 5, 120)
"""The half of the bridge card that lies where the eyes would be."""
BRIDGE_OUTSIDE = Board((6, 5), 20, 100, (0, 80))
"""The half for the face camera. It hangs below the headset, where no strap is in the way."""


def bridge_picture() -> Image:
    outside, inside = BRIDGE_OUTSIDE.picture(), BRIDGE_INSIDE.picture()
    gap = BRIDGE_OUTSIDE.origin_mm[1] * PX_PER_MM - len(inside)
    return np.vstack([np.pad(inside, ((0, gap), (0, 0)), constant_values=255), outside])
