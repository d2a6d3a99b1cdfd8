"""The room behind the wearer: learnt as it comes into view, and painted back where the headset hides it."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.crop import chain, cut, invert, quick_cut, resizing
from barefaced.face.fields import average, blur, channel_mean, grow, halved, middle_of, ramp, spread, times
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.synthesis.recall import RememberedRoom

_SIZE = MAP_SIZE // 2
_FROM_MAP = resizing(_SIZE / MAP_SIZE)
_CHANGED = 14.0  # Levels by which the plate may differ from the camera, light aside, before it is out of date.


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The room is `plate * known + wash`."""

    plate: Image
    fields: Floats
    """A small map of the wash (BGR) and of `known`."""
    fields_from_image: Floats


def clear_of_people(cover: Cover) -> Floats:
    return np.asarray(grow((cover.person + 2 * grow(cover.headset, 1) < 0.2).astype(np.float32), -1))


class Room:
    """The plate keeps the light in which it was first seen. Today's difference from that is measured in each frame."""

    def __init__(self, remembered: Image | None = None) -> None:
        """`remembered` is the enrolment's room (BGRA). It is used only if it proves to be this one."""
        self._remembered = None if remembered is None else RememberedRoom(remembered)
        self.plate: Image = np.zeros((0, 0, 3), np.uint8)
        self.known: Image = np.zeros((0, 0), np.uint8)

    def observe(self, image: Image, cover: Cover, clear: Floats) -> Backdrop:
        """Learns from the `clear` part of the cover's maps, and guesses the rest."""
        if self.plate.shape != image.shape:
            self._start(image)
        crop = chain(_FROM_MAP, cover.map_from_image)
        live = halved(cover.picture).astype(np.float32)
        plate = halved(quick_cut(self.plate, cover.map_from_image, MAP_SIZE)).astype(np.float32)
        known = (cut(self.known, crop, _SIZE) == 255).astype(np.float32)
        clear = (halved(clear) > 0.9).astype(np.float32)

        change, both = live - plate, known * grow(clear, -1)  # A moving head leaves a blur just outside itself.
        usual = middle_of(change[::3, ::3][both[::3, ::3] > 0]) if both[::3, ::3].any() else np.zeros(3, np.float32)
        unusual = change - usual
        unlike = channel_mean(abs(unusual))
        agree = both * (unlike < 2 * _CHANGED)
        drift = usual + average(unusual, both * (unlike < _CHANGED), 6, 0.02)
        wrong = both * np.maximum(1 - agree, channel_mean(abs(change - drift)) > _CHANGED)
        if wrong.sum() > 0.4 * both.sum():  # Another room, or the camera has moved.
            self.known[:] = 0
            known, stale, drift = 0 * known, 0 * known, 0 * drift
        else:  # Where much of what can be checked is wrong, so is what lies near it and cannot be.
            stale = np.maximum(wrong, known * (average(wrong, both, 3, 0.02) > 0.45))
            known *= 1 - stale
        _learn(image, invert(crop), stale, clear * (1 - known), drift, self.plate, self.known)

        drift = drift + average(change - drift, both * known, 1.5, 0.05)  # So that the plate meets the camera.
        guess = spread(times(live, clear) + times(plate + drift, known * (1 - clear)), np.maximum(clear, known))
        known = ramp(blur(known, 0.6), 0.75, 0.98)
        return Backdrop(self.plate, cv2.merge([times(drift, known) + times(guess, 1 - known), known]), crop)

    def _start(self, image: Image) -> None:
        if self._remembered and (recalled := self._remembered.over(image)) is not None:
            self.plate, self.known = cv2.cvtColor(recalled, cv2.COLOR_BGRA2BGR), cv2.extractChannel(recalled, 3)
        else:
            self.plate, self.known = image.copy(), np.zeros(image.shape[:2], np.uint8)


@compiled
def _learn(
    image: Image, image_from_cell: Floats, stale: Floats, new: Floats, drift: Floats, plate: Image, known: Image
) -> None:
    """Forgets the stale cells of a small map, and then copies the new ones, less today's light, into the plate."""
    (xx, xy, x0), (yx, yy, y0) = image_from_cell[0], image_from_cell[1]
    scale, reach = 1 / (xx * yy - xy * yx), (abs(xx) + abs(xy)) * 0.55
    for row in range(_SIZE):
        for column in range(_SIZE):
            if not (stale[row, column] or new[row, column]):
                continue
            cx, cy = xx * column + xy * row + x0, yx * column + yy * row + y0
            for y in range(max(int(cy - reach), 0), min(int(cy + reach) + 2, known.shape[0])):
                for x in range(max(int(cx - reach), 0), min(int(cx + reach) + 2, known.shape[1])):
                    if max(abs(yy * (x - cx) - xy * (y - cy)), abs(xx * (y - cy) - yx * (x - cx))) * scale > 0.55:
                        continue
                    known[y, x] = 255 if new[row, column] else 0
                    for c in range(3):
                        plate[y, x, c] = min(max(image[y, x, c] - drift[row, column, c] + 0.5, 0), 255)
