"""The room behind the wearer: learnt as it comes into view, and painted back where the headset hides it."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import chain, cut, resizing
from barefaced.face.fields import average, blur, grow, ramp, spread, times
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.synthesis.window import Window

_MATCH_SIDE = 400
_CHANGED = 22.0  # Levels by which the plate may differ from the camera before it is taken to be of somewhere else.


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The room under a cover's maps is `plate * known + wash`."""

    known: Floats
    wash: Floats
    colours: Floats
    """The sum, as a small map."""


def clear_of_people(cover: Cover) -> Floats:
    return np.asarray(grow((cover.person + cover.headset < 0.2).astype(np.float32), -2))


class Room:
    def __init__(self, remembered: Image | None = None) -> None:
        """`remembered` is the enrolment's room (BGRA). It is used only if it proves to be this one."""
        self._remembered = remembered
        self.plate: Image = np.zeros((0, 0, 3), np.uint8)
        self.known: Image = np.zeros((0, 0), np.uint8)

    def observe(self, image: Image, picture: Image, cover: Cover, clear: Floats) -> Backdrop:
        """Learns from the `clear` part of the cover's maps, which lie over `picture`, and guesses the rest."""
        if self.plate.shape != image.shape:
            self.plate, self.known = image.copy(), np.zeros(image.shape[:2], np.uint8)
            self._recall(image)
        plate = cut(self.plate, cover.map_from_image, MAP_SIZE).astype(np.float32)
        known = cv2.warpAffine(self.known, cover.map_from_image, (MAP_SIZE, MAP_SIZE), borderMode=cv2.BORDER_REPLICATE)
        known, live = (known == 255).astype(np.float32), picture.astype(np.float32)
        change, both = live - plate, known * clear
        drift = average(change, both, 6, 0.01)
        unexplained = average(cv2.transform(abs(change - drift), np.full((1, 3), 1 / 3)), both, 6, 0.01)
        stale = (unexplained > _CHANGED) | (abs(drift).max(2) > 3 * _CHANGED)
        known = ramp(blur(known * ~stale, 0.8), 0.5, 0.95)

        lit = plate + drift
        guess = spread(times(live, clear) + times(lit, known * (1 - clear)), np.maximum(clear, known))
        wash = times(drift, known) + times(guess, 1 - known)

        window = Window.around(cover.map_from_image, image.shape)
        if window.area:
            seen = window.enlarge(clear.astype(np.uint8), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)
            if stale.any():
                window.of(self.known)[window.enlarge(stale.astype(np.uint8), cv2.INTER_NEAREST) > 0] = 0
            cv2.copyTo(window.of(image), seen, window.of(self.plate))
            cv2.max(window.of(self.known), seen * np.uint8(255), window.of(self.known))
        return Backdrop(known, wash, times(plate, known) + wash)

    def _recall(self, image: Image) -> None:
        if self._remembered is None or (move := _match(self._remembered, image)) is None:
            return
        moved = cv2.warpAffine(self._remembered, move, image.shape[1::-1])
        self.plate, self.known = cv2.cvtColor(moved, cv2.COLOR_BGRA2BGR), cv2.extractChannel(moved, 3)


def _match(before: Image, now: Image) -> Floats | None:
    """The map from an earlier picture of a room to this one; None if they are not of the same room."""
    zooms = [_MATCH_SIDE / max(image.shape[:2]) for image in (before, now)]
    small = [cv2.resize(image, None, fx=zoom, fy=zoom) for image, zoom in zip((before, now), zooms, strict=True)]
    greys = [cv2.cvtColor(image[..., :3], cv2.COLOR_BGR2GRAY) for image in small]
    room = small[0][..., 3]
    if greys[0].shape == greys[1].shape and room.any() and np.quantile(cv2.absdiff(*greys)[room > 0], 0.75) < 6:
        return chain(resizing(1 / zooms[1]), resizing(zooms[0]))
    finder = cv2.ORB.create(400, nlevels=3, fastThreshold=10, edgeThreshold=15)
    (old, old_codes), (new, new_codes) = (
        finder.detectAndCompute(greys[0], None),
        finder.detectAndCompute(greys[1], None),
    )
    if min(len(old), len(new)) < 12:
        return None
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(old_codes, new_codes)
    ends = np.array([(old[pair.queryIdx].pt, new[pair.trainIdx].pt) for pair in pairs])
    move, agree = cv2.estimateAffinePartial2D(ends[:, 0].copy(), ends[:, 1].copy(), ransacReprojThreshold=1.5)
    if move is None or agree.sum() < 20:
        return None
    return chain(resizing(1 / zooms[1]), chain(move, resizing(zooms[0])))
