"""Repaints one frame: head, eyes, light and room, put together over the headset."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.crop import carry, chain, cut, invert, resizing, shifting, view_of
from barefaced.face.fields import blur, grow, ramp, times
from barefaced.face.profile import Profile
from barefaced.face.reposing import GRID_FROM_MAP, Reposing, preview
from barefaced.face.state import Cover, FaceState
from barefaced.face.views import MAP_SIZE, Chooser, describe, emphasis
from barefaced.face.warping import MOST_PICTURES, warp_and_blend
from barefaced.synthesis.compositing import composite
from barefaced.synthesis.eyes import EyePainter
from barefaced.synthesis.infrared import InfraredEye
from barefaced.synthesis.light import Light, LightMatcher
from barefaced.synthesis.room import Backdrop, Room, clear_of_people
from barefaced.synthesis.window import Window, spans_of

_ROOM_EVERY_S = 0.11


class Painter:
    def __init__(self, profile: Profile, in_place: bool = False) -> None:
        self._profile, self._in_place = profile, in_place
        self._chooser = Chooser(
            profile.views,
            emphasis(turn=1, roll=0.4, mouth=0.4, brows=1, eyes=0.3),
            MOST_PICTURES,
            memory_s=0.05,
        )
        self._eyes, self._light, self._room = EyePainter(profile.views), LightMatcher(), Room()
        self._infrared = InfraredEye(0), InfraredEye(1)
        self._canvas = np.zeros(0, np.uint8)  # Kept, because fresh memory costs more than what is drawn in it.
        self._backdrop: Backdrop | None = None
        self._room_s = 0.0
        self._warm_up()

    def _warm_up(self) -> None:
        """Paints a reference over itself, so that no frame waits for the compiled loops to load. Then starts afresh."""
        view = self._profile.views[0]
        image, crop = cv2.cvtColor(view.image, cv2.COLOR_BGRA2BGR), view_of(view.pose, MAP_SIZE)
        person = cut(view.image, crop, MAP_SIZE)[..., 3] / np.float32(255)
        cover = Cover(person, 0 * person, 0 * person + 1, 0 * person, cut(image, crop, MAP_SIZE), crop)
        self.paint(image, FaceState(-1e9, pose=view.pose, landmarks=view.landmarks, cover=cover))
        self._light, self._room = LightMatcher(), Room(self._profile.room)
        self._backdrop = None

    def learn_room(self, image: Image, cover: Cover) -> None:
        self._room.observe(image, cover, clear_of_people(cover))

    def paint(self, image: Image, state: FaceState, visor: float = 0.0, thrifty: bool = False) -> Image:
        cover, pose, landmarks = state.cover, state.pose, state.landmarks
        if cover is None or pose is None or landmarks is None:
            raise ValueError("A tracked, worn FaceState needs its cover, pose and landmarks.")
        chosen, shares = self._chooser.choose(describe(pose, pose.unproject(landmarks)), state.time_s)
        views, mapped = [self._profile.views[index] for index in chosen], carry(cover.map_from_image, landmarks)
        reposing = Reposing(self._profile.head, pose.moved(cover.map_from_image), mapped)
        sources = reposing.sources(views)
        guess = preview(views, sources, shares)

        hidden = _hidden(cover)
        light = self._light.match(guess, cover, mapped, state.time_s)
        if not (
            self._backdrop
            and self._backdrop.plate.shape == image.shape
            and 0 <= state.time_s - self._room_s < _ROOM_EVERY_S
        ):
            self._backdrop = self._room.observe(image, cover, clear_of_people(cover) * (guess[..., 3] < 40))
            self._room_s = state.time_s
        backdrop = _with_skull(self._backdrop, cover, reposing, guess, light)

        restored = np.require(image, requirements=["C", "W"]) if self._in_place else image.copy()
        coarse = thrifty or pose.px_per_mm > 2 * views[0].pose.px_per_mm
        window = Window.around(cover.map_from_image, image.shape, hidden + (light.lift > 1.01), even=coarse)
        if not window.area:
            return restored
        hidden, inward = window.nodes(hidden), shifting(-window.left, -window.top)
        grids = np.array([[window.nodes(axis, GRID_FROM_MAP) for axis in grid] for grid in sources])
        spans = spans_of(hidden * window.nodes(grow(np.ascontiguousarray(guess[..., 3]), 2)))
        head = self._draw_head([view.image for view in views], grids, shares, window, spans, coarse)
        self._eyes.paint(head, carry(inward, landmarks), pose.moved(inward), state.time_s)
        for eye, reading in zip(self._infrared, (None, None) if thrifty else state.eye_readings, strict=True):
            eye.paint(head, carry(inward, landmarks), pose.px_per_mm, reading)
        composite(restored, window, head, hidden * np.float32(1 - min(max(visor, 0), 1)), light, backdrop)
        return restored

    def _draw_head(
        self, pictures: list[Image], grids: Floats, shares: Floats, window: Window, spans: Integers, coarse: bool
    ) -> Image:
        """BGRA, at the window's pixels. A `coarse` head is drawn at half that resolution, and enlarged."""
        if self._canvas.size < 4 * window.area:
            self._canvas = np.zeros(6 * window.area, np.uint8)
        head = self._canvas[: 4 * window.area].reshape(window.height, window.width, 4)
        if not coarse:
            head[:] = 0
            return warp_and_blend(pictures, grids, shares, window.step, head, spans)
        small = np.empty((window.height // 2 + 1, window.width // 2 + 1, 4), np.uint8)
        grids = np.pad(grids, [(0, 0), (0, 0), (0, 1), (0, 1)], "edge")
        warp_and_blend(pictures, grids, shares, window.step // 2, small)
        return cv2.warpAffine(small, 2 * np.eye(2, 3), (window.width, window.height), head)


def _hidden(cover: Cover) -> Floats:
    """The headset with a margin, which is wider against the room, where a repainted pixel is as good as a real one.

    It leaves out any hand in front.
    """
    headset = ramp(cover.headset, 0.15, 0.4)
    margin = np.maximum(grow(headset, 1), grow(headset, 2) * ramp(cover.person, 0.5, 0.1))
    return np.asarray(ramp(blur(margin, 0.8), 0.15, 0.7) * ramp(cover.held - cover.headset, 0.85, 0.45))


def _with_skull(backdrop: Backdrop, cover: Cover, reposing: Reposing, guess: Image, light: Light) -> Backdrop:
    """A turn can show a part of the head that no reference does. It gets the nearest hair or skin, and not the room."""
    solid = blur(grow(reposing.silhouette, -2)[:-1, :-1], 0.7)
    colours = cv2.resize(cv2.cvtColor(guess, cv2.COLOR_BGRA2BGR), solid.shape) * light.gain
    crop = chain(resizing(len(solid) / MAP_SIZE), cover.map_from_image)
    room = cut(backdrop.fields, chain(crop, invert(backdrop.fields_from_image)), len(solid))
    return Backdrop(backdrop.plate, times(room, 1 - solid) + times(cv2.merge([colours, 0 * solid]), solid), crop)
