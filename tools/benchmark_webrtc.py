"""Capture-to-display delay in Chromium at 720p30, and the server's memory, while a second viewer keeps stalling.

    python tools/benchmark_webrtc.py worn.mp4 --profile me.face                   # half a minute
    python tools/benchmark_webrtc.py worn.mp4 --transport-only --seconds 600      # the soak

The clip's first seconds are played to and fro as a camera, and the memory that they take is not counted. Delays run
from a frame's arrival in the runtime: `decoded` until Chromium hands it to its compositor, and `drawn` until the page
is called back in the refresh that draws it. Chromium's `expectedDisplayTime` is not used, for it can fall before the
frame has arrived. The second viewer is another Chromium: it is frozen until the server drops it, thawed, reconnected
and frozen again.
"""

import argparse
import asyncio
import json
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import Browser, Page

from barefaced import Arrays, Profile, Runtime, VideoFile, letterbox
from barefaced_bridge import AudioFile, MediaSettings, ServerSettings, WebRtcServer

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fakes import FakeStages
from peers import chromium

WARM_UP_S = 5
_WATCH = """async (client) => {
    const { play } = await import(client), captured = new Map();
    const video = Object.assign(document.createElement("video"), { autoplay: true, muted: true });
    document.body.replaceChildren(video);
    window.delays = { decoded: [], drawn: [], curves: [] };
    play(video, "/whep", { onCurves(message) {
        delays.curves.push(performance.timeOrigin + performance.now() - message.captured_ms);
        captured.set(message.rtp_timestamp, message.captured_ms);
        if (captured.size > 300) captured.delete(captured.keys().next().value);
    } });
    video.requestVideoFrameCallback(function shown(now, frame) {
        const since = captured.get(frame.rtpTimestamp);
        if (since) {
            delays.decoded.push(performance.timeOrigin + frame.presentationTime - since);
            delays.drawn.push(performance.timeOrigin + performance.now() - since);
        }
        video.requestVideoFrameCallback(shown);
    });
}"""
_COLLECT = "() => { const all = delays; delays = { decoded: [], drawn: [], curves: [] }; return all; }"


class Untouched(FakeStages):
    def restore(self, frame, state):
        return frame.image


def as_camera(images: list[np.ndarray]) -> Arrays:
    def paced() -> Iterator[np.ndarray]:
        for image in cycle(images + images[-2:0:-1]):
            time.sleep(-time.perf_counter() % (1 / 30))
            yield image

    return Arrays(paced(), live=True)


async def watch(page: Page, server: WebRtcServer) -> Page:
    await page.goto(server.link("watch", "/ice"))
    await page.evaluate(_WATCH, f"/files/{server.token('watch')}/webrtc/client.js")
    return page


async def keep_stalling(browser: Browser, server: WebRtcServer, stalls: list[float]) -> None:
    async def viewers(count: int) -> None:
        while server.viewers != count:  # noqa: ASYNC110
            await asyncio.sleep(0.2)

    page = await watch(await browser.new_page(), server)
    found = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
    processes = [psutil.Process(each["id"]) for each in found["processInfo"]]

    def each_process(act) -> None:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                act(process)

    while True:
        await viewers(2)
        await asyncio.sleep(1)
        try:
            each_process(psutil.Process.suspend)
            frozen_s = time.monotonic()
            await viewers(1)
            stalls.append(time.monotonic() - frozen_s)
        finally:
            each_process(psutil.Process.resume)
        await watch(page, server)


def summary(delays: dict[str, list[float]], seconds: float) -> dict[str, float]:
    figures = {"shown_fps": len(delays["drawn"]) / seconds}
    for name, values in delays.items():
        figures |= {f"{name}_p{q}_ms": np.percentile(values or [np.nan], q) for q in (50, 95, 99)}
    return {name: round(float(value), 1) for name, value in figures.items()}


async def measure(options: argparse.Namespace) -> None:
    stages = dict.fromkeys(("tracker", "estimator", "synthesiser"), Untouched()) if options.transport_only else {}
    profile, me = options.profile and Profile.load(options.profile), psutil.Process()
    audio, stalls = options.audio and AudioFile(options.audio), []
    images = [letterbox(frame.image, 1280, 720) for frame in islice(VideoFile(options.clip), 60)]
    clip_bytes = sum(image.nbytes for image in images)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        server = await enter(WebRtcServer(ServerSettings(port=0), MediaSettings(codec=options.codec), audio=audio))
        await enter(Runtime(as_camera(images), profile=profile, sinks=server.sinks, **stages))
        page = await watch(await (await enter(chromium(options.chromium))).new_page(), server)
        if not options.alone:
            staller = asyncio.create_task(keep_stalling(await enter(chromium(options.chromium)), server, stalls))
            stack.push_async_callback(asyncio.wait, [staller])
            stack.callback(staller.cancel)
        await asyncio.sleep(WARM_UP_S)
        await page.evaluate(_COLLECT)
        me.cpu_percent()
        whole, windows = {"decoded": [], "drawn": [], "curves": []}, max(1, round(options.seconds / 60))
        for window in range(1, windows + 1):
            await asyncio.sleep(window_s := options.seconds / windows)
            delays = await page.evaluate(_COLLECT)
            whole = {name: whole[name] + delays[name] for name in whole}
            machine = {"rss_mb": (me.memory_info().rss - clip_bytes) >> 20, "cpu_percent": me.cpu_percent()}
            machine |= {"load": round(psutil.getloadavg()[0], 1), "stalls": len(stalls)}
            print(json.dumps({"at_s": window * window_s, **summary(delays, window_s), **machine}), flush=True)
        print(json.dumps({**summary(whole, options.seconds), "stalled_s": round(sum(stalls))}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--profile", type=Path)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--codec", choices=["h264", "vp8"], default="h264")
    parser.add_argument("--audio", type=Path, help="a sound file to send too")
    parser.add_argument("--transport-only", action="store_true", help="no tracking or synthesis")
    parser.add_argument("--alone", action="store_true", help="no stalling viewer")
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    asyncio.run(measure(parser.parse_args()))
