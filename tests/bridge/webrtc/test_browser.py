"""The pages, in real Chromium."""

import time
from contextlib import aclosing
from itertools import count

import numpy as np
import pytest
from playwright.async_api import expect

from barefaced import Arrays
from barefaced_bridge import AudioFile, MediaSettings
from fakes import runtime, until
from peers import FILMED, RESTORED, camera, chromium, guest_flags, page_shows, pitch_hz, shows, write_tone

_PITCH = """async (video, floor) => {
    while (!video.srcObject?.getAudioTracks().length) await new Promise((done) => setTimeout(done, 50));
    const context = new AudioContext(), levels = new Float32Array(16384);
    const analyser = new AnalyserNode(context, { fftSize: 32768, smoothingTimeConstant: 0 });
    context.createMediaStreamSource(video.srcObject).connect(analyser);
    for (let turn = 0; turn < 600; turn++) {
        await new Promise((done) => setTimeout(done, 50));
        analyser.getFloatFrequencyData(levels);
        const peak = Math.max(...levels);
        if (peak > floor) return levels.indexOf(peak) * context.sampleRate / 32768;
    }
}"""
_PAIR = """async ([client, endpoint, token]) => {
    const { play } = await import(client), frames = new Map(), pairs = [];
    const video = document.body.appendChild(document.createElement("video"));
    video.autoplay = video.muted = true;
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    play(video, endpoint, { token, onCurves: (message) => frames.set(message.rtp_timestamp, message.frame) });
    while (pairs.length < 20) {
        const { rtpTimestamp } = await new Promise((done) => video.requestVideoFrameCallback((_, it) => done(it)));
        context.drawImage(video, 0, 0, 1, 1);
        if (frames.has(rtpTimestamp)) pairs.push([frames.get(rtpTimestamp), context.getImageData(0, 0, 1, 1).data[1]]);
    }
    return pairs;
}"""


async def test_the_watch_page_shows_the_restored_picture_in_both_codecs(program, start):
    async with chromium(program("chromium")) as browser:
        page = await browser.new_page()
        for codec in ("h264", "vp8"):
            server = await start(MediaSettings(codec=codec))
            async with runtime(camera(), *server.sinks):
                await page.goto(server.link("watch"))
                assert await page_shows(page, "#remote", RESTORED)
        await server.revoke("watch")
        await expect(page.get_by_role("status")).to_contain_text("Ask the host for a new link")


async def test_a_call_carries_picture_and_sound_both_ways(program, start, tmp_path):
    server = await start(audio=AudioFile(write_tone(tmp_path / "host.wav")))
    async with chromium(program("chromium"), *guest_flags(tmp_path)) as browser, runtime(camera(), *server.sinks):
        host, guest = await browser.new_page(), await browser.new_page()
        await host.goto(server.link("control"))
        await expect(host.get_by_label("Call link")).to_have_value(server.link("call"))
        await guest.goto(server.link("call"))
        await guest.get_by_role("button", name="Join").click()

        assert await page_shows(guest, "#remote", RESTORED)
        assert await guest.eval_on_selector("#remote", _PITCH, -50) == pytest.approx(1000, abs=50)
        assert await page_shows(host, "#remote", FILMED)
        await expect(host.get_by_role("status")).to_contain_text("Your guest is here")
        await host.get_by_role("button", name="Hear the guest").click()
        assert await host.eval_on_selector("#remote", _PITCH, -85) > 0  # Chromium's stand-in microphone beeps.
        async with aclosing(server.guest.video()) as frames, aclosing(server.guest.audio()) as sound:
            assert shows((await anext(frames)).image, FILMED)
            async for samples in sound:
                if samples.std() > 300:
                    break
            assert samples.dtype == np.int16 and pitch_hz(samples[:, 0]) > 0

        await guest.get_by_role("button", name="Leave").click()
        await until(lambda: not server.guest.present)
        await expect(guest.get_by_role("status")).to_have_text("The call has ended.")


async def test_a_page_of_a_named_site_pairs_each_frame_with_its_curves(program, start, serve):
    def blank(request) -> None:
        request.send_response(200)
        request.send_header("Content-Type", "text/html")
        request.end_headers()

    def numbered():
        for index in count():
            time.sleep(1 / 15)
            yield np.full((48, 64, 3), 255 - 30 * (index % 8), np.uint8)

    server = await start(origins=(site := serve(blank),))
    token = server.token("watch")
    async with chromium(program("chromium")) as browser, runtime(Arrays(numbered(), live=True), *server.sinks):
        await (page := await browser.new_page()).goto(site)
        pairs = await page.evaluate(
            _PAIR, [f"{server.url}/files/{token}/webrtc/client.js", f"{server.url}/whep", token]
        )
    # On a busy machine the element may move on between the callback and the drawing.
    assert sum(index % 8 == round(level / 30) for index, level in pairs) >= 10
