"""Rotations of one head or eye. SciPy's would add over a tenth of a second to the start of every run."""

import math
from typing import NamedTuple


class Turn(NamedTuple):
    """A unit quaternion in head space."""

    x: float
    y: float
    z: float
    w: float

    @staticmethod
    def of(yaw: float, pitch: float, roll: float) -> "Turn":
        """For radians that are positive to the left, up, and to the right shoulder. What is not finite counts as 0."""
        x, y, z = (angle / 2 if math.isfinite(angle) else 0 for angle in (-pitch, yaw, roll))
        about_x, about_y = Turn(math.sin(x), 0, 0, math.cos(x)), Turn(0, math.sin(y), 0, math.cos(y))
        return Turn(0, 0, math.sin(z), math.cos(z)) @ about_y @ about_x

    @property
    def angles(self) -> tuple[float, float, float]:
        """As `of` takes them."""
        x, y, z, w = self
        yaw = math.asin(min(max(2 * (w * y - z * x), -1), 1))
        pitch = -math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        return yaw, pitch, math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    def __matmul__(self, first: "Turn") -> "Turn":
        (x, y, z, w), (a, b, c, d) = self, first
        return Turn(
            w * a + x * d + y * c - z * b,
            w * b - x * c + y * d + z * a,
            w * c + x * b - y * a + z * d,
            w * d - x * a - y * b - z * c,
        )

    def seen_from(self, zero: "Turn") -> "Turn":
        return Turn(-zero.x, -zero.y, -zero.z, zero.w) @ self

    def scaled(self, share: float) -> "Turn":
        """That share of the shorter way round the same axis."""
        sine = math.hypot(self.x, self.y, self.z)
        half = share * math.atan2(math.copysign(sine, self.w), abs(self.w))
        gain = math.sin(half) / sine if sine else 0
        return Turn(gain * self.x, gain * self.y, gain * self.z, math.cos(half))
