"""How much an open studio adds to the curves' delay: from a frame's arrival until its Live Link packet has left.

    python tools/benchmark_studio.py [--rounds 4] [--seconds 4] [--polite]

The camera is the animated portrait at 1280x720 and 30 fps, bare and then under a simulated headset. The conditions take
turns, so that a change in the machine's load falls on all of them. Beside each delay are the stage timers' mean and the
whole process's processor time for each frame, which includes decoding the clip. It needs Chromium on the PATH.

Chromium runs without a GPU, on the same cores. With --polite (Linux) it gets only the time that nothing else wants,
which stands in for a machine with cores to spare.
"""

import argparse
import asyncio
import gc
import os
import shutil
import socket
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import psutil
from playwright.async_api import Page, async_playwright, expect

import barefaced
from barefaced import FaceState, Frame, Monitor, Result, Runtime, Timing
from barefaced_bridge import LiveLink, Settings, VideoRecorder, runtime_from
from barefaced_bridge.studio.app import Studio
from barefaced_bridge.studio.looping import endless

SETTLE_S, TRIES = 1.0, 3


class Reading(NamedTuple):
    delay: Timing
    stages_ms: float
    process_ms: float


def make_clips(folder: Path) -> None:
    portrait = cv2.copyMakeBorder(cv2.resize(barefaced.astronaut(), (960, 720)), 0, 0, 160, 160, cv2.BORDER_REFLECT)
    bare = list(barefaced.animate(portrait, seconds=1.5))
    barefaced.enrol(barefaced.Arrays(bare)).profile.save(folder / "me.face")
    for name, images in {"bare": bare, "worn": list(map(barefaced.SimulatedHeadset().draw, bare))}.items():
        video = VideoRecorder(folder / f"{name}.mp4")
        video.open(Monitor(), 30)
        for index, image in enumerate(images + images[::-1]):
            video.send(Result(Frame(image, index / 30, index), FaceState(0), image=image))
        video.close()


async def delay_of(runtime: Runtime, seconds: float) -> Reading:
    with socket.socket(type=socket.SOCK_DGRAM) as unreal:
        unreal.bind(("127.0.0.1", 0))
        link = LiveLink(unreal.getsockname()[1])
        gc.freeze()  # As both commands do.
        await asyncio.sleep(SETTLE_S)
        await runtime.add_sink(link)
        before, before_s = runtime.stats, time.process_time()
        await asyncio.sleep(seconds)
        process_ms, after = 1000 * (time.process_time() - before_s), runtime.stats
        await runtime.remove_sink(link)
    frames = max(1, after.frames - before.frames)
    stages_ms = after.compute_ms.mean * after.frames - before.compute_ms.mean * before.frames
    return Reading(runtime.stats.sink_latency_ms[str(link)], stages_ms / frames, process_ms / frames)


def others_s() -> float:
    """The processor time that everything but this process and its browser has used."""
    times, me = psutil.cpu_times(), psutil.Process()
    own = 0.0
    for process in (me, *me.children(recursive=True)):
        with suppress(psutil.Error):
            own += sum(process.cpu_times()[:4])
    return times.user + times.system + getattr(times, "nice", 0) - own


async def undisturbed(runtime: Runtime, seconds: float) -> Reading:
    """Measures again if other work took over a fifth of a core meanwhile, and says so if that goes on."""
    for _ in range(TRIES):
        before_s, reading = others_s(), await delay_of(runtime, seconds)
        if others_s() - before_s < 0.2 * (SETTLE_S + seconds):
            return reading
    print("  (one measurement shared the machine with other work)", flush=True)
    return reading


async def one_round(settings: Settings, folder: Path, page: Page, measure: Callable[[str, Runtime], Awaitable[None]]):
    source = endless(barefaced.VideoFile(settings.input.source))
    async with runtime_from(settings, source, sinks=[Idle()]) as runtime:
        await measure("no studio", runtime)
    async with Studio(settings, folder / "settings.toml", folder) as studio:
        await studio.opened()
        await measure("studio, page closed", studio.desk.running.runtime)
        await page.goto(f"{studio.link}#live")
        await expect(page.locator(".viewer.playing")).to_have_count(2, timeout=60_000)
        await measure("studio, Live screen", studio.desk.running.runtime)
        await page.goto("about:blank")


class Idle(barefaced.Sink):
    """Keeps the file playing at its own rate until Live Link is added, and asks for no picture."""

    needs, live = barefaced.Needs.EXPRESSION, True

    def send(self, result: Result) -> None:
        pass


def demote_browser() -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, ProcessLookupError):
            for thread in process.threads():
                os.sched_setscheduler(thread.id, os.SCHED_IDLE, os.sched_param(0))


async def main(folder: Path, rounds: int, seconds: float, polite: bool) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = await browser.new_page(viewport={"width": 1366, "height": 768})
        for clip in ("bare", "worn"):
            source, readings = {"source": str(folder / f"{clip}.mp4")}, defaultdict(list)
            settings = Settings().updated(
                profile=str(folder / "me.face"), input=source, webrtc={"port": 0}, owner_only=False
            )

            async def measure(condition: str, runtime: Runtime, readings=readings) -> None:
                if polite:
                    demote_browser()
                readings[condition].append(await undisturbed(runtime, seconds))

            for _ in range(rounds):
                await one_round(settings, folder, page, measure)
            for condition, each in readings.items():
                added = [
                    own.delay.p50 - plain.delay.p50 for own, plain in zip(each, readings["no studio"], strict=True)
                ]
                p50, p99 = (statistics.median(getattr(one.delay, name) for one in each) for name in ("p50", "p99"))
                spread = f"{statistics.median(added):+.1f} ms ({min(added):+.1f} to {max(added):+.1f})"
                print(f"{clip}, {condition:20} median {p50:5.1f} ms, p99 {p99:5.1f} ms, added {spread}", end="; ")
                stages_ms, process_ms = map(statistics.median, zip(*(one[1:] for one in each), strict=True))
                print(f"stages {stages_ms:.1f} ms, whole process {process_ms:.1f} ms a frame", flush=True)
        await browser.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--polite", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_clips(Path(scratch))
        print(f"{os.cpu_count()} cores")
        asyncio.run(main(Path(scratch), arguments.rounds, arguments.seconds, arguments.polite))
