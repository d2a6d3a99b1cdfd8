"""WHEP's side of HTTP: offers come in, answers go out, and each connection is kept until it ends."""

import asyncio
import logging
from dataclasses import dataclass, field

from aiohttp import web

from barefaced_bridge.webrtc.feed import Feed
from barefaced_bridge.webrtc.gate import ROLE, Role, new_token
from barefaced_bridge.webrtc.guest import Guest
from barefaced_bridge.webrtc.peer import Peer
from barefaced_bridge.webrtc.sdp import MAX_BYTES, NegotiationError
from barefaced_bridge.webrtc.settings import MediaSettings

log = logging.getLogger(__name__)

BODY_S = 5.0
_HOST_STREAMS = 8
"""The host's pages have places of their own, so that viewers can never crowd them out."""


@dataclass
class _Session:
    peer: Peer
    role: Role
    calling: bool
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None


class Sessions:
    def __init__(self, media: MediaSettings, max_viewers: int, *, local: bool) -> None:
        self._media, self._max_viewers, self._local = media, max_viewers, local
        self._open: dict[str, _Session] = {}

    def count(self, role: Role) -> int:
        """Those who hold that token and only watch."""
        return sum(session.role is role and not session.calling for session in self._open.values())

    async def post(self, request: web.Request, feed: Feed, guest: Guest | None = None) -> web.Response:
        offer, role = await _read_offer(request), request[ROLE]
        if guest and any(session.calling for session in self._open.values()):
            raise _busy("Someone else is in the call. Try again when they have left.")
        if not guest and self.count(role) >= (
            max(_HOST_STREAMS, self._max_viewers) if role is Role.CONTROL else self._max_viewers
        ):
            raise _busy("Too many people are watching. Try later, or ask the host to publish to a media server.")
        name, peer = new_token(), Peer(feed, self._media, local=self._local)
        self._open[name] = session = _Session(peer, role, guest is not None)
        if guest:
            peer.connection.on("track", lambda track: peer.start(guest.receive(track)))
            peer.start(_announce(peer, guest))
        try:
            answer = await peer.answer(offer, two_way=guest is not None)
        except BaseException as error:
            await self._close(name)
            if isinstance(error, NegotiationError):
                raise web.HTTPBadRequest(text=str(error)) from error
            raise
        session.task = asyncio.create_task(self._keep(name))
        headers = {"Location": f"/sessions/{name}"}
        return web.Response(status=201, body=answer.encode(), content_type="application/sdp", headers=headers)

    async def delete(self, request: web.Request) -> web.Response:
        session = self._open.get(request.match_info["name"])
        if not session or request[ROLE] not in (session.role, Role.CONTROL):
            raise web.HTTPNotFound(text="That session has ended already.")
        session.peer.hang_up()
        await session.closed.wait()
        return web.Response()

    async def hang_up(self, *roles: Role) -> None:
        ending = [session for session in self._open.values() if session.role in roles]
        for session in ending:
            session.peer.hang_up()
        await asyncio.gather(*(session.closed.wait() for session in ending))

    async def _keep(self, name: str) -> None:
        try:
            await self._open[name].peer.wait()
        finally:
            await self._close(name)

    async def _close(self, name: str) -> None:
        try:
            await self._open[name].peer.close()
        finally:
            self._open.pop(name).closed.set()


async def _announce(peer: Peer, guest: Guest) -> None:
    await peer.connected.wait()
    guest.present = True
    log.info("A guest has joined the call.")
    try:
        await asyncio.Event().wait()
    finally:
        guest.present = False
        log.info("The guest has left the call.")


async def _read_offer(request: web.Request) -> str:
    if request.content_type != "application/sdp":
        raise web.HTTPUnsupportedMediaType(text="Send the offer with Content-Type: application/sdp.")
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_S):
            while max(len(body), request.content_length or 0) <= MAX_BYTES:
                if not (piece := await request.content.readany()):
                    return body.decode("utf-8", "replace")
                body += piece
    except (TimeoutError, ConnectionError, web.RequestPayloadError) as error:
        raise web.HTTPRequestTimeout(text="The offer did not arrive whole. Send it again.") from error
    raise web.HTTPRequestEntityTooLarge(MAX_BYTES, len(body), text="The offer is too large. Keep it under 64 KiB.")


def _busy(text: str) -> web.HTTPException:
    return web.HTTPServiceUnavailable(text=text, headers={"Retry-After": "10"})
