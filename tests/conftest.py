"""Keeps the tests off the internet and out of the user's own cache and settings."""

import os
import shutil
import socket
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _isolated(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    scratch, kept = tmp_path_factory.mktemp("user"), getattr(request.config, "cache", None)
    with socket.socket() as refuser, pytest.MonkeyPatch.context() as patch:
        refuser.bind(("127.0.0.1", 0))
        patch.setenv("BAREFACED_MODEL_URL", f"http://127.0.0.1:{refuser.getsockname()[1]}")
        patch.setenv("no_proxy", ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])))
        # In the user's own cache, the older networks that the tests fetch would stop the bundle being fetched.
        patch.setenv("BAREFACED_CACHE", str(kept.mkdir("barefaced") if kept else scratch))
        patch.setenv("BAREFACED_SETTINGS", str(scratch / "settings.toml"))
        if "BAREFACED_MODELS" not in os.environ and (SHARED / "models").is_dir():
            patch.setenv("BAREFACED_MODELS", str(SHARED / "models"))
        yield


def _missing(reason: str) -> None:
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real footage and packets, which is not part of the repository."""
    if not SHARED.is_dir():
        _missing("needs the real footage in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program() -> Callable[[str], str]:
    """Gives the path of a program that a test needs."""

    def find(name: str) -> str:
        if not (path := shutil.which(name)):
            _missing(f"needs the program {name} on the PATH")
        return str(path)

    return find


@pytest.fixture
def serve() -> Iterator[Callable[[Callable[[BaseHTTPRequestHandler], None]], str]]:
    """Starts an HTTP server on loopback that answers each GET with a function, and gives its address."""
    servers = []

    def start(answer: Callable[[BaseHTTPRequestHandler], None]) -> str:
        handler = type("Handler", (BaseHTTPRequestHandler,), {"do_GET": answer, "log_message": lambda *_: None})
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.handle_error = lambda *_: None  # Clients hang up in mid-stream.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def receiver() -> Iterator[socket.socket]:
    """A UDP socket on loopback."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(20)
        yield udp


@pytest.fixture
def free_port() -> int:
    """A UDP port on loopback, for the code under test to listen on."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        return udp.getsockname()[1]
