"""Publishing to a media server, by WHIP (RFC 9725)."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress

import aiohttp
from yarl import URL

from barefaced import BarefacedError, Monitor, Result, SinkError
from barefaced_bridge.audio.base import Audio
from barefaced_bridge.webrtc.feed import Feed, PictureSink
from barefaced_bridge.webrtc.peer import Peer
from barefaced_bridge.webrtc.sdp import MAX_BYTES, NegotiationError
from barefaced_bridge.webrtc.settings import MediaSettings, is_loopback

log = logging.getLogger(__name__)

RETRY_S = (0.5, 1.0, 2.0, 5.0)
"""Before each try in a row; the last repeats."""
_REFUSALS = {401: "Check the token.", 403: "Check the token.", 404: "Check the address, which often ends in /whip."}


class Whip(PictureSink):
    """Publishes the restored picture, and reconnects for as long as the run lasts. `connected` is its true state.

    Beyond this machine the address must be HTTPS, unless `allow_http` says that the network is trusted.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str | None = None,
        media: MediaSettings | None = None,
        audio: Audio | None = None,
        allow_http: bool = False,
    ) -> None:
        super().__init__(Feed(), audio)
        self._url, self._media = _checked(url, allow_http), media or MediaSettings()
        if token and not (token.isascii() and token.isprintable()):
            raise SinkError("The WHIP token has a line break or a character that is not ASCII. Copy it again.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._allow_http, self.connected = allow_http, False

    def __str__(self) -> str:
        """Without the path, which is a secret on many services."""
        return f"WHIP to {self._url.host_port_subcomponent}"

    def open(self, monitor: Monitor, fps: float) -> None:
        super().open(Monitor(self._report_sound), fps)
        self._link_monitor = monitor
        self._error: Exception | None = None
        started: Future[asyncio.Task[None]] = Future()
        thread = threading.Thread(target=self._run, args=(started,), name="barefaced WHIP", daemon=True)
        thread.start()
        self._resources.callback(thread.join)
        self._resources.callback(_cancel, started.result())

    def send(self, result: Result) -> None:
        if self._error:
            raise self._error
        super().send(result)

    def _report_sound(self, message: str, troubled: bool) -> None:
        """The microphone's recovery must not pass for the connection's."""
        if troubled:
            self._link_monitor.trouble(message)
        elif self.connected:
            self._link_monitor.recovered(message)

    def _run(self, started: Future[asyncio.Task[None]]) -> None:
        """On a loop of its own, so that neither a slow server nor the caller's busy loop holds up the other."""

        async def main() -> None:
            started.set_result(task := asyncio.create_task(self._keep_publishing()))
            await task

        try:
            asyncio.run(main())
        except asyncio.CancelledError:
            return
        except Exception as error:
            self._error = error

    async def _keep_publishing(self) -> None:
        failures = 0
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as http:
            while True:
                try:
                    async with AsyncExitStack() as cleanup:
                        await self._publish(http, cleanup)
                    trouble, failures = "the connection was lost. Check the server and the network.", 0
                except BarefacedError as error:
                    trouble = str(error)
                except aiohttp.ClientSSLError:
                    trouble = "the server's certificate is not trusted. Check the address, or set SSL_CERT_FILE."
                except (aiohttp.ClientError, TimeoutError, ValueError):
                    trouble = "the server does not answer. Check that it is running, and the address."
                self._link_monitor.trouble(f"{self}: {trouble[0].lower()}{trouble[1:]} Trying again.")
                await asyncio.sleep(RETRY_S[min(failures, len(RETRY_S) - 1)])
                failures += 1

    async def _publish(self, http: aiohttp.ClientSession, cleanup: AsyncExitStack) -> None:
        """One session, to its end."""
        local = is_loopback(self._url.host or "") and not self._media.network
        peer = Peer(self.feed, self._media, local=local, keyframe_s=2)
        cleanup.push_async_callback(peer.close)
        cleanup.callback(setattr, self, "connected", False)
        offer, headers = await peer.offer(sound=self._audio is not None), {"Content-Type": "application/sdp"}
        async with http.post(self._url, data=offer.encode(), headers=headers | self._headers) as response:
            if response.status != 201:
                fix = _REFUSALS.get(response.status, "See the server's log.")
                raise NegotiationError(f"The server refused with status {response.status}. {fix}")
            if location := response.headers.get("Location"):
                cleanup.push_async_callback(self._delete, http, response.url.join(URL(location)))
            _checked(str(response.url), self._allow_http)
            answer = await _read_answer(response)
        await peer.accept(answer)
        peer.start(self._announce(peer))
        await peer.wait()
        if not peer.connected.is_set():
            raise NegotiationError(
                "The server answers, but media cannot reach it. Open its UDP port, "
                + ("or allow network media if it runs in a container." if local else "or name a TURN server.")
            )

    async def _announce(self, peer: Peer) -> None:
        await peer.connected.wait()
        self.connected = True
        if not self._link_monitor.troubled:
            log.info("%s is publishing.", self)
        self._link_monitor.recovered(f"{self} is publishing.")

    async def _delete(self, http: aiohttp.ClientSession, session: URL) -> None:
        """Only at the origin that the user named: a session elsewhere ends when its connection closes."""
        if session.scheme == self._url.scheme and session.host_port_subcomponent == self._url.host_port_subcomponent:
            with suppress(aiohttp.ClientError, TimeoutError):
                async with asyncio.timeout(1), http.delete(session, headers=self._headers, allow_redirects=False):
                    pass


async def _read_answer(response: aiohttp.ClientResponse) -> str:
    try:
        await response.content.readexactly(MAX_BYTES)
    except asyncio.IncompleteReadError as whole:
        return whole.partial.decode("utf-8", "replace")
    raise NegotiationError("The server's answer is too large to be SDP. Check the address.")


def _cancel(task: asyncio.Task[None]) -> None:
    with suppress(RuntimeError):  # Its loop has ended already.
        task.get_loop().call_soon_threadsafe(task.cancel)


def _checked(text: str, allow_http: bool) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SinkError("That is not a WHIP address. Give one such as https://example.com/live/whip.")
    if url.user or url.password:
        raise SinkError("A WHIP address cannot hold a password. Give it as the token; MediaMTX takes USER:PASSWORD.")
    if url.scheme == "http" and not (allow_http or is_loopback(url.host)):
        raise SinkError(f"WHIP to {url.host} would be unprotected. Use https, or set allow_http on a trusted network.")
    return url
