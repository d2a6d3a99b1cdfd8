"""The one table of default ports, and addresses as people type them."""

import re
import socket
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
    "Steam Link": 9015,
    "ALVR": 41463,
    "EyeTrackVR": 9000,
    "Babble": 8888,
    "Live Link Face": 11112,  # The app's own default is Unreal's port, to which we may be sending.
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

    @property
    def on_loopback(self) -> bool:
        return self.host == "::1" or self.host.startswith("127.")

    def __str__(self) -> str:
        return f"{self.protocol} to {self.address}"


def check_targets(targets: Iterable[Target]) -> None:
    """Raises `SinkError` if two outputs would reach one port, whose receiver could understand only one."""
    taken: dict[str, Target] = {}
    for target in targets:
        if other := taken.get(target.address):
            raise SinkError(f"{other} clashes with {target}. Give each output a port of its own.")
        taken[target.address] = target


def check_listeners(listeners: Iterable[Target], targets: Iterable[Target] = ()) -> None:
    """Raises `SinkError` if two inputs would share a port, or an output would come back in through one."""
    listeners, targets = list(listeners), list(targets)
    for place, listener in enumerate(listeners):
        name = f"{listener.protocol} on {listener.address}"
        for other in listeners[:place]:
            if _hears(listener, other) or _hears(other, listener):
                raise SinkError(f"{name} clashes with {other.protocol}. Give each input a port of its own.")
        for target in targets:
            if _hears(listener, target):
                raise SinkError(f"{target} would loop back into the input for {name}. Give one of them another port.")


def _hears(listener: Target, target: Target) -> bool:
    if listener.port != target.port:
        return False
    return listener.host == target.host or (listener.host in ("0.0.0.0", "::") and _is_this_machine(target.host))


def _is_this_machine(host: str) -> bool:
    """Only its own addresses can be bound, and trying sends nothing."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((host.encode(), 0))
    except OSError:
        return False
    return True
