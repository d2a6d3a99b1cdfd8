"""The little of OSC's framing that python-osc is too slow or too trusting for.

Its builder would hold the GIL for about a millisecond a frame, and its bundle parser believes an element's length.
"""

import math
import re
import struct
from collections.abc import Iterable
from functools import lru_cache

from pythonosc.parsing.osc_types import IMMEDIATELY, write_date, write_string

from barefaced import SinkError

MAX_DATAGRAM = 1200
"""Bytes: within the smallest MTU that IPv6 allows, and so within a VPN's too."""

_TAG = write_string("#bundle")
_BUNDLE = _TAG + write_date(IMMEDIATELY)
_LENGTH = struct.Struct(">i")
_DEEPEST = 8


def check_prefix(prefix: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z0-9_.-]+)+", prefix) or len(prefix) > 64:
        raise SinkError(f"{prefix!r} cannot start an OSC address. Give a short one such as /barefaced.")
    return prefix


@lru_cache(maxsize=4096)
def _head(address: str, types: str, name: str | None) -> tuple[bytes, struct.Struct]:
    tags = write_string("," + types) if name is None else write_string(",s" + types) + write_string(name)
    return write_string(address) + tags, struct.Struct(">" + types)


def message(address: str, types: str = "", *numbers: float, name: str | None = None) -> bytes:
    """`types` has an `i` or an `f` for each number, and `name` goes before them. What is not finite goes as 0."""
    head, body = _head(address, types, name)
    return head + body.pack(*[number if math.isfinite(number) else 0 for number in numbers])


def bundles(messages: Iterable[bytes]) -> list[bytes]:
    """In order, in as few datagrams as fit."""
    packed = [_BUNDLE]
    for each in messages:
        if len(packed[-1]) + _LENGTH.size + len(each) > MAX_DATAGRAM:
            packed.append(_BUNDLE)
        packed[-1] += _LENGTH.pack(len(each)) + each
    return packed


def unbundled(packet: bytes, depth: int = 0) -> list[bytes]:
    """The messages of a packet, in order. Raises `ValueError` if its framing is damaged."""
    if len(packet) % 4 == 0 and packet.startswith(b"/"):
        return [packet]
    if not packet.startswith(_TAG) or len(packet) < len(_BUNDLE) or depth >= _DEEPEST:
        raise ValueError("neither a message nor a bundle")
    messages, start = [], len(_BUNDLE)
    while start < len(packet):
        body = start + _LENGTH.size
        start = body + int.from_bytes(packet[start:body])
        if start > len(packet):
            raise ValueError("an element runs past the end")
        messages += unbundled(packet[body:start], depth + 1)
    return messages
