"""Everything that reaches inside aiortc, where it has no API. pyproject.toml holds it to the tested series."""

from typing import Any

from aiortc import RTCDtlsTransport, RTCRtpSender
from aiortc.codecs.base import Encoder

from barefaced_bridge.ports import LOOPBACK


def bind_to_loopback(transport: RTCDtlsTransport) -> None:
    """Before gathering. aioice otherwise listens on every address except this one."""
    connection: Any = transport.transport.iceGatherer._connection
    gather = type(connection).get_component_candidates

    async def on_loopback(component: int, addresses: list[str]) -> Any:
        del connection.get_component_candidates
        return await gather(connection, component, [LOOPBACK])

    connection.get_component_candidates = on_loopback


def use_encoder(sender: RTCRtpSender, encoder: Encoder) -> None:
    """Before its first frame."""
    vars(sender)["_RTCRtpSender__encoder"] = encoder


def last_rtp_timestamp(sender: RTCRtpSender) -> int:
    """Of the last frame that it sent. Timestamps start from a random number."""
    return int(vars(sender)["_RTCRtpSender__rtp_timestamp"])
