"""Everything that reaches inside aiortc, where it has no API. pyproject.toml holds it to the tested series."""

from collections.abc import Callable
from typing import Any

from aiortc import RTCDtlsTransport, RTCRtpSender, RTCRtpTransceiver
from aiortc.codecs.base import Encoder
from aiortc.rtcrtpparameters import RTCRtpHeaderExtensionParameters
from aiortc.rtp import HeaderExtensions, HeaderExtensionsMap, pack_header_extensions, unpack_header_extensions

from barefaced_bridge.network.ports import LOOPBACK

PLAYOUT_DELAY = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay"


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


def signal_playout_delay(video: RTCRtpTransceiver, number: int, at_once: Callable[[], bool]) -> None:
    """Between offer and answer. While `at_once`, the browser is told to show each frame without buffering it."""

    class WithPlayoutDelay(HeaderExtensionsMap):
        def set(self, values: HeaderExtensions) -> tuple[int, bytes]:
            # The least and the most delay, as 12 bits each of hundredths of a second. Browsers start at 0 and 10 s.
            limits = (0 if at_once() else 1000).to_bytes(3)
            return pack_header_extensions([*unpack_header_extensions(*super().set(values)), (number, limits)])

    video._headerExtensions.append(RTCRtpHeaderExtensionParameters(number, PLAYOUT_DELAY))
    vars(video.sender)["_RTCRtpSender__rtp_header_extensions_map"] = WithPlayoutDelay()
