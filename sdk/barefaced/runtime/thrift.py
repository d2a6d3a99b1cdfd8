"""When a live run should trade the picture's detail for time."""

import math

_MEMORY_S, _BEHIND = 2.0, 5.0
"""A run is behind once it has dropped frames about this often within this time. One long stall counts once."""
_FIRST_HOLD_S, _LONGEST_HOLD_S = 5.0, 160.0


class Thrift:
    """On while frames are being dropped, and for a hold after that.

    Keeping up while thrifty does not prove that full detail is affordable, so the hold doubles after each try that
    fails soon. A machine that is simply too slow then settles, instead of changing its look every few seconds.
    """

    def __init__(self) -> None:
        self.on = False
        self._dropped, self._pressure, self._hold_s = 0, 0.0, _FIRST_HOLD_S
        self._time_s = self._behind_s = self._off_s = -math.inf

    def update(self, time_s: float, dropped: int) -> None:
        """For each frame that is drawn: its time, and how many the run has dropped so far."""
        self._pressure *= math.exp(-abs(time_s - self._time_s) / _MEMORY_S)
        self._pressure += dropped > self._dropped
        self._time_s, self._dropped = time_s, dropped
        if self._pressure >= _BEHIND:
            if not self.on:
                too_soon = time_s - self._off_s < _LONGEST_HOLD_S
                self._hold_s = min(2 * self._hold_s, _LONGEST_HOLD_S) if too_soon else _FIRST_HOLD_S
            self.on, self._behind_s = True, time_s
        elif self.on and time_s - self._behind_s > self._hold_s:
            self.on, self._off_s = False, time_s

    def steer(self, synthesiser: object) -> None:
        """A run that has never been behind, as a file processed whole never is, leaves the setting to its owner."""
        if self._behind_s > -math.inf and hasattr(synthesiser, "thrifty"):
            synthesiser.thrifty = self.on
