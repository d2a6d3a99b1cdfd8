"""Both eyes at once: `EyePair().track(frame.eyes)`."""

from dataclasses import replace

import cv2

from barefaced.capture.eye_image import EyeImage, EyeImages
from barefaced.face.eye import EyeReading, Side
from barefaced.tracking.eyes.tracker import EyeTracker

_SIDES = (Side.LEFT, Side.RIGHT)
_SWAPPED_ODDS = 2.0
"""The log odds, summed over both cameras, at which they are taken to show each other's eyes."""
_UNNOTICED = 0.3
"""How much further than both its neighbours a skipped picture's lid must be shut to be shown in their place."""


class EyePair:
    """Tracks each eye by itself, so that a wink is one-sided, and notices cameras that were plugged in swapped.

    Real cameras send the odd black or torn picture, so the last good reading stands in for up to `bridge_s`.
    """

    def __init__(self, bridge_s: float = 0.12) -> None:
        self._bridge_s = bridge_s
        self._streams = [_Stream(side, self._bridge_s) for side in _SIDES]
        self._crossed = False

    def track(self, eyes: EyeImages) -> tuple[EyeReading | None, EyeReading | None]:
        """The readings of the left eye and the right; None for one with no picture."""
        readings = self._read(eyes)
        odds = [stream.tracker.contrary if stream.tracker else 0.0 for stream in self._streams]
        # One mirrored camera is a mount. Two are far more often a pair of cables in each other's sockets.
        contrary = min(odds) > 0 and sum(odds) > _SWAPPED_ODDS
        if contrary and all(eye and (eye.mount is None or eye.mount.found) for eye in eyes):
            self._streams = [_Stream(side, self._bridge_s) for side in _SIDES]
            self._crossed, contrary = not self._crossed, False
            readings = self._read(eyes)
        left, right = (r and replace(r, swapped=True) if self._crossed or contrary else r for r in readings)
        return left, right

    def _read(self, eyes: EyeImages) -> list[EyeReading | None]:
        pictures = eyes
        if self._crossed:
            # A mount is remembered for the camera on one eye, whichever socket that camera is in.
            (left, right), mounts = eyes, [eye.mount if eye else None for eye in eyes]
            pictures = right and replace(right, mount=mounts[0]), left and replace(left, mount=mounts[1])
        return [stream.read(eye) if eye else None for stream, eye in zip(self._streams, pictures, strict=True)]


class _Stream:
    def __init__(self, side: Side, bridge_s: float) -> None:
        self._side, self._bridge_s = side, bridge_s
        self.tracker: EyeTracker | None = None
        self._last: EyeReading | None = None
        self._good: EyeReading | None = None

    def read(self, eye: EyeImage) -> EyeReading:
        tracker = self.tracker = self.tracker or EyeTracker(self._side, eye.mount)
        before = now = self._last
        between = None
        if now is None or now.time_s != eye.time_s:
            if before and before.ok and (odd := _odd_one_out(before, eye)):
                between = tracker.track(odd.image, odd.time_s)
            now = self._last = tracker.track(eye.image, eye.time_s)
        if not now.ok:
            return self._good if self._good and 0 < now.time_s - self._good.time_s < self._bridge_s else now
        self._good = now
        if before and between and between.openness < min(before.openness, now.openness) - _UNNOTICED:
            return between
        return now


def _odd_one_out(before: EyeReading, eye: EyeImage) -> EyeImage | None:
    """The skipped picture, if any, that is less like both of its neighbours than they are like each other."""
    skipped = [other for other in eye.skipped if other.image.shape == eye.image.shape == before.image.shape]
    if not skipped:
        return None
    step = max(len(eye.image) // 40, 1)
    ends = [before.image[::step, ::step].copy(), eye.image[::step, ::step].copy()]
    oddness = [min(cv2.norm(other.image[::step, ::step], end, cv2.NORM_L1) for end in ends) for other in skipped]
    apart = cv2.norm(ends[0], ends[1], cv2.NORM_L1)
    return skipped[oddness.index(max(oddness))] if max(oddness) > 1.2 * apart else None
