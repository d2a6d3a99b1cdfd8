"""Web pages and their files, all behind the token and with no cookie, which other ports of a host could read."""

from collections.abc import Iterable
from pathlib import Path

from aiohttp import web

from barefaced_bridge.webrtc.gate import ROLE, Gate, Role

# Windows takes these from its registry, where scripts are often plain text.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


class Pages:
    def __init__(self, app: web.Application, gate: Gate) -> None:
        self._router, self._gate = app.router, gate

    def add_files(self, name: str, folder: Path, roles: Iterable[Role] = ()) -> None:
        """Serves what the folder holds now at `/files/TOKEN/name/`. No part of a request ever becomes a path."""
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}

        async def serve(request: web.Request) -> web.FileResponse:
            if not (path := files.get(request.match_info["file"])):
                raise web.HTTPNotFound(text="There is no such file.")
            return web.FileResponse(
                path, headers={"Content-Type": _TYPES[path.suffix]} if path.suffix in _TYPES else {}
            )

        self._gate.allow(self._router.add_get(f"/files/{{token}}/{name}/{{file:.+}}", serve).resource, roles)

    def add_page(self, route: str, page: Path, roles: Iterable[Role] = ()) -> None:
        """Serves HTML in which `{files}` becomes `/files/TOKEN`, as in `<script src="{files}/name/main.js">`."""
        html = page.read_text("utf-8")

        async def serve(request: web.Request) -> web.Response:
            files = f"/files/{self._gate.tokens[request[ROLE]]}"
            return web.Response(text=html.replace("{files}", files), content_type="text/html")

        self._gate.allow(self._router.add_get(route, serve).resource, roles)
