"""One connection, from its offer to its end."""

import asyncio
import re
import time
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from aiortc import (
    RTCBundlePolicy,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)

from barefaced_bridge.webrtc import internals
from barefaced_bridge.webrtc.encoder import VideoEncoder
from barefaced_bridge.webrtc.feed import Feed
from barefaced_bridge.webrtc.sdp import NegotiationError, codec_of, kinds_of, screened
from barefaced_bridge.webrtc.settings import MediaSettings
from barefaced_bridge.webrtc.tracks import PictureTrack, SoundTrack, ticks

CONNECT_S = 20.0
SILENCE_S = 8.0
"""A living peer answers a consent check every 6 s at most. aioice by itself would wait 30 s."""


class Peer:
    """Sends a feed. With `local`, media stays on loopback, and no STUN or TURN server is asked."""

    def __init__(self, feed: Feed, settings: MediaSettings, *, local: bool, keyframe_s: float = 60) -> None:
        self._feed, self._settings, self._local, self._keyframe_s = feed, settings, local, keyframe_s
        # Never None, which would mean Google's server.
        servers = [] if local else [RTCIceServer(**server) for server in settings.ice_servers]
        self.connection = RTCPeerConnection(RTCConfiguration(servers, bundlePolicy=RTCBundlePolicy.MAX_BUNDLE))
        self.connected, self._ended = asyncio.Event(), asyncio.Event()
        self.connection.on("connectionstatechange", self._changed)
        self._resources, self._tasks = ExitStack(), set[asyncio.Task[None]]()
        self._rtp_offset: int | None = None

    async def answer(self, offer: str, *, two_way: bool) -> str:
        """Raises `NegotiationError`."""
        if "video" not in (kinds := kinds_of(offer)):
            raise NegotiationError("The offer's video section is switched off. It should be recvonly, with a port.")
        self._add_tracks("sendrecv" if two_way else "sendonly", sound="audio" in kinds)
        await self._hear(offer, "offer")
        offered = re.search(rf"^a=extmap:([1-9][0-9]?) {re.escape(internals.PLAYOUT_DELAY)}", offer, re.MULTILINE)
        if offered and self._local:
            # Loopback has no jitter to smooth. Sound is always buffered, though, and the picture must wait with it.
            internals.signal_playout_delay(self._video, int(offered[1]), lambda: not self._sound.heard)
        if "application" in kinds:
            channel = self.connection.createDataChannel("curves", None, 0, ordered=False, negotiated=True, id=0)
            self.start(self._send_curves(channel))
        answer = await self._speak()
        self._choose_encoder(answer)
        return answer

    async def offer(self, *, sound: bool) -> str:
        self._add_tracks("sendonly", sound=sound)
        return await self._speak()

    async def accept(self, answer: str) -> None:
        """Raises `NegotiationError`."""
        kinds_of(answer)
        self._choose_encoder(answer)
        await self._hear(answer, "answer")

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs it until the connection closes."""
        self._tasks.add(asyncio.create_task(work))

    async def wait(self) -> None:
        """Until the other end hangs up, falls silent or fails to connect."""
        heard, deadline_s = 0, time.monotonic() + CONNECT_S
        while time.monotonic() < deadline_s:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), SILENCE_S / 8)
                return
            stats = (await self.connection.getStats()).values()
            count = sum(
                each.packetsReceived + each.responsesReceived for each in stats if each.type == "candidate-pair"
            )
            if self.connected.is_set() and count != heard:
                heard, deadline_s = count, time.monotonic() + SILENCE_S

    def hang_up(self) -> None:
        self._ended.set()

    async def close(self) -> None:
        """Frees the encoder and the pictures now. A connection is a knot of cycles, which Python is slow to collect."""
        for task in self._tasks:
            task.cancel()
        with self._resources:
            await self.connection.close()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _changed(self) -> None:
        if self.connection.connectionState == "connected":
            self.connected.set()
        elif self.connection.connectionState in ("failed", "closed"):
            self.hang_up()

    def _add_tracks(self, direction: str, *, sound: bool) -> None:
        self._track = PictureTrack(self._resources.enter_context(self._feed.pictures.read()), self._frame_sent)
        self._resources.callback(self._track.stop)
        self._video = self.connection.addTransceiver(self._track, direction)
        codecs = RTCRtpSender.getCapabilities("video").codecs
        self._video.setCodecPreferences(sorted(codecs, key=lambda codec: codec.name.lower() != self._settings.codec))
        self._sound = SoundTrack(self._resources.enter_context(self._feed.sound.read()))
        if sound:
            self.connection.addTransceiver(self._sound, direction)

    async def _hear(self, sdp: str, kind: str) -> None:
        try:
            await self.connection.setRemoteDescription(RTCSessionDescription(screened(sdp, local=self._local), kind))
        except Exception as error:  # aiortc answers odd SDP with any exception at all.
            raise NegotiationError(
                f"The {kind} is incomplete. It needs ICE, DTLS, rtcp-mux, and H.264 or VP8."
            ) from error

    async def _speak(self) -> str:
        if self._local:
            internals.bind_to_loopback(self._video.sender.transport)
        await self.connection.setLocalDescription()
        return self.connection.localDescription.sdp

    def _choose_encoder(self, answer: str) -> None:
        encoder = VideoEncoder(codec_of(answer), self._settings, adaptive=not self._local, keyframe_s=self._keyframe_s)
        internals.use_encoder(self._video.sender, encoder)
        self._resources.callback(encoder.reset)

    def _frame_sent(self, tick: int) -> None:
        self._rtp_offset = internals.last_rtp_timestamp(self._video.sender) - tick

    async def _send_curves(self, channel: RTCDataChannel) -> None:
        with self._feed.curves.read() as reader:
            while True:
                curves = await reader.get()
                if channel.readyState == "open" and not channel.bufferedAmount:
                    rtp = None if self._rtp_offset is None else (ticks(curves.arrived_s) + self._rtp_offset) % 2**32
                    channel.send(msgspec.json.encode({**curves.message, "rtp_timestamp": rtp}).decode())
