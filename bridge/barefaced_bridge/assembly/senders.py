"""The outputs that send curves as datagrams, for a run, for `barefaced unreal` and for the doctor."""

from msgspec.structs import asdict

import barefaced_bridge as bridge
from barefaced_bridge import HeadRotation, Settings
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.ports import Target, check_targets


def senders_from(settings: Settings, *, mirror: bool = False, head: HeadRotation | None = None) -> list[UdpSink]:
    """Those of `settings.outputs`, not yet open. Raises `SinkError` for a bad address, or for two that clash."""
    live, links = settings.outputs, []
    for text in live.livelink:
        subject, _, address = str(text).rpartition("@")
        links.append(bridge.LiveLink(address, subject=subject or settings.livelink.subject, mirror=mirror, head=head))
    others = [
        *(bridge.Osc(address, prefix=settings.osc.prefix, mirror=mirror, head=head) for address in live.osc),
        *(bridge.Vmc(address, **asdict(settings.vmc), mirror=mirror, head=head) for address in live.vmc),
    ]
    # Unreal tells subjects apart, so they may share a port with each other, though with nothing else.
    by_subject: dict[str, list[Target]] = {}
    for link in links:
        by_subject.setdefault(link.subject.casefold(), []).append(link.target)
    for targets in by_subject.values() or [[]]:
        check_targets([*targets, *(sender.target for sender in others)])
    return [*links, *others]
