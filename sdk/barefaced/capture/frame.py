"""One picture and its time."""

import time
from dataclasses import dataclass, field

from barefaced.capture.eye_image import EyeImages
from barefaced.face.arrays import Image
from barefaced.face.outside import OutsideReading


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    """Upright and not mirrored. Stages never write to it."""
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
