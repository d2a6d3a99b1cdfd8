"""Finds the headset's markers in a picture, to a fraction of a pixel."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.fields import remap
from barefaced.face.rig import MARKER_COUNT
from barefaced.tracking.markers.patterns import CODES, detector_settings, grey

_ALONG = np.linspace(0.15, 0.85, 8)
_ACROSS = np.linspace(-1, 1, 9)
_BETWEEN = (_ACROSS[1:] + _ACROSS[:-1]) / 2
_ENDS_FROM_SAMPLES = np.vander([0, 1], 2) @ np.linalg.pinv(np.vander(_ALONG, 2))
_LIGHT = np.linspace(0, 1, 256) ** 2.2  # A lens blurs light, so in coded levels white seems to spread into black.
_LEAST_SIDE_PX = 9
_NEXT, _PREVIOUS = [1, 2, 3, 0], [3, 0, 1, 2]


class MarkerFinder:
    """`windows_px` are the sizes of the neighbourhoods that tell black from white; each costs one pass."""

    def __init__(self, windows_px: range = range(7, 48, 20)) -> None:
        self._settings = settings = detector_settings()
        settings.adaptiveThreshWinSizeMin, settings.adaptiveThreshWinSizeMax = windows_px[0], windows_px[-1]
        settings.adaptiveThreshWinSizeStep = windows_px.step
        settings.polygonalApproxAccuracyRate = 0.05
        settings.errorCorrectionRate = 0
        # On a dark headset, the edge of the white margin is a square too, and must not displace the marker's own.
        settings.minMarkerDistanceRate = 0.05
        self._detector = cv2.aruco.ArucoDetector(cv2.aruco.Dictionary(CODES.bytesList[:MARKER_COUNT], 4), settings)

    def outline(self, image: Image) -> tuple[Integers, Floats]:
        """The markers' numbers, and their (n, 4, 2) corners to about a pixel."""
        self._settings.minMarkerPerimeterRate = 4 * _LEAST_SIDE_PX / max(image.shape)
        self._detector.setDetectorParameters(self._settings)
        corners, ids, _ = self._detector.detectMarkers(image)
        return np.array(() if ids is None else ids, int).ravel(), np.array(corners, float).reshape(-1, 4, 2)

    def find(self, image: Image) -> tuple[Integers, Floats]:
        ids, corners = self.outline(image)
        return ids, sharpen(image, sharpen(image, corners))


def sharpen(image: Image, corners: Floats) -> Floats:
    """Fits a line to each side, and crosses them. Blur rounds a corner inwards, but leaves a side where it is."""
    if not len(corners):
        return corners
    sides = corners[:, _NEXT] - corners
    lengths = np.linalg.norm(sides, axis=2, keepdims=True)
    outwards = sides[..., ::-1] * [1, -1] / lengths
    # Most of a cell each way: the black border and the white margin are each a sixth of the marker.
    depth = abs((sides[:, _NEXT] * outwards).sum(2, keepdims=True))
    reach = outwards * np.clip(depth / 8, 1.5, 6)
    on_side = corners[:, :, None] + sides[:, :, None] * _ALONG[:, None]
    at = on_side[:, :, :, None] + reach[:, :, None, None] * _ACROSS[:, None]
    rises = np.diff(_LIGHT[grey(remap(image, at.reshape(-1, len(_ACROSS), 2).astype(np.float32)))])
    rises = np.maximum(rises - 0.1 * rises.max(1, keepdims=True), 1e-9)
    offsets = (rises @ _BETWEEN / rises.sum(1)).reshape(-1, 4, len(_ALONG)) @ _ENDS_FROM_SAMPLES.T
    start = corners + reach * offsets[..., :1]
    along = sides + reach * (offsets[..., 1:] - offsets[..., :1])
    before = along[:, _PREVIOUS]
    share = _cross(start[:, _PREVIOUS] - start, before) / (_cross(along, before) + 1e-9)
    return np.asarray(start + along * share[..., None])


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])
