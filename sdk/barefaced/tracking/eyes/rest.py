"""What is usual for one eye in one headset, learnt as it goes."""

import statistics


class Rest:
    """A value's resting level: a median that the first moments set, and that then moves only slowly.

    A mean, or a quick median, would follow a long frown or a long look to one side and so erase it.
    """

    def __init__(self, drift_per_s: float, start: float | None = None, quick_s: float = 0.3) -> None:
        self._drift_per_s, self._quick_s = drift_per_s, quick_s
        self._first: list[float] = []
        self._seen_s = 0.0
        self.value = start

    def learn(self, measured: float, dt_s: float) -> float:
        self._seen_s += dt_s
        if self.value is None or (self._seen_s <= self._quick_s and len(self._first) < 200):
            self._first.append(measured)
            self.value = float(statistics.median(self._first))
        else:
            reach = self._drift_per_s * dt_s
            self.value += min(max(measured - self.value, -reach), reach)
        return self.value
