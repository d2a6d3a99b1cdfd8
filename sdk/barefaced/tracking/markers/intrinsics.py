"""Measures a lens from pictures of a board (Zhang's method, as OpenCV has it)."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import msgspec
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import Side
from barefaced.face.lens import Lens, RigError, placement
from barefaced.face.rig import Rig, RigEye
from barefaced.tracking.markers.patterns import EYE_BOARD, FACE_BOARD, Board
from barefaced.tracking.markers.solving import evenly, widest_deg

_FEWEST_VIEWS, _MOST_VIEWS = 6, 40
_LEAST_TILT_DEG, _LEAST_COVER = 20, 0.4
_WORST_MISS = 1 / 300  # Of the picture's longer side.
_RADIAL_ONLY = cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3


@dataclass(frozen=True)
class Calibration:
    """The outcome of a step."""

    rig: Rig
    """The rig that the step was given, with what it measured."""
    views: int
    error_px: float
    """How far the corners as seen typically are from where the measurement puts them."""


def measure_face_lens(rig: Rig, images: Iterable[Image]) -> Calibration:
    lens, views, error_px = _measure(images, FACE_BOARD, "board of sheet 1")
    if lens.mirrored:
        raise RigError("The face camera's picture is mirrored: run this again with --unmirror (or --no-unmirror).")
    return Calibration(rig.with_face_lens(lens), views, error_px)


def measure_eye_lens(rig: Rig, side: Side, images: Iterable[Image]) -> Calibration:
    """The camera's place was measured through the old lens, and so is dropped."""
    lens, views, error_px = _measure(images, EYE_BOARD, "eye card of sheet 3")
    return Calibration(rig.with_eye(side, RigEye(lens)), views, error_px)


def _measure(images: Iterable[Image], board: Board, name: str) -> tuple[Lens, int, float]:
    seen: dict[bool, list[tuple[Floats, Floats]]] = {False: [], True: []}
    size: tuple[int, int] | None = None
    for image in images:
        size = size or (image.shape[1], image.shape[0])
        if image.shape[1::-1] != size:
            raise RigError("The pictures differ in size: give only pictures from the one camera, at one size.")
        for mirrored in sorted(seen, key=lambda way: -len(seen[way])):
            if found := board.find(image, mirrored):
                seen[mirrored].append(found)
            if found or len(seen[mirrored]) >= _FEWEST_VIEWS:
                break
    mirrored = len(seen[True]) > len(seen[False])
    if size is None or len(seen[mirrored]) < _FEWEST_VIEWS:
        raise RigError(
            f"The {name} was found in {len(seen[mirrored])} pictures, and {_FEWEST_VIEWS} are needed: "
            "hold it in focus and in good light, and move it slowly."
        )
    views = evenly(seen[mirrored], _MOST_VIEWS)
    outline = cv2.convexHull(np.vstack([pixels for _, pixels in views]).astype(np.float32))
    if cv2.contourArea(outline) < _LEAST_COVER * size[0] * size[1]:
        raise RigError(f"The {name} stayed in one part of the picture: bring it nearer, and into each corner.")
    errors = _fit(views, size, mirrored)[1]
    views = [view for view, error in zip(views, errors, strict=True) if error <= 3 * np.median(errors)]
    lens, errors, normals = _fit(views, size, mirrored)
    if widest_deg(normals) < _LEAST_TILT_DEG:
        raise RigError(f"The {name} was hardly tilted: lean it about 30 degrees left, right, up and down.")
    if (error_px := float(np.sqrt(np.mean(errors**2)))) > _WORST_MISS * max(size):
        raise RigError(
            f"No lens fits the pictures (they miss by {error_px:.1f} pixels): keep the {name} flat, "
            "and turn off the camera's autofocus and automatic framing."
        )
    return lens, len(views), error_px


def _fit(views: list[tuple[Floats, Floats]], size: tuple[int, int], mirrored: bool) -> tuple[Lens, Floats, Floats]:
    """The lens, each view's RMS miss, and the board's normal in each."""
    flip, middle = np.array([-1 if mirrored else 1, 1]), (np.array(size) - 1) / 2
    points = [view[0].astype(np.float32) for view in views]
    pixels = [((view[1] - middle) * flip + middle).astype(np.float32) for view in views]
    try:
        _, matrix, bend, turns, *_, errors = cv2.calibrateCameraExtended(
            points, pixels, size, np.eye(3), np.zeros(5), flags=_RADIAL_ONLY
        )
        centre = (matrix[:2, 2] - middle) * flip + middle
        parts = size, matrix.diagonal()[:2].tolist(), centre.tolist(), bend.ravel()[:2].tolist(), mirrored
        # Checked as a file's numbers are, so that a fit which ran wild is never saved.
        lens = msgspec.convert(dict(zip(Lens.__struct_fields__, parts, strict=True)), Lens)
    except (cv2.error, msgspec.ValidationError) as error:
        raise RigError("No lens fits the pictures: show more of the board, at several tilts.") from error
    return lens, errors.ravel(), np.array([placement(turn)[:3, 2] for turn in turns])
