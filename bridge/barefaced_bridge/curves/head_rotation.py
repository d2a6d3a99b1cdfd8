"""How much of the performer's head movement an avatar gets, and from which pose it is measured."""

import math
from dataclasses import replace

from barefaced import Expression, SinkError
from barefaced_bridge.curves.turn import Turn

HEAD = ("HeadYaw", "HeadPitch", "HeadRoll")
_FADE_S = 0.15


class HeadRotation:
    """Give one to several sinks, and they share its zero. It can be changed from any thread while they run.

    `scale` is one factor, or one each for yaw, pitch and roll. 0 switches rotation off, and -1 reverses it.
    """

    def __init__(self, scale: float | tuple[float, float, float] = 1.0) -> None:
        self.scale = scale
        self._zero: Turn | None = None
        self._zeroing = False
        self._seen_s = 0.0

    @property
    def scale(self) -> tuple[float, float, float]:
        return self._scale

    @scale.setter
    def scale(self, scale: float | tuple[float, float, float]) -> None:
        factors = (scale, scale, scale) if isinstance(scale, int | float) else scale
        if len(factors) != len(HEAD) or not all(abs(factor) <= 10 for factor in factors):
            raise SinkError(f"{scale} cannot scale the head's rotation. Give one number or three, from -10 to 10.")
        self._scale = factors

    def zero(self) -> None:
        """Takes the next tracked pose as straight ahead."""
        self._zeroing = True

    def reset(self) -> None:
        """Measures from the camera again."""
        self._zero, self._zeroing = None, False

    def applied(self, expression: Expression) -> Expression:
        yaw, pitch, roll = (expression.rotations[name] for name in HEAD)
        if expression.tracked:
            self._seen_s = expression.time_s
            if self._zeroing:
                self._zero, self._zeroing = Turn.of(yaw, pitch, roll), False
        if (zero := self._zero) is not None:
            if not expression.tracked:  # A lost face eases towards the camera, so the zero must go there with it.
                zero = zero.scaled(math.exp(-abs(expression.time_s - self._seen_s) / _FADE_S))
            yaw, pitch, roll = Turn.of(yaw, pitch, roll).seen_from(zero).angles
        angles = {
            name: angle * factor for name, angle, factor in zip(HEAD, (yaw, pitch, roll), self.scale, strict=True)
        }
        return replace(expression, rotations={**expression.rotations, **angles})
