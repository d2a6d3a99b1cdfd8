"""What an eye camera shows of one eye.

Eye space is in millimetres from the middle of the two eye corners, as a viewer facing the person sees them: +x is to
the viewer's right (the subject's left) and +y is down. The corners lie on the x axis, `EYE_WIDTH_MM` apart.
"""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

import numpy as np

from barefaced.face.arrays import Floats, Image

EYE_WIDTH_MM = 28.0
"""One camera cannot measure size, so every eye is taken to be this wide, from corner to corner."""
EYEBALL_MM = 11.0
"""From the centre about which an eye turns to its pupil, as the cornea shows it."""


class Side(StrEnum):
    """The subject's own."""

    LEFT = "left"
    RIGHT = "right"


class Health(StrEnum):
    OK = "ok"
    BLACK = "black"
    FROZEN = "frozen"
    GARBLED = "garbled"
    NO_EYE = "no eye"


@dataclass(frozen=True)
class Mount:
    """What was done to an upright picture of the face: first the mirroring, then the turn."""

    rotation_deg: float = 0.0
    """Clockwise. Within 30 degrees is near enough."""
    mirrored: bool = False
    found: bool = False
    """Whether a tracker found it. Clear evidence overrules a mount that was found, and never one that was set."""

    @classmethod
    def from_corners(cls, corners: Floats, flipped: bool, side: Side) -> Self:
        dx, dy = (corners[1] - corners[0]) * (-1 if flipped else 1)
        return cls(round(math.degrees(math.atan2(dy, dx))), flipped != (side is Side.RIGHT), found=True)

    def flips(self, side: Side) -> bool:
        """Whether this eye looks like a right eye through this mount."""
        return self.mirrored != (side is Side.RIGHT)

    def turn_from(self, other: "Mount") -> float:
        """Degrees, 0 to 180."""
        return abs((self.rotation_deg - other.rotation_deg + 180) % 360 - 180)


@dataclass(frozen=True, eq=False)
class EyeReading:
    """Points and lengths are in the pixels of `image`. Unless `health` is OK, they are None and the rest is at rest."""

    side: Side
    time_s: float
    image: Image
    """Grey, as the camera gave it."""
    health: Health = Health.OK
    confidence: float = 0.0
    pupil: Floats | None = None
    """(2,); None where it is not found, as in a blink."""
    pupil_radius: float = 0.0
    iris_radius: float = 0.0
    corners: Floats | None = None
    """(2, 2): the inner corner, then the outer."""
    upper_lid: Floats | None = None
    """(n, 2): the lid's margin, from the inner corner to the outer."""
    lower_lid: Floats | None = None
    openness: float = 1.0
    """0 is shut, 1 is as at rest, and more is wide."""
    gaze: Floats = field(default_factory=lambda: np.zeros(2))
    """Yaw and pitch in radians, with the signs of `FaceState.gaze`. A blink leaves it as it was."""
    brow: float | None = None
    """Millimetres above its height at rest; None where no brow is in view."""
    opening_mm: float = 0.0
    """The gap between the lids, and the brow's height above the corners, as measured: no rest value enters them."""
    brow_height_mm: float | None = None
    eye_from_image: Floats | None = None
    """(2, 3): from pixels to eye space. It follows the headset as it slips, and not the lids or the gaze."""
    frontal: float = 0.0
    """0 to 1: how fit the view is to be pasted into a face seen from the front."""
    mount: Mount | None = None
    """The camera's mount, once it is known well enough to be remembered."""
    swapped: bool = False
    """Whether the two cameras show each other's eyes. Unless their mounts were set, `side` has put that right."""

    @property
    def ok(self) -> bool:
        return self.health is Health.OK

    def __str__(self) -> str:
        if not self.ok:
            return f"{self.side}: {self.health}"
        yaw, pitch = np.degrees(self.gaze)
        brow = "not in view" if self.brow is None else f"{self.brow:+.1f} mm"
        return f"{self.side}: open {self.openness:.2f}, gaze {yaw:+3.0f} {pitch:+3.0f}, brow {brow}"
