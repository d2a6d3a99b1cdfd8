"""Measures where the markers are on a headset from pictures of it turning. The paper measures its dots by hand."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.lens import Lens, RigError, placed, placement
from barefaced.face.rig import FRONT_MM, Marker, Rig
from barefaced.tracking.markers.detection import MarkerFinder
from barefaced.tracking.markers.intrinsics import Calibration
from barefaced.tracking.markers.patterns import MARKER_CORNERS
from barefaced.tracking.markers.solving import Glimpse, adjust, evenly, locate, swing_deg, typical

_Shot: TypeAlias = dict[int, Floats]
"""The rays to the corners of each marker in one picture."""
FEWEST_VIEWS, MOST_VIEWS, LEAST_SWING_DEG = 5, 60, 25
WORST_MISS = 1.5e-3
"""In radians: a pixel or two of a webcam."""
_FEWEST_MARKERS = 3


def face_lens_of(rig: Rig) -> Lens:
    if rig.face_lens is None:
        raise RigError("The rig has no face camera yet: run `barefaced calibrate camera` first.")
    return rig.face_lens


def measure_markers(rig: Rig, images: Iterable[Image]) -> Calibration:
    lens, finder = face_lens_of(rig), MarkerFinder()
    shots = []
    for image in images:
        fitted, (ids, corners) = lens.for_picture(image.shape), finder.find(image)
        once = [index for index, number in enumerate(ids) if (ids == number).sum() == 1]
        shots.append({int(ids[index]): fitted.rays(corners[index]) for index in once})
    shots = _keeping(shots, _moving(shots))
    while True:
        layout, cameras, glimpses, errors = _solve(evenly(shots, MOST_VIEWS))
        bodies = np.array([glimpse.body for glimpse in glimpses])
        by_marker = {number: float(np.median(errors[bodies == body])) for body, number in enumerate(layout)}
        worst = max(by_marker, key=by_marker.__getitem__)
        if by_marker[worst] < WORST_MISS:
            break
        if worst in (0, 1) or len(layout) == _FEWEST_MARKERS:
            raise RigError(
                "The markers do not move as one: stick them down flat, put spare ones out of sight, "
                "and use the camera that was calibrated."
            )
        shots = _keeping(shots, set(layout) - {worst})
    if swing_deg(cameras) < LEAST_SWING_DEG:
        raise RigError("The headset hardly turned: turn it slowly, 45 degrees to each side and 20 up and down.")
    headset_from_world = _headset_frame(layout, cameras)
    markers = tuple(Marker.at(n, placed(headset_from_world @ layout[n], MARKER_CORNERS)) for n in sorted(layout))
    return Calibration(rig.with_markers(markers), len(cameras), float(np.median(errors)) * lens.focal_px[1])


def _moving(shots: list[_Shot]) -> set[int]:
    """Leaves out the rest of the sheet, where it lies in view."""
    numbers = {number for shot in shots for number in shot}
    travel = {n: np.std([shot[n] for shot in shots if n in shot], axis=0).max() for n in numbers}
    return {number for number in numbers if travel[number] >= 0.05 * max(travel.values())}


def _keeping(shots: list[_Shot], numbers: set[int]) -> list[_Shot]:
    kept = [{number: rays for number, rays in shot.items() if number in numbers} for shot in shots]
    return [shot for shot in kept if len(shot) >= 2]


def _solve(shots: list[_Shot]) -> tuple[dict[int, Floats], Floats, list[Glimpse], Floats]:
    """World from each marker, and each camera from world, where the world is marker 0."""
    layout = {0: np.eye(4)}
    while counts := Counter(n for shot in shots if shot.keys() & layout for n in shot if n not in layout):
        number, count = counts.most_common(1)[0]
        if count < FEWEST_VIEWS:
            break
        together = [shot for shot in shots if number in shot and shot.keys() & layout]
        guesses = [np.linalg.inv(_camera(shot, layout)) @ locate(MARKER_CORNERS, shot[number]) for shot in together]
        layout[number] = typical(np.array(guesses))
    if 1 not in layout or len(layout) < _FEWEST_MARKERS:
        raise RigError(
            "Markers 0 and 1 and at least one more were not seen together enough: stick them on the front, "
            "and turn the headset slowly in good light, about 40 cm from the camera."
        )
    shots, numbers = _keeping(shots, set(layout)), list(layout)
    glimpses = [
        Glimpse(picture, numbers.index(number), MARKER_CORNERS, rays)
        for picture, shot in enumerate(shots)
        for number, rays in shot.items()
    ]
    # A view that began the wrong way round stays so, and the first layout is good enough to show the right way.
    for tolerance in (4 * WORST_MISS, WORST_MISS / 2):
        cameras = np.array([_camera(shot, layout) for shot in shots])
        cameras, bodies, errors = adjust(glimpses, cameras, np.array(list(layout.values())), tolerance)
        layout = dict(zip(numbers, bodies, strict=True))
    return layout, cameras, glimpses, errors


def _camera(shot: _Shot, layout: dict[int, Floats]) -> Floats:
    known = [number for number in shot if number in layout]
    return locate(np.array([placed(layout[n], MARKER_CORNERS) for n in known]), np.array([shot[n] for n in known]))


def _headset_frame(layout: dict[int, Floats], cameras: Floats) -> Floats:
    """Markers 0 and 1 give the middle, the level and the way ahead. The pictures say which way is up."""
    across = layout[1][:3, 3] - layout[0][:3, 3]
    x = across / np.linalg.norm(across)
    y = np.cross(-(layout[0] + layout[1])[:3, 2], x)
    y /= np.linalg.norm(y)
    upright = np.median(-cameras[:, 1, :3] @ y)
    if np.linalg.norm(across) < 60 or abs(upright) < 0.8:
        raise RigError(
            "Markers 0 and 1 are not level and apart: stick them at the two ends of the front, halfway up, "
            "and keep the headset upright in the picture."
        )
    axes = np.array([x * np.sign(upright), y * np.sign(upright), np.cross(x, y)])
    middle = axes @ (layout[0] + layout[1])[:3, 3] / 2
    middle[2] = max(axes[2] @ marker[:3, 3] for marker in layout.values()) - FRONT_MM
    return placement(axes, -middle)
