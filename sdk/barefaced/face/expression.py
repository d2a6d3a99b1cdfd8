"""The expression of a face in one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from barefaced.face.names import SIDED_UNITS


@dataclass(frozen=True)
class Expression:
    time_s: float
    tracked: bool
    """False while the face is lost; the values then ease to rest."""
    action_units: Mapping[str, float]
    """0 to 1, under each name of `ACTION_UNITS`."""
    blendshapes: Mapping[str, float]
    """0 to 1, under each name of `BLENDSHAPES`, in that order."""
    rotations: Mapping[str, float]
    """Radians with Live Link's signs, under each name of `ROTATIONS`, in that order."""
    measured: frozenset[str]
    """The action units that were observed. The others were inferred, or are easing to rest."""
    sided_units: Mapping[str, float] = field(default_factory=lambda: dict.fromkeys(SIDED_UNITS, 0.0))
    """0 to 1, under each name of `SIDED_UNITS`. `action_units` has the stronger side of each."""

    @property
    def curves(self) -> dict[str, float]:
        """The 61 Live Link values, in the order of the wire."""
        return {**self.blendshapes, **self.rotations}
