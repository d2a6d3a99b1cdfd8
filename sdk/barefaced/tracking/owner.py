"""Whether the person in view is the person in the profile, judged by how well its references fit them.

It keeps a face from being put on someone else by accident. It is not authentication.
"""

import math

from barefaced.face.pose import Pose

_SURE, _LOWEST_BAR, _HIGHEST_BAR, _QUITE_UNLIKE, _GRACE = 0.75, 0.54, 0.7, 0.18, 0.08
_MEMORY_S, _HABIT_S, _GRACE_S, _ABSENCE_S = 0.4, 10.0, 0.6, 1.0
_SAME_PLACE_MM = 200, 200, 30  # Of a step: across, up, and zoom.


class OwnerCheck:
    def __init__(self) -> None:
        self.confirmed = False
        """Once the owner has been recognised, bare or worn, only a very poor fit or an absence raises a doubt."""
        self._likeness = self._usual = 0.0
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
        if not telling and likeness < self._bar and (self.confirmed or likeness > self._bar - _QUITE_UNLIKE):
            return
        elapsed_s, self._weighed_s = self._seen_s - self._weighed_s, self._seen_s
        self._likeness += (likeness - self._likeness) * (1 - math.exp(-elapsed_s / _MEMORY_S))
        self.confirmed = self._likeness > (self._bar - _QUITE_UNLIKE if self.confirmed else _SURE)
        if self.confirmed:
            self._usual += (self._likeness - self._usual) * (1 - math.exp(-elapsed_s / _HABIT_S) if self._usual else 1)

    @property
    def stranger(self) -> bool:
        """One picture says less than many, so a newcomer is given a little grace."""
        grace = _GRACE * max(1 - (self._seen_s - self._first_s) / _GRACE_S, 0)
        return not self.confirmed and self._likeness < self._bar - grace

    @property
    def _bar(self) -> float:
        """Low until the owner has been seen today, since nothing yet says how well today's light lets them fit."""
        return min(max(self._usual - _QUITE_UNLIKE, _LOWEST_BAR), _HIGHEST_BAR)
