"""What a measurement says about a pose."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from barefaced.face.arrays import Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """A Gaussian belief about the step (see `Pose.step_to`) from the pose that was tried to the true one.

    It is in information form, so that a measurement can say nothing at all about some directions.
    """

    information: Floats
    pull: Floats
    """`information @ step`"""

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((6, 6)), np.zeros(6))

    @classmethod
    def of_step(cls, step: Floats, error_mm: Floats) -> Self:
        return cls(np.diag(error_mm**-2), step / error_mm**2)

    def scaled(self, factor: float) -> "Evidence":
        return Evidence(self.information * factor, self.pull * factor)
