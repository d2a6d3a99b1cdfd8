"""The one table of default ports, and addresses as people type them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from barefaced import SinkError

LOOPBACK = "127.0.0.1"

DEFAULT_PORTS = {
    "Live Link": 11111,
    "OSC": 8000,
    "OSC commands": 8001,
    "VMC": 39539,
    "WebRTC": 8420,
}

_HOST_PORT = re.compile(r"(?:\[(?P<six>[0-9A-Fa-f:.%\w]+)\]|(?P<host>[\w.-]*))(?::(?P<port>[0-9]{1,5}))?")


@dataclass(frozen=True)
class Target:
    protocol: str
    host: str
    port: int

    @classmethod
    def parse(cls, protocol: str, text: str | int = "") -> Self:
        """HOST:PORT, HOST, :PORT, PORT or [IPv6]:PORT. What is left out is loopback, or the protocol's port."""
        text = str(text).strip()
        if match := _HOST_PORT.fullmatch(f":{text}" if text.isdigit() else text):
            host, port = match["six"] or match["host"] or LOOPBACK, int(match["port"] or DEFAULT_PORTS[protocol])
            if 0 < port < 65536:
                return cls(protocol, LOOPBACK if host.lower() == "localhost" else host.lower(), port)
        raise SinkError(
            f"{text!r} is not an address for {protocol}. Give HOST:PORT, such as {LOOPBACK}:{DEFAULT_PORTS[protocol]}."
        )

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{self.protocol} to {self.address}"


def check_targets(targets: Iterable[Target]) -> None:
    """Raises `SinkError` if two outputs would reach one port, whose receiver could understand only one."""
    taken: dict[str, Target] = {}
    for target in targets:
        if other := taken.get(target.address):
            raise SinkError(f"{other} clashes with {target}. Give each output a port of its own.")
        taken[target.address] = target
