"""Printed patterns as a known lens sees them: markers on a made-up headset, and boards held in the air."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import blur
from barefaced.face.lens import Lens, placed, placement
from barefaced.face.raster import rasterise
from barefaced.face.rig import Marker
from barefaced.simulation.headset import Headset
from barefaced.tracking.markers.patterns import MARGIN_MM, MARKER_CORNERS, MARKER_MM, PX_PER_MM, marker_picture

_INK, _PAPER = 30, 225
_SPOTS_MM = np.array([[-56, 0], [56, 0], [-19, 18], [19, 18], [-19, -16], [19, -16]])
_MAP_MM = 240


@dataclass(frozen=True, eq=False)
class Print:
    """A flat piece of paper."""

    picture: Image
    """Grey, at `PX_PER_MM`."""
    world_from_paper: Floats
    """Paper space starts at its top left corner."""


def stick_markers(headset: Headset, seed: int = 0) -> tuple[Marker, ...]:
    """Six markers on its front, in head space, as askew as a hand leaves them. 0 and 1 are at the ends."""
    rng, solid = np.random.default_rng(seed), headset.solid
    from_front = solid.points * [1, 1, -1] + [_MAP_MM / 2, _MAP_MM / 2, 0]
    surface = rasterise(from_front, solid.triangles, solid.points, (_MAP_MM, _MAP_MM))[0].astype(float)
    plate = surface[surface[..., 2] > surface[..., 2].max() - 6]
    markers = []
    for number, spot in enumerate(_SPOTS_MM + rng.normal([0, plate[:, 1].mean()], 1, _SPOTS_MM.shape)):
        column, row = (spot + _MAP_MM / 2).round().astype(int)
        under = surface[row - 8 : row + 9, column - 8 : column + 9].reshape(-1, 3)
        under = under[under[:, 2] > under[:, 2].max() - 12]
        inwards = np.linalg.svd(under - under.mean(0), full_matrices=False)[2][2]
        inwards *= -np.sign(inwards[2])
        turn = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.04)
        down = np.cross(inwards, [np.cos(turn), np.sin(turn), 0])
        down /= np.linalg.norm(down)
        axes = np.column_stack([np.cross(down, inwards), down, inwards])
        markers.append(Marker.at(number, placed(placement(axes, under.mean(0) - inwards), MARKER_CORNERS)))
    return tuple(markers)


def marker_prints(markers: Iterable[Marker]) -> list[Print]:
    prints = []
    for marker in markers:
        first, second, _, last = np.array(marker.corners_mm)
        right, down = (second - first) / MARKER_MM, (last - first) / MARKER_MM
        axes = np.column_stack([right, down, np.cross(right, down)])
        prints.append(Print(marker_picture(marker.id), placement(axes, first - MARGIN_MM * (right + down))))
    return prints


def draw_prints(image: Image, lens: Lens, camera_from_world: Floats, prints: Iterable[Print]) -> Image:
    """The picture with those that face the camera laid over it, the nearest last.

    For a headset that `wear` drew in a pose, `camera_from_world` is `lens.placement_of(pose)`.
    """
    image = image.copy()
    places = [(camera_from_world @ each.world_from_paper, each.picture) for each in prints]
    for place, picture in sorted(places, key=lambda pair: -pair[0][2, 3]):
        if place[:3, 2] @ place[:3, 3] > 0:
            _draw(image, lens, place, picture)
    return image


@lru_cache(maxsize=4)
def _rays(lens: Lens) -> Floats:
    width, height = lens.size
    return lens.rays(np.mgrid[:height, :width][::-1].transpose(1, 2, 0)).astype(np.float32)


def _draw(image: Image, lens: Lens, camera_from_paper: Floats, picture: Image) -> None:
    size_mm = np.array(picture.shape[::-1]) / PX_PER_MM
    edges = np.array([[x, y, 0] for x in (0, 0.5, 1) for y in (0, 0.5, 1)]) * [*size_mm, 0]
    outline, rays = placed(camera_from_paper, edges), _rays(lens)
    (left, top), (right, bottom) = (0, 0), lens.size
    if (abs(outline[:, :2]) < outline[:, 2:] * abs(rays[0, 0]) * 1.2).all():
        pixels = lens.project(outline)
        (left, top), (right, bottom) = np.clip([pixels.min(0) - 4, pixels.max(0) + 5], 0, lens.size).astype(int)
    window = image[top:bottom, left:right]
    if min(window.shape[:2]) < 2:
        return
    # The paper is shrunk until a few of its dots make a pixel, and each pixel takes four samples.
    halvings = int(np.clip(np.log2(PX_PER_MM * max(outline[4, 2], 1) / lens.focal_px[1] / 2), 0, 3))
    shrink = 0.5**halvings
    texture = blur(cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), 0.6)
    dots = PX_PER_MM * shrink
    to_texture = np.array([[dots, 0, -0.5], [0, dots, -0.5], [0, 0, 1]])
    at = cv2.perspectiveTransform(
        rays[top:bottom, left:right], to_texture @ np.linalg.inv(camera_from_paper[:3, [0, 1, 3]])
    )
    layers = cv2.merge([cv2.convertScaleAbs(texture, None, (_PAPER - _INK) / 255, _INK), np.full_like(texture, 255)])
    fine = cv2.remap(layers, *cv2.split(cv2.resize(at, None, fx=2, fy=2)), cv2.INTER_LINEAR)  # type: ignore
    ink, cover = cv2.split(cv2.resize(fine, window.shape[1::-1], interpolation=cv2.INTER_AREA))
    if window.ndim == 3:
        ink, cover = cv2.merge([ink] * 3), cv2.merge([cover] * 3)
    window[:] = cv2.add(cv2.multiply(window, 255 - cover, scale=1 / 255), ink)
