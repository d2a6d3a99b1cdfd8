"""Counts and timings, in memory that does not grow with the length of a run."""

import math
import sys
import threading
import time
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

_BIN = math.log(1.005)

work_clock = time.perf_counter if sys.platform == "win32" else time.thread_time
"""The thread's own processor time: waiting for the GIL or a core is not work. Windows counts that in steps of 15 ms."""


@dataclass(frozen=True)
class Timing:
    """Milliseconds. The percentiles are rounded up by at most half a percent."""

    mean: float = 0.0
    p50: float = 0.0
    p99: float = 0.0


@dataclass(frozen=True)
class Stats:
    frames: int
    """Frames that were tracked."""
    dropped: int
    """The sum of `dropped_at`."""
    dropped_at: dict[str, int]
    """Under "tracking", "synthesis" or a sink's name: the frames that it was too slow to take."""
    dropouts: int
    """The times that a tracked face was lost, or its camera fell silent, for longer than is bridged."""
    dropouts_per_minute: float
    compute_ms: Timing
    """Processor time for one frame's tracking, expression and synthesis; without decoding, queues or encoding."""
    process_ms_per_frame: float
    """The whole process's processor time for each frame, from the first to the latest: decoding, encoding and all."""
    latency_ms: Timing
    """From a frame's arrival until its last stage is done."""
    tracking_ms: Timing
    expression_ms: Timing
    synthesis_ms: Timing
    sink_latency_ms: dict[str, Timing]
    """From a frame's arrival until each sink has sent it."""

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class _Histogram:
    def __init__(self) -> None:
        self._bins: Counter[int] = Counter()
        self._total_ms = self._most_ms = 0.0

    def add(self, seconds: float) -> None:
        ms = max(seconds * 1000, 1e-3)
        self._bins[math.ceil(math.log(ms) / _BIN)] += 1
        self._total_ms += ms
        self._most_ms = max(self._most_ms, ms)

    def timing(self) -> Timing:
        if not (count := self._bins.total()):
            return Timing()
        figures = self._total_ms / count, self._ranked(count * 0.5), self._ranked(count * 0.99)
        return Timing(*(round(figure, 3) for figure in figures))

    def _ranked(self, rank: float) -> float:
        for index in sorted(self._bins):
            rank -= self._bins[index]
            if rank <= 0:
                break
        return min(math.exp(index * _BIN), self._most_ms)


class Meter:
    """Safe to use from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._frames = self._dropouts = 0
        self._tracked, self._time_s = False, 0.0
        self._first_process_s = self._process_s = 0.0
        self._dropped: Counter[str] = Counter()
        self._times: defaultdict[str, _Histogram] = defaultdict(_Histogram)
        self._sinks: defaultdict[str, _Histogram] = defaultdict(_Histogram)

    def time(self, name: str, seconds: float) -> None:
        with self._lock:
            self._times[name].add(seconds)
            if name == "tracking":
                self._frames, self._process_s = self._frames + 1, time.process_time()
                self._first_process_s = self._first_process_s or self._process_s

    def saw(self, time_s: float, *, tracked: bool, new_clip: bool = False) -> None:
        with self._lock:
            self._dropouts += self._tracked and not tracked and not new_clip
            self._tracked, self._time_s = tracked, time_s

    def dropped_at(self, *places: str) -> int:
        with self._lock:
            return sum(self._dropped[where] for where in places)

    def sent(self, sink: str, latency_s: float) -> None:
        with self._lock:
            self._sinks[sink].add(latency_s)

    def drop(self, where: str, count: int) -> None:
        if count:
            with self._lock:
                self._dropped[where] += count

    def snapshot(self) -> Stats:
        with self._lock:
            names = "compute", "latency", "tracking", "expression", "synthesis"
            process_ms = 1000 * (self._process_s - self._first_process_s)
            return Stats(
                frames=self._frames,
                dropped=self._dropped.total(),
                dropped_at=dict(self._dropped),
                dropouts=self._dropouts,
                dropouts_per_minute=round(60 * self._dropouts / self._time_s, 3) if self._time_s > 0 else 0.0,
                process_ms_per_frame=round(process_ms / max(self._frames - 1, 1), 3),
                sink_latency_ms={name: times.timing() for name, times in self._sinks.items()},
                **{f"{name}_ms": self._times[name].timing() for name in names},
            )
