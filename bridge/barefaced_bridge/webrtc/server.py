"""The server that browsers watch and call."""

import logging
import ssl
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from aiohttp import web
from aiohttp.http import HttpProcessingError

from barefaced import Sink, SinkError
from barefaced_bridge.audio.base import Audio
from barefaced_bridge.network.ports import LOOPBACK
from barefaced_bridge.webrtc.feed import CameraSink, CurveSink, Feed, PictureSink
from barefaced_bridge.webrtc.gate import Gate, Role, new_token
from barefaced_bridge.webrtc.guest import Guest
from barefaced_bridge.webrtc.pages import Pages
from barefaced_bridge.webrtc.sessions import Sessions
from barefaced_bridge.webrtc.settings import MediaSettings, ServerSettings

_PAGES = Path(__file__).with_name("pages")
_PAGE_OF = {Role.WATCH: "/watch", Role.CALL: "/call", Role.CONTROL: "/host"}

_http_log = logging.getLogger(f"{__name__}.http")
# aiohttp quotes a malformed request, token and all.
_http_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class WebRtcServer:
    """Serves from `async with` to the end of the block. It may outlive any number of runtimes that feed it.

    ```python
    async with WebRtcServer() as server, Runtime(Camera(0), sinks=server.sinks) as runtime:
        print(server.link("watch"))
        await runtime.wait()
    ```

    `token` is the control token; the watch and call tokens are always made afresh. Before entering, add routes of
    your own to `app`, and pages to `pages`: they need the control token.
    """

    def __init__(
        self,
        settings: ServerSettings | None = None,
        media: MediaSettings | None = None,
        *,
        audio: Audio | None = None,
        token: str | None = None,
    ) -> None:
        self.settings, self.media = settings or ServerSettings(), media or MediaSettings()
        self._local = not (self.settings.public_url or self.media.network)
        self._gate = Gate(self.settings, token)
        self._sessions = Sessions(self.media, self.settings.max_viewers, local=self._local)
        self.app = web.Application(middlewares=[self._gate.check])
        self.app.on_response_prepare.append(self._gate.add_headers)
        self.pages, self.guest, face = Pages(self.app, self._gate), Guest(), Feed()
        self.picture_sink, self.curve_sink = PictureSink(face, audio), CurveSink(face)
        self.camera_sink = CameraSink(Feed())
        """Attach it too for the unrestored camera at `/whep/camera`."""
        self.url = ""
        """Once it is serving: the origin at which this machine reaches it."""
        self._add_routes(face)

    @property
    def sinks(self) -> tuple[Sink, ...]:
        """What a runtime needs to feed the face, its sound and its curves."""
        return self.picture_sink, self.curve_sink

    @property
    def viewers(self) -> int:
        """How many are connected by the watch link."""
        return self._sessions.count(Role.WATCH)

    def token(self, role: Role | str) -> str:
        return self._gate.tokens[Role(role)]

    def link(self, role: Role | str, page: str | None = None) -> str:
        """The address of that role's page, or of another, with its token. Whoever has it can see the face."""
        origin = self.url if role == Role.CONTROL else self.settings.public_origin or self.url
        return f"{origin}{page or _PAGE_OF[Role(role)]}?token={self.token(role)}"

    async def revoke(self, role: Role | str) -> None:
        """Disconnects those who came by that link, and replaces it."""
        self._gate.tokens[Role(role)] = new_token()
        await self._sessions.hang_up(Role(role))

    def add_stream(self, route: str, feed: Feed, roles: Iterable[Role] = (), *, guest: Guest | None = None) -> None:
        """One more WHEP endpoint, before entering. The control token can always use it."""

        async def post(request: web.Request) -> web.Response:
            return await self._sessions.post(request, feed, guest)

        resource = self.app.router.add_resource(route)
        resource.add_route("POST", post)
        resource.add_route("OPTIONS", _options)
        self._gate.allow(resource, roles)

    async def __aenter__(self) -> Self:
        settings, tls = self.settings, self._tls()
        self._runner = web.AppRunner(self.app, access_log=None, logger=_http_log, shutdown_timeout=1)
        await self._runner.setup()
        host = LOOPBACK if settings.host == "localhost" else settings.host
        try:
            await web.TCPSite(self._runner, host, settings.port, ssl_context=tls).start()
        except (OSError, UnicodeError) as error:
            await self._runner.cleanup()
            # Not `os.strerror`, which knows none of the numbers that Windows gives to the errors of sockets.
            cause = (getattr(error, "strerror", None) or "no such address").rpartition("] ")[2].rpartition(": ")[2]
            raise SinkError(
                f"Cannot listen on port {settings.port} of {settings.host} ({cause}). "
                "Close any other copy of Barefaced, or choose another port or host."
            ) from error
        self.url = self._gate.listen_at(self._runner.addresses[0][1])
        return self

    async def __aexit__(self, *error: object) -> None:
        self.guest.close()
        try:
            await self._runner.cleanup()
        finally:
            await self._sessions.hang_up(*Role)

    def _add_routes(self, face: Feed) -> None:
        self.add_stream("/whep", face, [Role.WATCH])
        self.add_stream("/whep/call", face, [Role.CALL], guest=self.guest)
        self.add_stream("/whep/camera", self.camera_sink.feed)
        self.add_stream("/whep/guest", self.guest.feed)
        for route in (web.delete("/sessions/{name}", self._sessions.delete), web.get("/ice", self._ice)):
            self._gate.allow(route.register(self.app.router)[0].resource, Role)
        self.app.router.add_get("/links", self._links)
        self.pages.add_files("webrtc", _PAGES, Role)
        for role, page in _PAGE_OF.items():
            self.pages.add_page(page, _PAGES / f"{page[1:]}.html", {role} - {Role.CONTROL})

    async def _ice(self, request: web.Request) -> web.Response:
        return web.json_response([] if self._local else self.media.ice_servers)

    async def _links(self, request: web.Request) -> web.Response:
        links = {role: self.link(role) for role in (Role.WATCH, Role.CALL)}
        return web.json_response({**links, "viewers": self.viewers, "guest": self.guest.present})

    def _tls(self) -> ssl.SSLContext | None:
        if not self.settings.certificate:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.settings.certificate, self.settings.key, password="")
        except OSError as error:
            raise SinkError(
                f"Cannot use the certificate {self.settings.certificate} with the key {self.settings.key}. "
                "Give two PEM files that exist and match, with no password on the key."
            ) from error
        return context


async def _options(request: web.Request) -> web.Response:
    return web.Response(status=204, headers={"Accept-Post": "application/sdp"})
