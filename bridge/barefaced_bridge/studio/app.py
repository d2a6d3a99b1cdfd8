"""The studio's server: the WebRTC server, with a page and an API that only the control token can reach."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from aiohttp import web

from barefaced import PROMPTS, BarefacedError
from barefaced_bridge import Settings, WebRtcServer
from barefaced_bridge.doctor.devices import check_virtual_camera
from barefaced_bridge.studio import reports
from barefaced_bridge.studio.actions import DECODER, perform
from barefaced_bridge.studio.desk import Desk
from barefaced_bridge.studio.errors import StudioError
from barefaced_bridge.studio.profiles import Profiles
from barefaced_bridge.studio.remote import Remote
from barefaced_bridge.studio.sockets import pushing

_PAGE = Path(__file__).with_name("page")
_ENROLMENT_S = sum(prompt.seconds for prompt in PROMPTS)
_STATE_STEP_S, _FIGURES_STEP_S = 0.1, 1.0


class Studio:
    """Serves from `async with` to the end of the block. Changes are saved in `settings_file`, with the profiles in a
    folder beside it, and recordings go in `folder`. Raises a `BarefacedError` if it cannot listen."""

    def __init__(
        self,
        settings: Settings,
        settings_file: Path,
        folder: Path,
        *,
        token: str | None = None,
        enrolment_s: float = _ENROLMENT_S,
    ) -> None:
        self.server = server = WebRtcServer(settings.webrtc, settings.media, token=token)
        self.desk = Desk(server, settings, settings_file, folder)
        self.profiles, self._remote = Profiles(self.desk, enrolment_s), Remote(self.desk)
        self._resources = AsyncExitStack()
        server.pages.add_files("studio", _PAGE)
        server.pages.add_page("/", _PAGE / "index.html")
        server.add_stream("/whep/preview", self.desk.viewfinder.restored)
        server.add_stream("/whep/rehearsal/worn", self.profiles.rehearsal.worn)
        server.add_stream("/whep/rehearsal/restored", self.profiles.rehearsal.restored)
        server.app.add_routes(
            [
                web.post("/api/do", self._do),
                web.get("/api/state", pushing(self._states)),
                web.get("/api/faces", pushing(self._faces)),
                web.get("/api/figures", pushing(self._figures)),
                web.get("/api/{name:constants|devices|driver}", self._report),
                web.get("/api/pictures/{name:appearance|left|right}", self._picture),
                web.get("/api/portraits/{key}", self._portrait),
            ]
        )

    @property
    def link(self) -> str:
        return self.server.link("control", "/")

    async def __aenter__(self) -> Self:
        await self._resources.enter_async_context(self.server)
        self._opening = asyncio.create_task(self._open())  # The page can say "starting" while the models load.
        return self

    async def __aexit__(self, *error: object) -> None:
        async with self._resources:
            self._opening.cancel()  # It may be waiting for a download.
            await asyncio.wait([self._opening])
            await self._remote.close()
            async with self.desk.lock:
                await self.profiles.cancel()
                await self.desk.close()

    async def opened(self) -> None:
        """Returns once the camera in the settings is running, or has failed to."""
        await asyncio.shield(self._opening)

    def state(self) -> dict[str, Any]:
        return reports.state_of(self.desk) | self.profiles.describe() | {"commands": self._remote.state}

    async def _open(self) -> None:
        async with self.desk.lock:
            await self._remote.follow_settings()
            await self.desk.open()

    async def _do(self, request: web.Request) -> web.Response:
        try:
            action = DECODER.decode(await request.read())
        except (ValueError, RecursionError) as error:
            raise web.HTTPBadRequest(text=f"That request is not understood ({error}). Reload the page.") from error
        try:
            await perform(action, self.desk, self.profiles, self._remote)
        except BarefacedError as error:
            raise web.HTTPConflict(text=str(error)) from error
        return _json(self.state())

    async def _states(self) -> AsyncGenerator[object, None]:
        while True:
            yield self.state()
            await asyncio.sleep(_STATE_STEP_S)

    async def _figures(self) -> AsyncGenerator[object, None]:
        while True:
            yield self.desk.run and self.desk.run.figures()
            await asyncio.sleep(_FIGURES_STEP_S)

    async def _faces(self) -> AsyncGenerator[object, None]:
        with self.desk.viewfinder.results.read() as results:
            while True:
                with suppress(StudioError):  # Between runs.
                    yield reports.face_of(await results.get(), self.desk)

    async def _report(self, request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) == "constants":
            return _json(await asyncio.to_thread(reports.constants, self.desk))
        if name == "devices":
            return _json(await reports.devices())
        async with self.desk.lock:  # Only one program can feed the driver, and that may be this one.
            if self.desk.run and (line := self.desk.run.outputs.describe()["virtual_camera"])["state"] == "on":
                return _json({"verdict": "ok", "text": line["detail"]})
            return _json(await asyncio.to_thread(check_virtual_camera, self.desk.settings))

    async def _picture(self, request: web.Request) -> web.Response:
        picture = await asyncio.to_thread(self.desk.viewfinder.picture, request.match_info["name"])
        return web.Response(body=picture, content_type="image/jpeg") if picture else web.Response(status=204)

    async def _portrait(self, request: web.Request) -> web.FileResponse:
        try:
            return web.FileResponse(self.profiles.library.path(request.match_info["key"], ".jpg"))
        except StudioError as error:
            raise web.HTTPNotFound(text=str(error)) from error


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
