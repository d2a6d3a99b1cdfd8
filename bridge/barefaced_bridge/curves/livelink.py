"""The stream of the Live Link Face app in its ARKit mode, which Unreal receives with no plugin of ours."""

import math
import struct
import uuid
from dataclasses import dataclass
from typing import Self

from barefaced import CURVES, BarefacedError, Expression, Result, SinkError
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.curves.timecode import RATE, frames_of, time_of_day
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.ports import Target

VERSION = 6
_LENGTH = struct.Struct(">i")
_TIME = struct.Struct(">ifii")
_VALUES = struct.Struct(f">B{len(CURVES)}f")
_DEVICES = uuid.UUID("0d6f5a0e-3c1b-4b7e-9a52-ba2eface0001")


class PacketError(BarefacedError):
    """Bytes are not a Live Link Face packet."""


@dataclass(frozen=True)
class LiveLinkPacket:
    device_id: str
    subject: str
    frame: int
    subframe: float
    values: tuple[float, ...] | None
    """In the order of `CURVES`. None is the app's packet for "no face in view", which Unreal ignores."""
    rate: tuple[int, int] = (RATE, 1)

    @property
    def time_s(self) -> float:
        return (self.frame + self.subframe) * self.rate[1] / self.rate[0]

    def encode(self) -> bytes:
        """A value that is not finite goes out as 0."""
        names = b"".join(_LENGTH.pack(len(text)) + text for text in (self.device_id.encode(), self.subject.encode()))
        head = bytes([VERSION]) + names + _TIME.pack(self.frame, self.subframe, *self.rate)
        if self.values is None:
            return head
        return head + _VALUES.pack(len(CURVES), *(value if math.isfinite(value) else 0 for value in self.values))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Raises `PacketError`."""
        if data[:1] != bytes([VERSION]):
            raise PacketError("The packet is not of version 6. Put the Live Link Face app in its ARKit mode.")
        try:
            device_id, rest = _take_text(data[1:])
            subject, rest = _take_text(rest)
            frame, subframe, numerator, denominator = _TIME.unpack_from(rest)
            rest = rest[_TIME.size :]
            count, *values = _VALUES.unpack(rest) if rest else (len(CURVES),)
            if count != len(CURVES) or numerator <= 0 or not all(map(math.isfinite, (subframe, *values))):
                raise ValueError("a field is out of range")
        except (struct.error, ValueError) as error:
            raise PacketError(f"The Live Link packet is damaged ({error}). Check its sender.") from error
        return cls(device_id, subject, frame, subframe, tuple(values) or None, (numerator, denominator))


def _take_text(data: bytes) -> tuple[str, bytes]:
    end = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    if not _LENGTH.size <= end <= len(data):
        raise ValueError("a name runs past the end")
    return data[_LENGTH.size : end].decode(), data[end:]


def check_subject(subject: str) -> str:
    if not (subject.strip() and subject.isascii() and subject.isprintable() and len(subject) <= 64):
        raise SinkError(f"{subject!r} cannot name a Live Link subject. Use 1 to 64 plain ASCII characters.")
    return subject


class LiveLink(UdpSink):
    """Sends the 61 curves to HOST:PORT, by default Unreal's port on this machine. `subject` is the name shown there.

    While the face is lost it goes on sending curves, as they ease to rest: the app's packet for "no face" would
    leave a MetaHuman frozen.
    """

    def __init__(
        self,
        address: str | int = "",
        *,
        subject: str = "Barefaced",
        mirror: bool = False,
        head: HeadRotation | None = None,
    ) -> None:
        advice = "In Unreal, enable the Live Link, Apple ARKit and Apple ARKit Face Support plugins."
        super().__init__(Target.parse("Live Link", address), mirror=mirror, head=head, advice=advice)
        self.subject = check_subject(subject)
        self.device_id = str(uuid.uuid5(_DEVICES, subject)).upper()

    def datagrams(self, result: Result, expression: Expression) -> list[bytes]:
        frame, thousandths = frames_of(time_of_day(result.frame.arrived_s))
        curves = expression.curves
        values = tuple(curves[name] for name in CURVES)
        return [LiveLinkPacket(self.device_id, self.subject, frame % 2**31, thousandths / 1000, values).encode()]
