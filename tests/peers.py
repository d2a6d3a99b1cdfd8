"""The other ends of WebRTC connections, for tests: aiortc on loopback, and Chromium."""

import asyncio
import time
import wave
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import cv2
import numpy as np
from aiortc import RTCBundlePolicy, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from playwright.async_api import Browser, Page, async_playwright, expect

from barefaced import Arrays
from barefaced_bridge.webrtc.internals import bind_to_loopback
from fakes import PATIENCE_S

expect.set_options(timeout=1000 * PATIENCE_S)

COLOURS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (90, 150, 220)]], np.uint8)
FILMED, RESTORED = COLOURS, 255 - COLOURS
"""The four quarters of the picture, before and after the fake stages."""


def chart(width: int = 160, height: int = 96) -> np.ndarray:
    return COLOURS.repeat(height // 2, 0).repeat(width // 2, 1)


def camera() -> Arrays:
    def images() -> Iterator[np.ndarray]:
        while True:
            time.sleep(1 / 30)
            yield chart()

    return Arrays(images(), live=True)


def shows(image: np.ndarray, colours: np.ndarray) -> bool:
    height, width = image.shape[:2]
    quarters = image[height // 4 :: height // 2, width // 4 :: width // 2][:2, :2]
    return bool(abs(quarters.astype(int) - colours).max() <= 8)


def write_tone(path: Path, hertz: int = 1000, seconds: int = 120) -> Path:
    second = (8000 * np.sin(2 * np.pi * hertz * np.arange(8000) / 8000)).astype("<i2")
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(second.tobytes() * seconds)
    return path


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


async def post_offer(url: str, token: str, offer: str | bytes) -> tuple[int, str, str | None]:
    headers = {**bearer(token), "Content-Type": "application/sdp"}
    async with aiohttp.request("POST", url, data=offer, headers=headers) as response:
        return response.status, await response.text(), response.headers.get("Location")


class Viewer:
    def __init__(self, *, sound: bool = True, curves: bool = False) -> None:
        self.connection = RTCPeerConnection(RTCConfiguration([], bundlePolicy=RTCBundlePolicy.MAX_BUNDLE))
        self.video = self.connection.addTransceiver("video", "recvonly")
        if sound:
            self.audio = self.connection.addTransceiver("audio", "recvonly")
        self.messages: asyncio.Queue[str] = asyncio.Queue()
        if curves:
            self.connection.createDataChannel("curves", negotiated=True, id=0).on("message", self.messages.put_nowait)

    async def offer(self) -> str:
        if not self.connection.localDescription:
            bind_to_loopback(self.video.sender.transport)
            await self.connection.setLocalDescription()
        return self.connection.localDescription.sdp

    async def watch(self, url: str, token: str) -> None:
        status, self.answer, self.location = await post_offer(url, token, await self.offer())
        assert status == 201, self.answer
        await self.connection.setRemoteDescription(RTCSessionDescription(self.answer, "answer"))

    async def picture(self, colours: np.ndarray) -> np.ndarray:
        """The first that shows those colours."""
        async with asyncio.timeout(PATIENCE_S):
            while not shows(image := (await self.video.receiver.track.recv()).to_ndarray(format="bgr24"), colours):
                pass
        return image

    async def pitch_hz(self) -> float:
        heard = []
        async with asyncio.timeout(PATIENCE_S):
            while len(heard) < 10:
                if (samples := (await self.audio.receiver.track.recv()).to_ndarray()[0, ::2]).std() > 1000:
                    heard.append(samples)
        return pitch_hz(np.concatenate(heard))


def pitch_hz(samples: np.ndarray) -> float:
    return abs(np.fft.rfft(samples)).argmax() * 48000 / len(samples)


@asynccontextmanager
async def chromium(path: str, *flags: str) -> AsyncIterator[Browser]:
    """It can look up no name and sends no multicast, so it reaches only the test's own servers."""
    quiet = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"]
    quiet += ["--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter", "--disable-gpu"]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=[*quiet, *flags], timeout=120_000)
        try:
            yield browser
        finally:
            await browser.close()


def guest_flags(folder: Path) -> list[str]:
    """Give Chromium a camera that films the chart, and a microphone that beeps."""
    frame, film = b"FRAME\n" + cv2.cvtColor(chart(), cv2.COLOR_BGR2YUV_I420).tobytes(), folder / "guest.y4m"
    film.write_bytes(b"YUV4MPEG2 W160 H96 F15:1 Ip A1:1 C420jpeg\n" + 2 * frame)
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    return [*fakes, f"--use-file-for-fake-video-capture={film}"]


_SNAPSHOT = """(video) => {
    const context = new OffscreenCanvas(16, 16).getContext("2d");
    if (video.readyState >= 2) context.drawImage(video, 0, 0, 16, 16);
    return [...context.getImageData(0, 0, 16, 16).data];
}"""


async def snapshot(page: Page, selector: str) -> np.ndarray:
    """What a video element shows, at 16x16 in BGR."""
    return np.array(await page.eval_on_selector(selector, _SNAPSHOT), np.uint8).reshape(16, 16, 4)[..., 2::-1]


async def page_shows(page: Page, selector: str, colours: np.ndarray) -> bool:
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        if shows(await snapshot(page, selector), colours):
            return True
        await asyncio.sleep(0.1)
    return False
