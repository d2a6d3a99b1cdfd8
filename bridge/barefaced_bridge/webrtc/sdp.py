"""Checking and tidying what the other end says of itself, before aiortc acts on it."""

import re

from aiortc.sdp import SessionDescription

from barefaced import BarefacedError
from barefaced_bridge.webrtc.settings import is_loopback

MAX_BYTES = 65536
_MAX_CANDIDATES = 64


class NegotiationError(BarefacedError):
    """The other end's offer or answer cannot be used."""


def kinds_of(sdp: str) -> list[str]:
    """What a description carries, if that is one video, at most one of each other kind, and all on one transport.

    A section that is switched off, by a port of 0, is left out.
    """
    try:
        description = SessionDescription.parse(sdp)
    except Exception as error:
        raise NegotiationError("That is not SDP. Send a WebRTC session description.") from error
    kinds = [media.kind for media in description.media]
    if "video" not in kinds or len(set(kinds)) < len(kinds) or set(kinds) - {"video", "audio", "application"}:
        raise NegotiationError("The SDP must have one video section, and at most one each for audio and data.")
    if not any(media.dtls and media.dtls.fingerprints for media in description.media):
        raise NegotiationError("The SDP is incomplete. It needs a DTLS fingerprint.")
    mids = {media.rtp.muxId for media in description.media if media.rtp.muxId}
    if not len(re.findall("^a=mid:", sdp, re.MULTILINE)) == len(mids) == len(kinds):
        raise NegotiationError("The SDP is incomplete. Each section needs one mid of its own.")
    used = {media.rtp.muxId: media.kind for media in description.media if media.port or media.bundle_only}
    bundles = [set(group.items) for group in description.group if group.semantic == "BUNDLE"]
    if (len(kinds) > 1 and not bundles) or not all(used.keys() <= bundle <= mids for bundle in bundles):
        raise NegotiationError("The SDP's sections are not bundled. Use the max-bundle policy.")
    return list(used.values())


def codec_of(answer: str) -> str:
    """The video codec that was agreed."""
    video = next(media for media in SessionDescription.parse(answer).media if media.kind == "video")
    names = [name for codec in video.rtp.codecs if (name := codec.name.lower()) in ("h264", "vp8")]
    if not (names and video.port):
        raise NegotiationError("The other end takes neither H.264 nor VP8. Enable one of them there.")
    if video.direction == "inactive":
        raise NegotiationError("The other end will not receive video. Its video section should be recvonly.")
    return names[0]


def screened(sdp: str, *, local: bool) -> str:
    """Drops candidates that would start multicast DNS or leave loopback. Such a peer is found when it knocks."""
    kept, room = [], _MAX_CANDIDATES
    for line in sdp.splitlines():
        if line.startswith("a=candidate:"):
            host = line.split()[4]
            if not (room and (is_loopback(host) if local else re.fullmatch(r"[0-9A-Fa-f:.]+", host))):
                continue
            room -= 1
        if line != "a=end-of-candidates":
            kept.append(line + "\r\n")
        if line.startswith(("m=video", "m=audio")):
            kept.append("a=sendrecv\r\n")  # SDP's default, which aiortc lacks. A later direction overrides it.
    return "".join(kept)
