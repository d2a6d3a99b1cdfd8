"""Whether the person in view is the person in the profile.

It keeps a face from being put on someone else by accident. It is not authentication.
"""

import math

from barefaced.face.pose import Pose

# Scores are about log odds. An owner usually has 10 to 30, and someone else -20 to 2.
_SURE, _LOST, _FIRST_BAR, _LOWEST_BAR, _HIGHEST_BAR, _BELOW_USUAL = 11.0, 2.0, 4.5, 5.5, 7.5, 8.0
_UNLIKE = -3.0  # Of the network's own log odds, which stay near 0 for a face that is merely covered or dark.
_HYSTERESIS, _GRACE_S, _TELLING = 1.0, 0.6, 0.6
_ONE_LOOK = 0.4  # What it counts for against a confirmed owner, so that it takes two or three to lose them.
_MEMORY_S, _HABIT_S, _ABSENCE_S = 0.4, 10.0, 1.0
_SOON_S, _LATER_S, _SLUMP = 0.06, 1.0, 0.25
_SAME_PLACE_MM = 200, 200, 30  # Of a step: across, up, and zoom.


class OwnerCheck:
    def __init__(self) -> None:
        self.confirmed = False
        """Once the owner has been recognised, bare or worn, only another's face or an absence raises a doubt."""
        self.stranger = False
        self._score = self._usual = self._fit = self._wait_s = 0.0
        self._looks = 0
        self._first_s = self._looked_s = self._seen_s = -math.inf
        self._pose: Pose | None = None

    def see(self, time_s: float, pose: Pose) -> None:
        """Call for each frame with a head in it. One that is far from the last, or long after it, is judged afresh."""
        last, self._pose = self._pose or pose, pose
        if not 0 <= time_s - self._seen_s < _ABSENCE_S or abs(last.step_to(pose)[3:] / _SAME_PLACE_MM).max() > 1:
            self.confirmed = self.stranger = False
            self._looks, self._first_s, self._looked_s = 0, time_s, -math.inf
        self._seen_s = time_s

    def is_due(self, fit: float, busy: bool) -> bool:
        """Whether to `weigh` this frame, which is sooner if the fit has slumped, and later if the frame is `busy`."""
        wait_s = _SOON_S if fit < self._fit - _SLUMP else self._wait_s
        return self._seen_s - self._looked_s > wait_s * (3 if busy else 1)

    def weigh(self, log_odds: float, fit: float, shown: float = 1.0) -> None:
        """Takes the likeness network's verdict, the aligned views' correlation, and the share of the lips in view.

        A known owner, or a face that hardly shows, is doubted only if it is plainly another's.
        """
        elapsed_s, self._looked_s, self._fit = self._seen_s - self._looked_s, self._seen_s, fit
        score = log_odds + 20 * (fit - 0.6) + 10 * (1 - max(shown, _TELLING))
        passes = score >= self._bar
        if passes or log_odds < _UNLIKE or (shown > _TELLING and not self.confirmed):
            self._take(score, elapsed_s)
        self._wait_s = _LATER_S if self.confirmed and passes else _SOON_S

    def _take(self, score: float, elapsed_s: float) -> None:
        self._looks += 1
        share = max(1 / self._looks, 1 - math.exp(-elapsed_s / _MEMORY_S))
        self._score += (score - self._score) * (_ONE_LOOK if self.confirmed else share)
        self.confirmed = self._score > (_LOST if self.confirmed else _SURE)
        if self.confirmed:
            self._usual += (self._score - self._usual) * (1 - math.exp(-elapsed_s / _HABIT_S) if self._usual else 1)
        self.stranger = not self.confirmed and self._score < self._bar

    @property
    def _bar(self) -> float:
        """A first picture is often poorly aligned, and until the owner has been seen, nothing says how they score."""
        settled = min(max(self._usual - _BELOW_USUAL, _LOWEST_BAR), _HIGHEST_BAR)
        waited = min((self._seen_s - self._first_s) / _GRACE_S, 1)
        return _FIRST_BAR + (settled - _FIRST_BAR) * waited + _HYSTERESIS * self.stranger
