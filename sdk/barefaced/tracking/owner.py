"""Whether the person in view is the person in the profile.

It keeps a face from being put on someone else by accident. It is not authentication.
"""

import math

from barefaced.face.pose import Pose

# Scores are about log odds. An owner usually has 10 to 30, and someone else -20 to 2.
_SURE, _UNLIKE, _FIRST_BAR, _LOWEST_BAR, _HIGHEST_BAR, _BELOW_USUAL = 11.0, 2.0, 4.5, 5.5, 7.5, 8.0
_HYSTERESIS, _BENEFIT_OF_DOUBT, _GRACE_S = 1.0, 3.0, 0.6
_MEMORY_S, _HABIT_S, _ABSENCE_S = 0.4, 10.0, 1.0
_EVERY_S = {False: 0.06, True: 1.0}  # By whether the owner is confirmed.
_SAME_PLACE_MM = 200, 200, 30  # Of a step: across, up, and zoom.


def score_of(log_odds: float, fit: float) -> float:
    """From the likeness network's verdict, and from how well the views correlate with the picture once aligned."""
    return log_odds + 20 * (fit - 0.6)


class OwnerCheck:
    def __init__(self) -> None:
        self.confirmed = False
        """Once the owner has been recognised, bare or worn, only a very poor score or an absence raises a doubt."""
        self.stranger = False
        self._score = self._usual = 0.0
        self._looks = 0
        self._first_s = self._weighed_s = self._seen_s = -math.inf
        self._pose: Pose | None = None

    def see(self, time_s: float, pose: Pose) -> None:
        """Call for each frame with a head in it. One that is far from the last, or long after it, is judged afresh."""
        last, self._pose = self._pose or pose, pose
        if not 0 <= time_s - self._seen_s < _ABSENCE_S or abs(last.step_to(pose)[3:] / _SAME_PLACE_MM).max() > 1:
            self.confirmed = self.stranger = False
            self._looks, self._first_s, self._weighed_s = 0, time_s, -math.inf
        self._seen_s = time_s

    def is_due(self, busy: bool) -> bool:
        return self._seen_s - self._weighed_s > _EVERY_S[self.confirmed] * (3 if busy else 1)

    def weigh(self, score: float, telling: bool = True) -> None:
        """A picture that is not `telling` can speak for the person, but against them only if it is quite unlike."""
        elapsed_s, self._weighed_s = self._seen_s - self._weighed_s, self._seen_s
        if self.confirmed and not telling:
            return
        self._looks += 1
        self._score += (score - self._score) * max(1 / self._looks, 1 - math.exp(-elapsed_s / _MEMORY_S))
        self.confirmed = self._score > (_UNLIKE if self.confirmed else _SURE)
        if self.confirmed:
            self._usual += (self._score - self._usual) * (1 - math.exp(-elapsed_s / _HABIT_S) if self._usual else 1)
        self.stranger = not self.confirmed and self._score < self._bar - _BENEFIT_OF_DOUBT * (not telling)

    @property
    def _bar(self) -> float:
        """A first picture is often poorly aligned, and until the owner has been seen, nothing says how they score."""
        settled = min(max(self._usual - _BELOW_USUAL, _LOWEST_BAR), _HIGHEST_BAR)
        waited = min((self._seen_s - self._first_s) / _GRACE_S, 1)
        return _FIRST_BAR + (settled - _FIRST_BAR) * waited + _HYSTERESIS * self.stranger
