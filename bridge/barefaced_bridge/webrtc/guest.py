"""The other end of a call."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from itertools import count
from typing import TypeVar

import av
import numpy as np
from aiortc import MediaStreamTrack
from aiortc.mediastreams import MediaStreamError

from barefaced import Frame
from barefaced_bridge.audio.base import RATE, Samples
from barefaced_bridge.webrtc.fanout import Fanout
from barefaced_bridge.webrtc.feed import Feed, Picture

T = TypeVar("T")


class Guest:
    """Whoever has joined by the call link. Its iterators wait while nobody has, and end when the server closes."""

    def __init__(self) -> None:
        self.feed = Feed()
        self.present = False
        self._closed = asyncio.Event()

    async def video(self) -> AsyncGenerator[Frame, None]:
        """A slow reader gets the newest picture. Its size follows the guest's bandwidth."""
        indices, zero_s = count(), None
        async for picture in self._each(self.feed.pictures):
            zero_s = picture.arrived_s if zero_s is None else zero_s
            yield Frame(picture.image, picture.arrived_s - zero_s, next(indices), picture.arrived_s)

    def audio(self) -> AsyncGenerator[Samples, None]:
        """`int16` arrays of shape (count, 2) at 48 kHz. A reader that is a second behind loses the oldest."""
        return self._each(self.feed.sound)

    async def receive(self, track: MediaStreamTrack) -> None:
        """Always drains the track, whose own queue has no bound."""
        resampler = av.AudioResampler("s16", "stereo", RATE)
        with suppress(MediaStreamError):
            while True:
                frame = await track.recv()
                if isinstance(frame, av.AudioFrame):
                    for piece in resampler.resample(frame):
                        self.feed.sound.put(np.asarray(piece.to_ndarray(), np.int16).reshape(-1, 2))
                elif isinstance(frame, av.VideoFrame) and self.feed.pictures.readers:
                    arrived_s, image = time.perf_counter(), await asyncio.to_thread(frame.to_ndarray, format="bgr24")
                    self.feed.pictures.put(Picture(arrived_s, np.asarray(image, np.uint8)))

    def close(self) -> None:
        self._closed.set()

    async def _each(self, fanout: Fanout[T]) -> AsyncGenerator[T, None]:
        with fanout.read() as reader:
            while not self._closed.is_set():
                item, closed = asyncio.create_task(reader.get()), asyncio.create_task(self._closed.wait())
                try:
                    await asyncio.wait([item, closed], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    closed.cancel()
                    missed = item.cancel()
                if not missed:
                    yield item.result()
