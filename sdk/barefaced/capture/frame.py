"""One picture and its time."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from barefaced.capture.eye_image import EyeImages
from barefaced.face.arrays import Image
from barefaced.face.outside import OutsideReading

if TYPE_CHECKING:
    from barefaced.capture.base import Capture


@dataclass(frozen=True, eq=False)
class Place:
    """Where a frame lies in the files that it was read from."""

    clip: Capture
    """The video, picture or sequence of pictures. Frames of different clips are unrelated."""
    file: Path
    index: int
    time_s: float
    """From the clip's first frame, as `index` is."""


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    """Upright and not mirrored. Stages write to it only where `in_place` is asked for."""
    time_s: float
    """Seconds on the source's clock, which starts near 0 and never runs backwards."""
    index: int = 0
    """The frame's number in its source, from 0. Dropped frames leave gaps."""
    arrived_s: float = field(default_factory=time.perf_counter)
    """`time.perf_counter()` when the frame came in; latency is measured from here."""
    eyes: EyeImages = (None, None)
    """What the left and the right eye camera showed at this time."""
    outside: OutsideReading | None = None
    """What outside trackers were saying at this time."""
    place: Place | None = None
    """None unless it came from a file."""

    def within_clip(self) -> Frame:
        """Timed and numbered as if its clip ran alone, so that its results cannot depend on what ran before."""
        place = self.place
        return replace(self, time_s=place.time_s, index=place.index) if place and place.index != self.index else self
