"""From the flags of `barefaced run` and the settings file to sinks."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from barefaced import Sink
from barefaced_bridge import CsvRecorder, LiveLink, Osc, Settings, VideoRecorder, VirtualCamera
from barefaced_bridge.ports import check_targets
from barefaced_bridge.settings import Outputs


def make_sinks(
    settings: Settings, live: Outputs, videos: Sequence[Path], tables: Sequence[Path], *, subject: str, mirror: bool
) -> list[Sink]:
    senders = [
        *(LiveLink(address, subject=subject, mirror=mirror) for address in live.livelink),
        *(Osc(address, prefix=settings.osc.prefix, mirror=mirror) for address in live.osc),
    ]
    check_targets(sender.target for sender in senders)
    cameras = [VirtualCamera(**asdict(settings.virtual_camera))] if live.virtual_camera else []
    return [*senders, *cameras, *map(VideoRecorder, videos), *map(CsvRecorder, tables)]
