"""Sinks that send curves as datagrams."""

import socket
import time
from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress

from barefaced import Expression, Monitor, Needs, Result, Sink, SinkError
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.curves.mirror import for_avatar
from barefaced_bridge.network.ports import Target

_CLEAR_S = 2.0
"""Hosts ration their refusals to about one a second, so only a longer silence means that someone listens."""


class UdpSink(Sink):
    """Never blocks, and carries on through a receiver that is absent or restarts, saying so where it can tell."""

    needs = Needs.EXPRESSION
    live = True

    def __init__(self, target: Target, *, mirror: bool, head: HeadRotation | None, advice: str) -> None:
        self.target, self.mirror, self.head, self._advice = target, mirror, head or HeadRotation(), advice
        self._refused_s = 0.0

    def __str__(self) -> str:
        return str(self.target)

    @abstractmethod
    def datagrams(self, result: Result, expression: Expression) -> Iterable[bytes]: ...

    def open(self, monitor: Monitor, fps: float) -> None:
        try:
            found = socket.getaddrinfo(self.target.host, self.target.port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise SinkError(f"{self}: no host has that name. Check it, or give the IP address.") from error
        # Unreal listens on IPv4 only.
        family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        self._monitor, self._address, self._connected = monitor, address, False
        self._socket = socket.socket(family, kind, protocol)
        self._socket.setblocking(False)

    def send(self, result: Result) -> None:
        datagrams = self.datagrams(result, for_avatar(result.expression, self.head, mirror=self.mirror))
        try:
            if not self._connected:  # Only a connected socket hears of refusals.
                self._socket.connect(self._address)
                self._connected = True
            self._collect_refusal()
            for datagram in datagrams:
                self._socket.send(datagram)
        except BlockingIOError:
            return  # The network is behind, and the next frame will be fresher.
        except OSError as error:
            self._refused(error)
        if time.perf_counter() - self._refused_s > _CLEAR_S:
            self._monitor.recovered(f"{self} is getting through.")

    def close(self) -> None:
        self._socket.close()

    def _collect_refusal(self) -> None:
        """Windows reports a refusal only to a read. Elsewhere the read keeps it from costing the next datagram."""
        try:
            with suppress(BlockingIOError):
                self._socket.recv(65536)
        except ConnectionError as error:
            self._refused(error)

    def _refused(self, error: OSError) -> None:
        self._refused_s = time.perf_counter()
        if isinstance(error, ConnectionError):
            self._monitor.trouble(f"{self}: nothing is listening there. {self._advice}")
        else:
            self._connected = False
            self._monitor.trouble(f"{self}: {error.strerror}. Check the address and the network.")
