"""Who may ask for what: the token, Origin and Host checks that stand before every route."""

import hmac
import re
import secrets
from collections.abc import Iterable
from enum import StrEnum

from aiohttp import web
from aiohttp.typedefs import Handler

from barefaced import SinkError
from barefaced_bridge.network.ports import LOOPBACK, Target
from barefaced_bridge.webrtc.settings import ServerSettings

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; "
    "base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
}
_CORS = {
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Allow-Methods": "GET, POST, DELETE",
    "Access-Control-Expose-Headers": "Location",
    "Vary": "Origin",
}


class Role(StrEnum):
    """Each has a token of its own."""

    WATCH = "watch"
    CALL = "call"
    CONTROL = "control"


ROLE = web.RequestKey("role", Role)
"""Where a handler finds out who is asking."""


class Gate:
    """A route is for the control token alone until `allow` opens it to others."""

    def __init__(self, settings: ServerSettings, control_token: str | None) -> None:
        shortest = 16 if settings.public_url else 1
        if control_token is not None and not re.fullmatch(
            rf"[A-Za-z0-9_~-][A-Za-z0-9._~-]{{{shortest - 1},255}}", control_token
        ):
            raise SinkError(
                f"That token cannot be used. Give {shortest} to 256 letters, digits, dashes or underscores, "
                "or none to have one made."
            )
        self._settings = settings
        self.tokens = {role: new_token() for role in Role} | {Role.CONTROL: control_token or new_token()}
        self._allowed: dict[web.AbstractRoute, frozenset[Role]] = {}
        self._hosts, self._origins = set[str](), set[str]()

    def allow(self, resource: web.AbstractResource | None, roles: Iterable[Role]) -> None:
        """Only the methods that it has now: aiohttp files a later route of the same path under the same resource."""
        self._allowed |= dict.fromkeys(resource or (), frozenset(roles))

    def listen_at(self, port: int) -> str:
        """Learns the server's own names, and returns its origin as seen from this machine."""
        settings, scheme = self._settings, "https" if self._settings.certificate else "http"
        default = ":443" if settings.certificate else ":80"
        names = settings.host, LOOPBACK, "localhost"
        own = [f"{scheme}://{Target('', name, port).address.removesuffix(default)}" for name in names]
        self._origins = {*own, *filter(None, [settings.public_origin])}
        self._hosts = {origin.partition("//")[2] for origin in self._origins}
        return settings.public_origin if settings.certificate and settings.public_origin else own[0]

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Host", "").lower() not in self._hosts:
            raise web.HTTPForbidden(text="This server is not known by that name. Use its link, or set public_url.")
        origin = request.headers.get("Origin")
        foreign = origin is not None and origin not in self._origins
        if foreign and origin not in self._settings.origins:
            raise web.HTTPForbidden(text="Pages of that site may not use this server. Add the site to origins.")
        if foreign and request.method == "OPTIONS":  # A browser's preflight never carries the token.
            return web.Response(status=204)
        role, route = self._role(request), request.match_info.route
        allowed = self._allowed.get(route, frozenset())
        if route.resource and role not in allowed and not (role is Role.CONTROL and (allowed or not foreign)):
            raise web.HTTPForbidden(text="This link does not allow that. Ask the host for the right one.")
        request[ROLE] = role
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if (origin := request.headers.get("Origin", "")) in self._settings.origins:
            response.headers.update({**_CORS, "Access-Control-Allow-Origin": origin})

    def _role(self, request: web.Request) -> Role:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # A link, a script's address or a WebSocket cannot carry a header.
            in_address = request.match_info.get("token") or request.query.get("token", "")
            given = in_address if request.method in ("GET", "HEAD") else ""
        for role, token in self.tokens.items():
            if given.isascii() and hmac.compare_digest(given.strip(), token):
                return role
        raise web.HTTPUnauthorized(
            text="The token is missing, wrong or out of date. Ask the host for a new link.",
            headers={"WWW-Authenticate": "Bearer"},
        )


def new_token() -> str:
    return secrets.token_urlsafe(24)
