"""Action units and curves as Open Sound Control. docs/formats.md lists the addresses."""

import re
import struct

import numpy as np
from pythonosc.parsing.osc_types import IMMEDIATELY, write_date, write_string

from barefaced import ACTION_UNITS, BLENDSHAPES, CURVES, ROTATIONS, Expression, Result, SinkError
from barefaced_bridge.ports import Target
from barefaced_bridge.udp import UdpSink

MAX_DATAGRAM = 1200
"""Bytes: within the smallest MTU that IPv6 allows, and so within a VPN's too."""

_BUNDLE = write_string("#bundle") + write_date(IMMEDIATELY)


class Osc(UdpSink):
    """Sends each frame as a few bundles to HOST:PORT. `prefix` tells several performers apart."""

    def __init__(self, address: str | int = "", *, prefix: str = "/barefaced", mirror: bool = False) -> None:
        super().__init__(Target.parse("OSC", address), mirror=mirror, advice="Start the receiver, or check its port.")
        if not re.fullmatch(r"(/[A-Za-z0-9_.-]+)+", prefix) or len(prefix) > 64:
            raise SinkError(f"{prefix!r} cannot start an OSC address. Give a short one such as /barefaced.")
        groups = ("shape", BLENDSHAPES), ("rotation", ROTATIONS), ("au", ACTION_UNITS)
        # Only the numbers change, and building 84 messages a frame would hold the GIL for about a millisecond.
        self._singles = [_head(f"{prefix}/{group}/{name}", "f") for group, names in groups for name in names]
        self._curves = _head(f"{prefix}/curves", "f" * len(CURVES))
        self._units = _head(f"{prefix}/aus", "f" * len(ACTION_UNITS))
        self._frame = _head(f"{prefix}/frame", "ifiif")

    def datagrams(self, result: Result, expression: Expression) -> list[bytes]:
        curves, state = expression.curves, result.state
        numbers = [curves[name] for name in CURVES] + [expression.action_units[name] for name in ACTION_UNITS]
        floats = np.nan_to_num(numbers, posinf=0, neginf=0).astype(">f4").tobytes()
        status = result.frame.index % 2**31, expression.time_s, bool(expression.tracked), bool(state.worn)
        return _bundles(
            [
                *(head + floats[4 * index : 4 * index + 4] for index, head in enumerate(self._singles)),
                self._curves + floats[: 4 * len(CURVES)],
                self._units + floats[4 * len(CURVES) :],
                self._frame + struct.pack(">ifiif", *status, state.confidence),
            ]
        )


def _head(address: str, types: str) -> bytes:
    """A bundle's element up to its arguments, all of which take four bytes."""
    text = write_string(address) + write_string("," + types)
    return struct.pack(">i", len(text) + 4 * len(types)) + text


def _bundles(elements: list[bytes]) -> list[bytes]:
    bundles = [_BUNDLE]
    for element in elements:
        if len(bundles[-1]) + len(element) > MAX_DATAGRAM:
            bundles.append(_BUNDLE)
        bundles[-1] += element
    return bundles
