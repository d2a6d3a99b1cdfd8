"""Receiving datagrams on a thread."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from barefaced_bridge.network.ports import Target

_POLL_S = 0.1


@contextmanager
def receiving(
    at: Target, handle: Callable[[bytes], object], tick: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Calls `handle` with each datagram, and `tick` after it or after a short silence. Raises `OSError` on entry."""
    stopping = threading.Event()

    def listen() -> None:
        while not stopping.is_set():
            with suppress(TimeoutError):
                handle(port.recv(65536))
            tick()

    with socket.socket(socket.AF_INET6 if ":" in at.host else socket.AF_INET, socket.SOCK_DGRAM) as port:
        # As bytes, a name that is too long is an OSError like any other that cannot be found.
        port.bind((at.host.encode(), at.port))
        port.settimeout(_POLL_S)
        thread = threading.Thread(target=listen, name=f"barefaced {at.protocol}", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()
