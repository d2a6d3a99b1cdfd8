"""A profile's views as shots again, so that they can compete with those of a new recording."""

from dataclasses import replace

import cv2

from barefaced.enrolment.pool import Shot
from barefaced.face.crop import carry, chain, resizing, shifting
from barefaced.face.views import View, describe


def as_shot(view: View) -> Shot:
    return Shot(view.image, shifting(0, 0), view.landmarks, describe(view.pose, view.shape), sharpness=0)


def resized(shot: Shot, size: int) -> Shot:
    """A profile's views are all of one size."""
    zoom = size / len(shot.image)
    image = cv2.resize(shot.image, (size, size), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    move = resizing(zoom)
    return replace(shot, image=image, crop=chain(move, shot.crop), landmarks=carry(move, shot.landmarks))
