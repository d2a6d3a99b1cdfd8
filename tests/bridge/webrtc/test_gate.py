"""Who gets in, and how the server starts."""

import asyncio
import logging
import socket
import ssl
import subprocess
import sys

import aiohttp
import pytest
import trustme
from aiohttp import web

from barefaced import SinkError
from barefaced_bridge import MediaSettings, Role, ServerSettings, WebRtcServer
from barefaced_bridge.webrtc import sessions
from peers import bearer


async def status(method: str, url: str, headers: dict[str, str]) -> int:
    async with aiohttp.request(method, url, headers=headers) as response:
        return response.status


@pytest.mark.parametrize(
    ("method", "path", "roles", "granted"),
    [
        ("POST", "/whep", "watch control", 415),
        ("POST", "/whep/call", "call control", 415),
        ("POST", "/whep/camera", "control", 415),
        ("POST", "/whep/guest", "control", 415),
        ("GET", "/watch", "watch control", 200),
        ("GET", "/call", "call control", 200),
        ("GET", "/host", "control", 200),
        ("GET", "/links", "control", 200),
        ("GET", "/ice", "watch call control", 200),
    ],
)
async def test_each_route_is_for_its_roles(start, method, path, roles, granted):
    server = await start(token="mine")
    assert server.token("control") == "mine"
    got = {role: await status(method, server.url + path, bearer(server.token(role))) for role in Role}
    assert got == {role: granted if role in roles else 403 for role in Role}


async def test_no_route_answers_a_wrong_token_origin_or_host(start):
    server = await start()
    good = bearer(server.token("control"))
    wrong = [({}, 401), (bearer("mine"), 401), (bearer("é"), 401), ({**good, "Host": "example.test"}, 403)]
    wrong += [({**good, "Origin": origin}, 403) for origin in ("null", "http://127.0.0.1:1", "https://example.test")]
    routes = server.app.router.routes()
    assert len(routes) > 10
    for route in routes:
        url = server.url + route.resource.canonical.format(token="x", file="client.js", name="x")
        assert [await status(route.method, url, headers) for headers, _ in wrong] == [code for _, code in wrong]


async def test_what_a_program_mounts_needs_the_control_token(tmp_path):
    async def command(request: web.Request) -> web.Response:
        return web.Response(text="done")

    (tmp_path / "site").mkdir()
    (tmp_path / "site/main.js").write_text("export {};")
    (page := tmp_path / "index.html").write_text("{files}/site/main.js")
    server = WebRtcServer(ServerSettings(port=0, origins=("http://localhost:1",)))
    server.pages.add_files("site", tmp_path / "site")
    server.pages.add_page("/", page, [Role.WATCH])
    server.app.router.add_post("/", command)
    async with server, aiohttp.ClientSession() as http:
        control = bearer(server.token("control"))
        assert [await status("POST", server.url, bearer(server.token(role))) for role in Role] == [403, 403, 200]
        assert await status("POST", server.url, {**control, "Origin": "http://localhost:1"}) == 403
        assert await status("POST", server.link("control", "/"), {}) == 401
        scripts = {role: await (await http.get(server.link(role, "/"))).text() for role in ("watch", "control")}
        assert server.token("control") not in scripts["watch"]
        assert await status("GET", server.url + scripts["watch"], {}) == 403
        assert (await http.get(server.url + scripts["control"])).content_type == "text/javascript"
        assert await status("GET", server.url + scripts["control"].replace("main.js", "..%2Findex.html"), {}) == 404


async def test_a_request_that_is_broken_or_unfinished_is_refused_and_logs_no_token(start, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(sessions, "BODY_S", 0.05)
    server = await start()
    host, token = server.url.removeprefix("http://"), server.token("watch")
    post = f"POST /whep HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/sdp\r\n"
    for request, code in [
        (f"GET /watch?token={token} HTTP/1.1\r\nHost: {host}\r\n\r\n", b"200"),
        (f"GET /watch?token={token} HTTP/one\r\n\r\n", b"400"),
        (f"{post}Content-Length: 100\r\n\r\nv=0", b"408"),
        (f"{post}Content-Length: 9999999999\r\n\r\n", b"413"),
        (f"{post}Transfer-Encoding: chunked\r\n\r\n20000\r\n{'x' * 0x20000}\r\n", b"413"),
    ]:
        reader, writer = await asyncio.open_connection(*host.split(":"))
        writer.write(request.encode())
        assert (await reader.readline()).split()[1] == code
        writer.close()
    assert token not in caplog.text


async def test_it_serves_tls_and_gives_guests_the_public_address(start, tmp_path):
    authority, trusting, pem = trustme.CA(), ssl.create_default_context(), str(tmp_path / "both.pem")
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    direct = await start(certificate=pem, key=pem)
    async with aiohttp.ClientSession() as http, http.get(direct.link("call"), ssl=trusting) as response:
        assert response.status == 200 and response.url.scheme == "https"

    media = MediaSettings(turn="turn:127.0.0.1:1", turn_username="me", turn_password="secret")
    proxied = await start(media, public_url="https://Face.example.test:443/")
    assert proxied.link("call").startswith("https://face.example.test/call?token=")
    assert proxied.link("control").startswith("http://127.0.0.1:")
    headers = {**bearer(proxied.token("call")), "Host": "face.example.test", "Origin": "https://face.example.test"}
    async with aiohttp.request("GET", f"{proxied.url}/ice", headers=headers) as response:
        assert await response.json() == [{"urls": "turn:127.0.0.1:1", "username": "me", "credential": "secret"}]


async def test_a_port_in_use_and_a_missing_certificate_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SinkError, match=r"\([^:\]]+\)\. Close any"):
        await WebRtcServer(ServerSettings(port=taken.getsockname()[1])).__aenter__()
    with pytest.raises(SinkError, match="two PEM files"):
        await WebRtcServer(ServerSettings(certificate=str(tmp_path / "a"), key=str(tmp_path / "b"))).__aenter__()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ServerSettings(host="0.0.0.0"), "needs TLS"),
        (lambda: ServerSettings(host=""), "needs TLS"),
        (lambda: ServerSettings(public_url="http://example.test"), "https://NAME"),
        (lambda: ServerSettings(certificate="a.pem"), "both certificate and key"),
        (lambda: ServerSettings(origins=("*",)), "not an origin"),
        (lambda: ServerSettings(port=70000), "no port"),
        (lambda: MediaSettings(codec="av1"), "h264 or vp8"),
        (lambda: MediaSettings(bitrate_kbps=3_000_000), "kbit/s"),
        (lambda: MediaSettings(stun="example.test"), "stun:HOST:PORT"),
        (lambda: MediaSettings(turn="turn:example.test"), "turn_username"),
        (lambda: WebRtcServer(token='"><b>'), "letters, digits"),
        (lambda: WebRtcServer(token=""), "letters, digits"),
        (lambda: WebRtcServer(ServerSettings(public_url="https://example.test"), token="short"), "16 to 256"),
    ],
)
def test_settings_that_cannot_work_or_would_be_unprotected_are_refused(make, words):
    with pytest.raises(SinkError, match=words):
        make()


def test_the_settings_load_nothing_heavy():
    code = (
        "import sys; from barefaced_bridge import ServerSettings; print({'aiortc', 'aiohttp', 'av'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
