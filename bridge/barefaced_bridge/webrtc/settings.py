"""What can be chosen about WebRTC. This module is quick to import, for the settings file and the command line."""

import ipaddress
import re
from typing import Literal
from urllib.parse import urlsplit

import msgspec

from barefaced import SinkError
from barefaced_bridge.network.ports import DEFAULT_PORTS, LOOPBACK

_HOST = r"(\[[0-9a-f:]+\]|[a-z0-9.-]+)(:[0-9]{1,5})?"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise SinkError(complaint)


class MediaSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """How pictures are encoded and carried. Raises `SinkError` for what cannot work."""

    codec: Literal["h264", "vp8"] = "h264"
    """Preferred. A peer that lacks it gets the other."""
    bitrate_kbps: int = 3000
    """The most for each peer. Beyond this machine it falls to what the peer says that it can take."""
    max_side: int = 1280
    """A picture with a longer side is scaled down."""
    network: bool = False
    """Lets media use the network adapters even though signalling is on loopback."""
    stun: str | None = None
    turn: str | None = None
    turn_username: str | None = None
    turn_password: str | None = None

    def __post_init__(self) -> None:
        _require(self.codec in ("h264", "vp8"), f"There is no codec {self.codec!r}. Choose h264 or vp8.")
        _require(100 <= self.bitrate_kbps <= 50000, "That bitrate is out of range. Give 100 to 50000 kbit/s.")
        _require(64 <= self.max_side <= 4096, "That max_side is out of range. Give 64 to 4096 pixels.")
        _require(
            self.stun is None or re.fullmatch(r"stun:[\w.-]+(:[0-9]{1,5})?", self.stun),
            "That is not a STUN server's address. Write it as stun:HOST:PORT.",
        )
        _require(
            self.turn is None or re.fullmatch(r"turns?:[\w.-]+(:[0-9]{1,5})?(\?transport=(tcp|udp))?", self.turn),
            "That is not a TURN server's address. Write it as turn:HOST:PORT or turns:HOST:PORT.",
        )
        _require(
            self.turn is None or (self.turn_username and self.turn_password),
            "A TURN server needs an account. Set turn_username and turn_password.",
        )

    @property
    def ice_servers(self) -> list[dict[str, str]]:
        """As a browser's `RTCPeerConnection` takes them."""
        account = {"username": self.turn_username or "", "credential": self.turn_password or ""}
        return [{"urls": url, **more} for url, more in ((self.stun, {}), (self.turn, account)) if url]


class ServerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Who can reach the server. Raises `SinkError` for what cannot work, or would be unprotected."""

    host: str = LOOPBACK
    """The address to listen on. Any but loopback needs `certificate`, `key` and `public_url`."""
    port: int = DEFAULT_PORTS["WebRTC"]
    """0 takes any free one."""
    public_url: str | None = None
    """`https://NAME[:PORT]`, as guests reach the server: directly, or through a proxy or tunnel that adds TLS."""
    certificate: str | None = None
    key: str | None = None
    origins: tuple[str, ...] = ()
    """Other sites whose pages may watch or call, given the token."""
    max_viewers: int = 4
    """Each has an encoder of its own. The guest and the host's own pages are counted apart."""

    def __post_init__(self) -> None:
        _require(0 <= self.port < 65536, f"There is no port {self.port}. Give one from 1 to 65535, or 0 for any.")
        _require(1 <= self.max_viewers <= 32, "max_viewers must be from 1 to 32. For more, publish by WHIP.")
        _require(bool(self.certificate) == bool(self.key), "TLS needs two files. Set both certificate and key.")
        _require(
            self.public_url is None or re.fullmatch(f"https://{_HOST}/?", self.public_url, re.IGNORECASE),
            "That public_url cannot be used. Write it as https://NAME or https://NAME:PORT, with no path.",
        )
        _require(
            is_loopback(self.host) or (self.certificate and self.public_url),
            f"Listening on {self.host!r} reaches beyond this machine, so it needs TLS. "
            "Set certificate, key and public_url, or leave host out.",
        )
        for origin in self.origins:
            _require(
                re.fullmatch(f"https?://{_HOST}", origin),
                f"{origin!r} is not an origin. Write it in lower case with no path, as in http://localhost:8080.",
            )

    @property
    def public_origin(self) -> str | None:
        """As a browser writes it."""
        return self.public_url and f"https://{urlsplit(self.public_url).netloc.lower().removesuffix(':443')}"
