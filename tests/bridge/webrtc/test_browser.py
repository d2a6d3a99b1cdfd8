"""The pages, in real Chromium."""

from contextlib import aclosing

import cv2
import numpy as np
import pytest
from playwright.async_api import expect

from barefaced_bridge import AudioFile, MediaSettings
from fakes import PATIENCE_S, runtime, until
from peers import FILMED, RESTORED, camera, chart, chromium, page_shows, pitch_hz, shows, write_tone

expect.set_options(timeout=1000 * PATIENCE_S)

_PITCH = """async (video) => {
    while (!video.srcObject?.getAudioTracks().length) await new Promise((done) => setTimeout(done, 50));
    const context = new AudioContext(), analyser = context.createAnalyser(), levels = new Float32Array(1024);
    context.createMediaStreamSource(video.srcObject).connect(analyser);
    for (let turn = 0; turn < 600; turn++) {
        await new Promise((done) => setTimeout(done, 50));
        analyser.getFloatFrequencyData(levels);
        const peak = Math.max(...levels);
        if (peak > -45) return levels.indexOf(peak) * context.sampleRate / 2048;
    }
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
    planes = cv2.cvtColor(chart(), cv2.COLOR_BGR2YUV_I420).tobytes()
    (tmp_path / "guest.y4m").write_bytes(b"YUV4MPEG2 W160 H96 F15:1 Ip A1:1 C420jpeg\n" + (b"FRAME\n" + planes) * 2)
    devices = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    devices.append(f"--use-file-for-fake-video-capture={tmp_path / 'guest.y4m'}")
    server = await start(audio=AudioFile(write_tone(tmp_path / "host.wav")))
    async with chromium(program("chromium"), *devices) as browser, runtime(camera(), *server.sinks):
        host, guest = await browser.new_page(), await browser.new_page()
        await host.goto(server.link("control"))
        await expect(host.get_by_label("Call link")).to_have_value(server.link("call"))
        await guest.goto(server.link("call"))
        await guest.get_by_role("button", name="Join").click()

        assert await page_shows(guest, "#remote", RESTORED)
        assert await guest.eval_on_selector("#remote", _PITCH) == pytest.approx(1000, abs=50)
        assert await page_shows(host, "#remote", FILMED)
        await expect(host.get_by_role("status")).to_contain_text("Your guest is here")
        await host.get_by_role("button", name="Hear the guest").click()
        assert await host.eval_on_selector("#remote", _PITCH) > 0  # Chromium's stand-in microphone beeps.
        async with aclosing(server.guest.video()) as frames, aclosing(server.guest.audio()) as sound:
            assert shows((await anext(frames)).image, FILMED)
            async for samples in sound:
                if samples.std() > 300:
                    break
            assert samples.dtype == np.int16 and pitch_hz(samples[:, 0]) > 0

        await guest.get_by_role("button", name="Leave").click()
        await until(lambda: not server.guest.present)
        await expect(guest.get_by_role("status")).to_have_text("The call has ended.")
