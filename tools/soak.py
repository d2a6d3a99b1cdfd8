"""Runs the real stages for a long time, and checks that memory, delay and the face's place stay flat.

    python tools/soak.py VIDEO PROFILE [--minutes 10]     in real time, as from a camera
    python tools/soak.py VIDEO PROFILE --day [HOURS]      24 hours with no break, as fast as possible
    python tools/soak.py VIDEO PROFILE --cycles           a hundred runs, each opened and closed

A short video of a wearer is played forwards and backwards. Curves go to a socket of the script's own, and the table to
a temporary file. Drift is how far the hidden eye corners are, on average, from where they first were in the same
pictures. The exit status is 1 if the end is worse than the start by more than the limits below.

The day's frames are stamped just under a second apart, the most that the tracker takes as unbroken. So whatever adapts
with time sees a whole day, but whatever counts frames sees only 96,000, which is 53 minutes at 30 fps.
"""

import argparse
import asyncio
import itertools
import math
import socket
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np
import psutil

from barefaced import Arrays, Frame, Profile, Runtime, Sink, VideoFile
from barefaced.tracking.tracker import _LONGEST_GAP_S
from barefaced_bridge import CsvRecorder, LiveLink

MORE_MB, MORE_DELAY, DRIFT_MM = 20, 1.5, 1.5
PICTURES, SPELLS = 100, 12
DAY_STEP_S = 0.9 * _LONGEST_GAP_S
EYE_CORNERS = [33, 133, 362, 263]


class Loop:
    """A `live` one plays at the video's rate, and any other is stamped `DAY_STEP_S` apart."""

    def __init__(self, video, seconds, *, live):
        clip = VideoFile(video)
        images = [frame.image for frame in itertools.islice(clip, PICTURES)]
        self.images, self.live = images + images[-2:0:-1], live
        self.fps = clip.fps if live else 1 / DAY_STEP_S
        self.spell_frames = math.ceil(seconds * self.fps / SPELLS)

    def frames(self, monitor):
        began_s = time.perf_counter()
        for index in range(SPELLS * self.spell_frames):
            time_s = index / self.fps
            if self.live and monitor.stopping.wait(began_s + time_s - time.perf_counter()):
                return
            yield Frame(self.images[index % len(self.images)].copy(), time_s, index)


@dataclass
class Row:
    minute: float
    frames: int
    tracked: float
    memory_mb: float
    threads: int
    delay_p50_ms: float
    delay_p99_ms: float
    drift_mm: float


class Gauge(Sink):
    """Prints a row for each spell."""

    def __init__(self, loop):
        self.loop, self.rows, self._first = loop, [], {}
        self._spell, self._delays_ms, self._offsets_mm = 0, [], []
        print(*(f"{field.name:>13}" for field in fields(Row)))

    def send(self, result):
        frame, state = result.frame, result.state
        if frame.index // self.loop.spell_frames != self._spell:
            self.close()
            self._spell = frame.index // self.loop.spell_frames
        self._delays_ms.append(1000 * (time.perf_counter() - frame.arrived_s))
        if state.tracked:
            corners = state.landmarks[EYE_CORNERS, :2]
            first = self._first.setdefault(frame.index % len(self.loop.images), corners)
            self._offsets_mm.append((corners - first) / state.pose.px_per_mm)

    def close(self):
        me, count = psutil.Process(), len(self._delays_ms)
        drift_mm = np.linalg.norm(np.mean(self._offsets_mm, 0), axis=1).mean() if self._offsets_mm else np.inf
        minute = self._spell * self.loop.spell_frames / self.loop.fps / 60
        counts = minute, count, len(self._offsets_mm) / count
        used = me.memory_info().rss / 2**20, me.num_threads()
        self.rows.append(Row(*counts, *used, *np.percentile(self._delays_ms, [50, 99]), drift_mm))
        print(*(f"{value:13.2f}" for value in astuple(self.rows[-1])), flush=True)
        self._delays_ms, self._offsets_mm = [], []


def faults(rows):
    """The first spell fills the caches, so the three after it are compared with the last three."""
    start, end = (Row(*np.median([astuple(row) for row in part], 0)) for part in (rows[1:4], rows[-3:]))
    checks = {
        "memory grew": end.memory_mb > start.memory_mb + MORE_MB,
        "threads were left": end.threads > start.threads,
        "the delay grew": end.delay_p50_ms > start.delay_p50_ms * MORE_DELAY,
        "the face drifted": not end.drift_mm < DRIFT_MM,
        "the face is lost more often": end.tracked < start.tracked - 0.01,
    }
    return [fault for fault, found in checks.items() if found]


@contextmanager
def outputs():
    """Gives a function that makes a Live Link sink and a table."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp, tempfile.TemporaryDirectory() as folder:
        udp.bind(("127.0.0.1", 0))
        yield lambda: (LiveLink(f"127.0.0.1:{udp.getsockname()[1]}"), CsvRecorder(Path(folder, "soak.csv")))


async def soak(loop, profile):
    with outputs() as sinks:
        gauge, (link, table) = Gauge(loop), sinks()
        link.live = loop.live  # Or the day would be played at its own rate.
        async with Runtime(loop, profile=profile, sinks=[gauge, link, table]) as run:
            await run.wait()
    stats = run.stats
    print(f"{stats.frames} frames, {stats.dropped} dropped, {stats.dropouts} dropouts, compute {stats.compute_ms}")
    return faults(gauge.rows)


async def cycles(video, profile):
    images, me, rows = [frame.image for frame in itertools.islice(VideoFile(video), 2)], psutil.Process(), []
    with outputs() as sinks:
        for cycle in range(1, 101):
            async with Runtime(Arrays(images), profile=profile, sinks=sinks()) as run:
                async for _ in run.results():
                    break
            if cycle % 20 == 0:
                await asyncio.sleep(0.2)  # The system still counts a thread for a moment after it has been joined.
                held = {"threads": me.num_threads(), "tasks": len(asyncio.all_tasks()), "files": len(me.open_files())}
                rows.append(held | {"sockets": len(me.net_connections("all")), "MB": me.memory_info().rss >> 20})
                print(cycle, rows[-1], flush=True)
    return [f"{name} grew" for name, first in rows[0].items() if rows[-1][name] > first + MORE_MB * (name == "MB")]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video")
    parser.add_argument("profile")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--day", type=float, nargs="?", const=24, metavar="HOURS")
    parser.add_argument("--cycles", action="store_true")
    options = parser.parse_args()
    profile = Profile.load(options.profile)
    if options.cycles:
        found = asyncio.run(cycles(options.video, profile))
    else:
        seconds = options.day * 3600 if options.day else options.minutes * 60
        found = asyncio.run(soak(Loop(options.video, seconds, live=not options.day), profile))
    print("; ".join(found) or "Flat.")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
