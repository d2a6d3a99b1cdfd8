"""Whether the person in view is the person in the profile, judged by how well its references fit them.

It keeps a face from being put on someone else by accident. It is not authentication.
"""

import math

from barefaced.face.pose import Pose

_SURE, _LIKELY, _AT_FIRST, _HOPELESS = 0.78, 0.68, 0.59, 0.52
_MEMORY_S, _GRACE_S, _ABSENCE_S = 0.4, 0.6, 1.0
_SAME_PLACE_MM = 200, 200, 30  # Of a step: across, up, and zoom.


class OwnerCheck:
    def __init__(self) -> None:
        self.confirmed = False
        """Once the owner has been recognised, bare or worn, they are not doubted until they have been out of view."""
        self._likeness = 0.0
        self._first_s = self._weighed_s = self._seen_s = -math.inf
        self._pose: Pose | None = None

    def see(self, time_s: float, pose: Pose) -> None:
        """Call for each frame with a head in it. One that is far from the last is another, and gets no grace."""
        last, self._pose = self._pose or pose, pose
        if not 0 <= time_s - self._seen_s < _ABSENCE_S:
            self.confirmed, self._first_s, self._weighed_s, self._likeness = False, time_s, -math.inf, 1.0
        elif abs(last.step_to(pose)[3:] / _SAME_PLACE_MM).max() > 1:
            self.confirmed, self._first_s, self._weighed_s, self._likeness = False, -math.inf, -math.inf, 0.0
        self._seen_s = time_s

    def weigh(self, likeness: float, telling: bool = True) -> None:
        """A picture that is not `telling` can speak for the person, but against them only if it is quite unlike."""
        if not telling and _HOPELESS < likeness < _LIKELY:
            return
        kept = math.exp((self._weighed_s - self._seen_s) / _MEMORY_S)
        self._likeness, self._weighed_s = kept * self._likeness + (1 - kept) * likeness, self._seen_s
        self.confirmed = self.confirmed or self._likeness > _SURE

    @property
    def stranger(self) -> bool:
        """One picture says less than many, so the bar starts low."""
        settled = min((self._seen_s - self._first_s) / _GRACE_S, 1)
        return not self.confirmed and self._likeness < _AT_FIRST + settled * (_LIKELY - _AT_FIRST)
