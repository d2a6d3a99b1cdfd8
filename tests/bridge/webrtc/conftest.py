from contextlib import AsyncExitStack

import pytest

from barefaced_bridge import ServerSettings, WebRtcServer
from peers import Viewer


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack):
    """Starts a server on a free port. Keywords are those of the server, or of its settings."""

    async def start(media=None, audio=None, token=None, **settings) -> WebRtcServer:
        server = WebRtcServer(ServerSettings(port=0, **settings), media, audio=audio, token=token)
        return await stack.enter_async_context(server)

    return start


@pytest.fixture
def viewer(stack):
    def make(**options) -> Viewer:
        stack.push_async_callback((viewer := Viewer(**options)).connection.close)
        return viewer

    return make
