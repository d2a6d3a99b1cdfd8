"""The numbers in OSC messages. python-osc's parser is too slow for the thousands that a headset sends each second."""

import struct
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from barefaced_bridge.network.osc_wire import unbundled
from barefaced_bridge.trackers.listener import finite

T = TypeVar("T")
_MOST_NUMBERS = 16
"""No tracker sends as many in one message, and the layouts of thousands would take megabytes to keep."""


def osc_numbers(packet: bytes, meaning_of: Callable[[str], T | None]) -> Iterator[tuple[T, tuple[float, ...]]]:
    """The meaning and the arguments of each message whose lower-case address has one. Raises `ValueError`."""
    for message in unbundled(packet):
        end = message.index(0)
        if (meaning := meaning_of(message[:end].decode().lower())) is not None:
            tags = _after(end)
            end = message.index(0, tags)
            try:
                yield meaning, finite(_layout(message[tags:end]).unpack(message[_after(end) :]))
            except struct.error as error:
                raise ValueError("the arguments do not match their types") from error


def _after(end: int) -> int:
    return end // 4 * 4 + 4


@lru_cache(maxsize=32)
def _layout(tags: bytes) -> struct.Struct:
    if not tags.startswith(b",") or tags[1:].strip(b"fid") or len(tags) > 1 + _MOST_NUMBERS:
        raise ValueError("the arguments are not a few numbers")
    return struct.Struct(b">" + tags[1:])
