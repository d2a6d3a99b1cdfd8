"""How the built-in stages are made. What can change during a run is in `Controls`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from barefaced.expression.neutral import Neutral
    from barefaced.expression.trained_model import TrainedModel
    from barefaced.face.rig import Rig


@dataclass(frozen=True, kw_only=True)
class Options:
    rig: Rig | None = None
    """From `barefaced calibrate`."""
    head_mounted: bool = False
    """The face fills the frame, so it is not searched for. A camera on its side does not roll the head."""
    face: Literal["largest", "central", "leftmost", "rightmost"] = "largest"
    """Which face to take when several are in view."""
    owner_only: bool = True
    """A wearer who does not look like the profile is not given its face."""
    in_place: bool = False
    """The face is painted on the frame itself, not on a copy. Only for runs in which nothing reads `frame.image`."""
    model: TrainedModel | None = None
    """From `barefaced train`."""
    neutral: Neutral | Literal["clip"] | None = None
    """The face at rest. "clip" is each video's median, for which it is read twice. By default it is the profile's,
    or else is found as the stream goes."""
