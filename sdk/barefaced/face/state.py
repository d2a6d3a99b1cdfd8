"""What tracking knows of a face in one frame."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import EyeReading
from barefaced.face.names import BLENDSHAPES
from barefaced.face.pose import Pose


class Origin(StrEnum):
    """Where the knowledge of a region of the face came from."""

    SEEN = "seen"
    EYE_CAMERA = "eye_camera"
    OUTSIDE_TRACKER = "outside_tracker"
    INFERRED = "inferred"


@dataclass(frozen=True)
class Region:
    source: Origin = Origin.INFERRED
    confidence: float = 0.0


@dataclass(frozen=True, eq=False)
class Cover:
    """What lies where around a head: square maps, from 0 to 1."""

    headset: Floats
    person: Floats
    """The person, and anything that they hold in front of them, where the headset does not hide it."""
    light: Floats
    """The share of the light that the headset's shadow leaves."""
    held: Floats
    """The part of `person` that is a hand, or something in one."""
    picture: Image
    """The camera's own pixels, cut out as the maps are."""
    map_from_image: Floats
    """(2, 3)"""

    @cached_property
    def in_the_way(self) -> Floats:
        """Whatever is in front of the head."""
        return np.asarray(np.maximum(self.headset, self.held - 0.3))


@dataclass(frozen=True, eq=False)
class FaceState:
    """The whole face, hidden half included. Pairs are (the subject's left, the subject's right)."""

    time_s: float
    tracked: bool = False
    """Whether pose, landmarks and weights describe a face in this frame."""
    worn: bool = False
    """Whether a headset is on. While the face is lost, whether one was on when it was last seen."""
    stranger: bool = False
    """Whether the wearer does not look like the person in the profile, and so is not tracked."""
    confidence: float = 0.0
    pose: Pose | None = None
    landmarks: Floats | None = None
    """(478, 3) in image space, numbered as MediaPipe's face mesh is."""
    gaze: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    """Yaw and pitch of each eye, in radians from the head's forward: positive is to the subject's left, and up."""
    lids: Floats = field(default_factory=lambda: np.ones(2))
    """Openness of each eye: 0 is shut, 1 is as at rest, and more is wide."""
    weights: Floats = field(default_factory=lambda: np.zeros(len(BLENDSHAPES)))
    """The head model's expression weights, 0 to 1, in the order of `BLENDSHAPES`."""
    eyes: Region = Region()
    brows: Region = Region()
    mouth: Region = Region()
    cover: Cover | None = None
    """Set on every frame with a tracked headset, and now and then for a bare face."""
    eye_readings: tuple[EyeReading | None, EyeReading | None] = (None, None)
    """What the eye cameras show; None for an eye whose camera gave no picture."""
