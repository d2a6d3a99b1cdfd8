"""Counts and timings, in memory that does not grow with the length of a run."""

import math
import threading
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

_BIN = math.log(1.005)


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
    compute_ms: Timing
    """Tracking, expression and synthesis for one frame, summed; without decoding, queues or encoding."""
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
        self._frames = 0
        self._dropped: Counter[str] = Counter()
        self._times: defaultdict[str, _Histogram] = defaultdict(_Histogram)
        self._sinks: defaultdict[str, _Histogram] = defaultdict(_Histogram)

    def time(self, name: str, seconds: float) -> None:
        with self._lock:
            self._times[name].add(seconds)
            self._frames += name == "tracking"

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
            return Stats(
                frames=self._frames,
                dropped=self._dropped.total(),
                dropped_at=dict(self._dropped),
                sink_latency_ms={name: times.timing() for name, times in self._sinks.items()},
                **{f"{name}_ms": self._times[name].timing() for name in names},
            )
