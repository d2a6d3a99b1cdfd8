"""A feed as aiortc's tracks. Each peer has its own, and one that falls behind skips to the newest."""

import asyncio
import math
import time
from collections.abc import Callable
from fractions import Fraction

import av
import numpy as np
from aiortc import MediaStreamTrack

from barefaced_bridge.audio.base import RATE, Samples, audio_frame, silence
from barefaced_bridge.video import standby
from barefaced_bridge.webrtc.fanout import Reader
from barefaced_bridge.webrtc.feed import Picture

TICK_S = Fraction(1, 90000)
_FIRST_SIZE = 640, 360
_IDLE_STEP_S = 0.2
_PACKET = RATE // 50


def ticks(time_s: float) -> int:
    return round(time_s * TICK_S.denominator)


class PictureTrack(MediaStreamTrack):
    """While no picture comes it sends a card, so that a peer has something to decode and no face stays frozen.

    `sent` is told each frame's timestamp once the sender has finished with it.
    """

    kind = "video"

    def __init__(self, pictures: Reader[Picture], sent: Callable[[int], None]) -> None:
        super().__init__()
        self._pictures, self._image, self._shown_s = pictures, standby.card(*_FIRST_SIZE), -math.inf
        self._sent, self._last_tick = sent, -1

    def stop(self) -> None:
        super().stop()
        self._image = standby.card(*_FIRST_SIZE)

    async def recv(self) -> av.VideoFrame:
        if self._last_tick >= 0:
            self._sent(self._last_tick)
        try:
            async with asyncio.timeout(max(_IDLE_STEP_S, self._shown_s + standby.STALE_S - time.perf_counter())):
                picture = await self._pictures.get()
            self._image, self._shown_s = picture.image, time.perf_counter()
        except TimeoutError:
            now_s = time.perf_counter()
            picture = Picture(now_s, standby.aged(self._image, now_s - self._shown_s))
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture.image), "bgr24")
        frame.pts = self._last_tick = max(self._last_tick + 1, ticks(picture.arrived_s))
        frame.time_base = TICK_S
        return frame


class SoundTrack(MediaStreamTrack):
    """Whole packets only: aiortc gives all the packets of a longer frame one timestamp."""

    kind = "audio"

    def __init__(self, sound: Reader[Samples]) -> None:
        super().__init__()
        self._sound, self._held, self._position = sound, silence(0), -_PACKET

    @property
    def heard(self) -> bool:
        """Whether any sound has been sent."""
        return self._position >= 0

    async def recv(self) -> av.AudioFrame:
        if not self.heard:
            self._sound.clear()  # What queued up while connecting would make all the rest late.
        while len(self._held) < _PACKET:
            self._held = np.concatenate([self._held, await self._sound.get()])
        packet, self._held = self._held[:_PACKET], self._held[_PACKET:]
        self._position += _PACKET
        return audio_frame(packet, self._position)
