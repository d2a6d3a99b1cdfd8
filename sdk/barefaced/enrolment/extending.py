"""Adding a new recording to a profile, whose views become shots again, so that they compete with the new ones."""

import statistics
from dataclasses import replace

import cv2

from barefaced.enrolment.pool import Shot
from barefaced.errors import EnrolmentError
from barefaced.face.crop import carry, chain, resizing, shifting
from barefaced.face.features import mouth_of
from barefaced.face.head import pose_of
from barefaced.face.profile import Profile
from barefaced.face.views import View, describe
from barefaced.tracking.likeness import Comparer
from barefaced.tracking.wearer import WearerNetwork

_COMPARED = 12
_SOMEONE_ELSE = 0.0  # Far below a run's bar, since a profile is extended just because it suits some days badly.


def check_same_person(profile: Profile, shots: list[Shot], network: WearerNetwork) -> None:
    comparer, log_odds = Comparer(profile), []
    for shot in shots[:: -(-len(shots) // _COMPARED)]:
        pose = pose_of(shot.landmarks, profile.neutral)
        cover, mouth = network.look(shot.image, pose).cover, mouth_of(pose.unproject(shot.landmarks))
        log_odds.append(comparer.log_odds(shot.image, cover, pose, mouth))
    if statistics.median(log_odds) < _SOMEONE_ELSE:
        raise EnrolmentError("The face in the recording does not look like the profile's: make a new profile for it.")


def as_shot(view: View) -> Shot:
    return Shot(view.image, shifting(0, 0), view.landmarks, describe(view.pose, view.shape), sharpness=0)


def resized(shot: Shot, size: int) -> Shot:
    """A profile's views are all of one height."""
    zoom = size / len(shot.image)
    image = cv2.resize(shot.image, (size, size), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    move = resizing(zoom)
    return replace(shot, image=image, crop=chain(move, shot.crop), landmarks=carry(move, shot.landmarks))
