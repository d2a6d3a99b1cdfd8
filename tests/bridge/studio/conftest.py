import asyncio
from contextlib import AsyncExitStack

import aiohttp
import pytest

from barefaced_bridge import Settings, load_settings
from barefaced_bridge.studio.app import Studio
from fakes import PATIENCE_S, write_clip


class Client:
    """Uses a studio as its page does."""

    def __init__(self, studio: Studio, session: aiohttp.ClientSession) -> None:
        self.studio, self.session = studio, session

    @property
    def saved(self) -> Settings:
        return load_settings(self.studio.desk.settings_file)

    async def do(self, action: str, **details) -> dict:
        async with self.session.post("/api/do", json={"do": action, **details}) as response:
            assert response.status == 200, await response.text()
            return await response.json()

    async def refusal(self, action: str, **details) -> str:
        async with self.session.post("/api/do", json={"do": action, **details}) as response:
            assert response.status in (400, 409)
            (line,) = (await response.text()).splitlines()
            return line

    async def heard(self, name: str, condition):
        """The first message on that socket which meets the condition."""
        async with asyncio.timeout(PATIENCE_S), self.session.ws_connect(f"/api/{name}") as socket:
            while not condition(message := await socket.receive_json()):
                pass
            return message


@pytest.fixture(autouse=True)
def _no_devices(monkeypatch):
    """A developer's own cameras and driver are left alone."""

    def refuse(*_, **__):
        raise RuntimeError("no driver")

    monkeypatch.setattr("pyvirtualcam.Camera", refuse)
    monkeypatch.setattr("barefaced.capture.devices.enumerate_cameras", lambda _: [])


@pytest.fixture
def clip(tmp_path):
    return str(write_clip(tmp_path / "clip.mkv"))


@pytest.fixture
async def start(tmp_path):
    """Starts a studio on the settings file in `tmp_path`. Keywords override it, as flags do."""
    async with AsyncExitStack() as stack:

        async def start(enrolment_s=30, **changes) -> Client:
            path = tmp_path / "settings.toml"
            settings = (load_settings(path) if path.exists() else Settings()).updated(webrtc={"port": 0}, **changes)
            studio = Studio(settings, path, tmp_path / "recordings", enrolment_s=enrolment_s)
            await stack.enter_async_context(studio)
            await studio.opened()
            headers = {"Authorization": f"Bearer {studio.server.token('control')}"}
            session = await stack.enter_async_context(aiohttp.ClientSession(studio.server.url, headers=headers))
            return Client(studio, session)

        yield start
