"""Publishing to real MediaMTX, and to servers that misbehave."""

import json
import socket
import subprocess
from contextlib import aclosing

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from aiortc import RTCSessionDescription

from barefaced import SinkError, Status
from barefaced_bridge import AudioFile, MediaSettings, Whip
from barefaced_bridge.webrtc import whip
from fakes import Collector, runtime, until
from peers import RESTORED, camera, write_tone

TOKEN = "host:secret"


class MediaMtx:
    def __init__(self, program: str, folder) -> None:
        with socket.create_server(("127.0.0.1", 0)) as http, socket.socket(type=socket.SOCK_DGRAM) as media:
            media.bind(("127.0.0.1", 0))
            address, media_address = (f"127.0.0.1:{each.getsockname()[1]}" for each in (http, media))
        settings = dict.fromkeys(["rtsp", "rtmp", "hls", "srt", "webrtcIPsFromInterfaces"], False) | {
            "webrtcAddress": address,
            "webrtcLocalUDPAddress": media_address,
            "webrtcAdditionalHosts": ["127.0.0.1"],
            "authInternalUsers": [
                {"user": "host", "pass": "secret", "permissions": [{"action": "publish"}, {"action": "read"}]}
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        self.url, self._program, self._folder = f"http://{address}/face", program, folder

    def start(self) -> None:
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen([self._program], cwd=self._folder, stdout=log)

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    async def logs(self, words: str) -> None:
        await until(lambda: words in (self._folder / "log").read_text())


@pytest.fixture
def mediamtx(program, tmp_path):
    (server := MediaMtx(program("mediamtx"), tmp_path)).start()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def _eager(monkeypatch):
    monkeypatch.setattr(whip, "RETRY_S", (0.1,))


async def trouble(run, words: str) -> str:
    async with aclosing(run.events()) as events:
        async for event in events:
            if event.status is Status.SINK_TROUBLE and words in event.message:
                return event.message
    raise AssertionError("it never happened")


@pytest.mark.parametrize("codec", ["h264", "vp8"])
async def test_what_is_published_can_be_read_back(mediamtx, viewer, tmp_path, codec):
    audio = AudioFile(write_tone(tmp_path / "a.wav"))
    async with runtime(
        camera(), Whip(f"{mediamtx.url}/whip", token=TOKEN, media=MediaSettings(codec=codec), audio=audio)
    ):
        await mediamtx.logs("is publishing to")
        await (reader := viewer()).watch(f"{mediamtx.url}/whep", TOKEN)
        assert codec.upper() in reader.answer
        await reader.picture(RESTORED)
        assert await reader.pitch_hz() == pytest.approx(1000, abs=30)


async def test_it_publishes_again_after_the_server_restarts(mediamtx, viewer):
    async with runtime(camera(), sink := Whip(f"{mediamtx.url}/whip", token=TOKEN)) as run:
        await mediamtx.logs("is publishing to")
        mediamtx.stop()
        await trouble(run, "connection was lost")
        assert not sink.connected
        mediamtx.start()
        await mediamtx.logs("is publishing to")
        await (reader := viewer()).watch(f"{mediamtx.url}/whep", TOKEN)
        await reader.picture(RESTORED)
        assert sink.connected


async def test_a_wrong_token_is_named_but_not_shown(mediamtx):
    async with runtime(camera(), Whip(f"{mediamtx.url}/whip", token="host:wrong")) as run:
        message = await trouble(run, "Check the token")
    assert "wrong" not in message and "/face" not in message


@pytest.mark.parametrize(
    ("code", "body", "words"),
    [(404, "", "ends in /whip"), (201, "<html>", "video section"), (201, "x" * 70000, "large")],
    ids=["absent", "page", "huge"],
)
async def test_a_server_that_misbehaves_is_reported_and_disturbs_nothing_else(code, body, words):
    async def answer(request: web.Request) -> web.Response:
        return web.Response(status=code, text=body)

    (app := web.Application()).router.add_post("/whip", answer)
    async with (
        Server(app) as server,
        runtime(camera(), Whip(str(server.make_url("/whip"))), other := Collector()) as run,
    ):
        assert "\n" not in await trouble(run, words)
        seen = len(other.results)
        await until(lambda: len(other.results) > seen + 3)


async def test_it_follows_a_redirect_and_deletes_its_session(viewer):
    peer, requests = viewer(sound=False), []

    async def handle(request: web.Request) -> web.Response:
        requests.append((request.method, request.path, request.headers.get("Authorization")))
        if request.path == "/whip":
            raise web.HTTPTemporaryRedirect("/node/whip")
        if request.method == "DELETE":
            return web.Response()
        await peer.connection.setRemoteDescription(RTCSessionDescription(await request.text(), "offer"))
        return web.Response(status=201, text=await peer.offer(), headers={"Location": "one"})

    (app := web.Application()).router.add_route("*", "/{path:.*}", handle)
    async with Server(app) as server, runtime(camera(), sink := Whip(str(server.make_url("/whip")), token="t")):
        await until(lambda: sink.connected)
        await peer.picture(RESTORED)
    await until(lambda: len(requests) == 3)
    assert requests == [
        ("POST", "/whip", "Bearer t"),
        ("POST", "/node/whip", "Bearer t"),
        ("DELETE", "/node/one", "Bearer t"),
    ]


@pytest.mark.parametrize(
    ("url", "token", "words"),
    [
        ("rtmp://example.test/live", None, "not a WHIP address"),
        ("http://[", None, "not a WHIP address"),
        ("http://example.test/whip", None, "Use https"),
        ("https://me:secret@example.test/whip", None, "as the token"),
        ("https://example.test/whip", "a\r\nb", "line break"),
    ],
)
def test_a_bad_address_or_token_is_refused_at_once(url, token, words):
    with pytest.raises(SinkError, match=words):
        Whip(url, token=token)
