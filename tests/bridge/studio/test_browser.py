"""The page in real Chromium, with a clip as the camera."""

import asyncio
import time
from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from playwright.async_api import expect

import barefaced
from barefaced_bridge import LiveLinkPacket, VideoRecorder
from fakes import picture, record, replace_stages, result, until
from peers import FILMED, chart, chromium, guest_flags, page_shows

PATIENCE_MS = 90_000
NAME = "<img src=x> ../Eileen"
COUNT_TONES = "window.tones = []; OscillatorNode.prototype.start = function () { tones.push(this.frequency.value); };"
WATCH_COVERAGE = """void new MutationObserver(() => (window.covered ||= !!document.querySelector(".coverage .seen")))
    .observe(document.body, { subtree: true, childList: true, attributes: true })"""
MIDDLE = """(video) => {
    const context = new OffscreenCanvas(320, 240).getContext("2d");
    context.drawImage(video, 0, 0, 320, 240);
    const { data } = context.getImageData(145, 92, 30, 16);
    return data.reduce((sum, value, at) => sum + (at % 4 ? 0 : value), 0) / (data.length / 4);
}"""

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
async def page(program, tmp_path):
    """Fails the test if a script throws, the security policy is broken, or anything is asked of another host."""
    async with chromium(program("chromium"), *guest_flags(tmp_path)) as browser:
        page, faults = await browser.new_page(viewport={"width": 390, "height": 700}), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        await page.add_init_script(COUNT_TONES + "OscillatorNode.prototype.stop = () => {};")
        yield page
        assert faults == []


async def enter(page, label, text):
    await page.get_by_label(label, exact=True).fill(text)
    await page.keyboard.press("Enter")


async def press(page, role, name):
    """By keyboard, once it can be used."""
    control = page.get_by_role(role, name=name)
    await expect(control).to_be_enabled()
    await control.press("Space" if role == "switch" else "Enter")


async def visit(page, screen):
    await page.get_by_role("navigation").get_by_role("link", name=screen).press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_have_text(screen)
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def hears(page, pitches):
    await page.wait_for_function("(pitches) => tones.join().includes(pitches.join())", arg=pitches)


async def shows_skin_at_the_eyes(page, label, skin):
    """The simulated headset's front is black."""
    video = await page.get_by_label(label, exact=True).and_(page.locator(".playing video")).element_handle()
    await page.wait_for_function(f"(video) => (({MIDDLE})(video) > 140) === {str(skin).lower()}", arg=video)


def write_clips(folder):
    small = cv2.resize(barefaced.astronaut(), (320, 240), interpolation=cv2.INTER_AREA)
    images, headset = list(barefaced.animate(small, seconds=1, fps=8)), barefaced.SimulatedHeadset()
    for name, frames in {
        "bare": images,
        "worn": list(map(headset.draw, images)),
        "empty": [np.zeros_like(small)],
    }.items():
        there_and_back = enumerate(frames + frames[::-1])
        record(VideoRecorder(folder / f"{name}.mkv"), (result(at, image, at / 8) for at, image in there_and_back), 8)


async def test_from_a_first_run_to_a_restored_face(page, start, tmp_path, receiver):
    await asyncio.to_thread(write_clips, tmp_path)
    client, status = await start(enrolment_s=6, owner_only=False), page.locator("#status")
    await page.goto(client.studio.link)
    await expect(page.locator("main .card").first).to_contain_text("The virtual camera is not available")
    await enter(page, "Or a stream, serial port or video file", "gone.mp4")
    await expect(page.locator("#toasts")).to_contain_text("gone.mp4 does not exist")
    await enter(page, "Or a stream, serial port or video file", str(tmp_path / "bare.mkv"))
    await shows_skin_at_the_eyes(page, "Preview", True)
    await press(page, "button", "Continue")

    await page.evaluate(WATCH_COVERAGE)
    await press(page, "button", "New profile")
    await page.wait_for_function("() => window.covered")
    await shows_skin_at_the_eyes(page, "With a simulated headset", False)
    await shows_skin_at_the_eyes(page, "Restored", True)
    assert not (tmp_path / "profiles").exists()
    await enter(page, "Name", NAME)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Live")

    await client.do("change", settings={"input": {"source": str(tmp_path / "worn.mkv")}})
    await expect(status).to_contain_text("Headset removed")
    await shows_skin_at_the_eyes(page, "Camera", False)
    await shows_skin_at_the_eyes(page, "Restored", True)
    await expect(page.get_by_role("img", name="The aligned face and its HOG")).to_be_visible()
    await expect(page.get_by_role("meter", name="AU25")).not_to_have_attribute("aria-valuenow", "0")
    await press(page, "button", "Landmarks")
    for canvas in ("canvas.overlay", "canvas.head"):
        drawing = f"document.querySelector('{canvas}').toDataURL()"
        await page.wait_for_function(f"(before) => {drawing} !== before", arg=await page.evaluate(drawing))

    await visit(page, "Outputs")
    await page.get_by_role("group", name="Live Link").get_by_label("Address").fill(str(receiver.getsockname()[1]))
    await press(page, "switch", "Live Link")
    assert LiveLinkPacket.decode(await asyncio.to_thread(receiver.recv, 1024)).subject == "Barefaced"

    await visit(page, "Profile")
    await expect(page.get_by_role("heading", level=3)).to_have_text(NAME)
    assert barefaced.Profile.load(client.saved.profile).views
    await press(page, "button", "Delete")
    await press(page.get_by_role("dialog"), "button", "Delete")
    await expect(status).to_contain_text("Enrol first")
    await until(lambda: not list((tmp_path / "profiles").iterdir()))

    await page.evaluate("tones.length = 0")
    for clip, pitches in (("bare", [660, 880]), ("empty", [440, 294])):
        await client.do("change", settings={"input": {"source": str(tmp_path / f"{clip}.mkv")}})
        await hears(page, pitches)


async def test_tuning_a_countdown_and_a_guest(page, start, clip, monkeypatch):
    replace_stages(monkeypatch.setattr)
    client = await start(input={"source": clip})
    await page.goto(client.studio.link + "#live")
    await press(page, "button", "Put the headset on")
    await hears(page, [523] * 7 + [784] * 3)
    await page.keyboard.press("Escape")

    await visit(page, "Tuning")
    await page.get_by_role("slider", name="Smile").press("ArrowRight")
    await client.heard("state", lambda state: not state["first_run"])
    await press(page, "switch", "Mirror the avatar")
    await until(lambda: client.studio.desk.settings.mirror.avatar)
    assert client.studio.desk.run.runtime.controls.tuning["MouthSmile"].gain == 1.05

    await visit(page, "Outputs")
    await press(page, "switch", "Virtual camera")
    await expect(page.get_by_role("group", name="Virtual camera")).to_contain_text("Failed")
    await expect(page.get_by_role("switch", name="Virtual camera")).not_to_be_checked()
    guest, links = await page.context.browser.new_page(), page.get_by_role("group", name="Call link")
    await guest.goto(await links.get_by_role("textbox").input_value())
    await press(guest, "button", "Join")
    await expect(links).to_contain_text("Your guest is here")
    assert await page_shows(page, ".guest video", FILMED)
    await page.wait_for_function(
        "(video) => !video.muted && video.srcObject.getAudioTracks().length",
        arg=await page.query_selector(".guest video"),
    )
    await press(links, "button", "Replace")
    await press(page.get_by_role("dialog"), "button", "Replace")
    await expect(page.locator(".guest")).to_have_count(0)


async def test_cameras_are_picked_by_name_and_an_eye_is_shown(page, start, clip, monkeypatch):
    def device(index, backend):
        def retrieve():
            time.sleep(0.05)
            return True, cv2.add(chart(), picture(next(numbers), 160, 96) // 64)  # Grain, or it counts as frozen.

        opened.append(index)
        return SimpleNamespace(set=lambda *_: None, grab=lambda: True, retrieve=retrieve, release=lambda: None)

    names, opened, numbers = ["Twin", "<b>Desk</b> camera", "Twin", "Barefaced"], [], count()
    plugged = [SimpleNamespace(index=index, name=name, path=f"usb-{index}") for index, name in enumerate(names)]
    monkeypatch.setattr("barefaced.capture.devices.enumerate_cameras", lambda _: plugged)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    client = await start()
    await page.goto(client.studio.link)
    await expect(page.locator(".choices label")).to_have_text(names[:3])
    assert opened == []
    for index, source in ((2, 2), (1, names[1])):
        await page.locator(".choices input").nth(index).press("Space")
        await client.heard(
            "state", lambda now, source=source: now["settings"]["input"]["source"] == source and now["face"]
        )
    assert await page_shows(page, ".viewer video", FILMED) and opened == [2, 1]

    await enter(page, "Right eye", clip)
    await expect(page.get_by_role("img", name="The right eye")).to_be_visible()
    await until(lambda: (client.saved.input.source, client.saved.eyes.right) == (names[1], clip))
