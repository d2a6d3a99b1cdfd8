"""Playing recorded frames at their own rate."""

import threading
import time


class Pacer:
    """The first frame is due at once, and each later one as long after it as its time says."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._zero_s: float | None = None

    def wait(self, time_s: float) -> None:
        now_s = time.perf_counter()
        if self._zero_s is None:
            self._zero_s = now_s - time_s
        # On Windows only `sleep` has a timer finer than 16 ms, so it takes the last stretch.
        while (left_s := self._zero_s + time_s - time.perf_counter()) > 0 and not self._stopping.is_set():
            time.sleep(min(left_s, 0.05))

    def reset(self) -> None:
        self._zero_s = None
