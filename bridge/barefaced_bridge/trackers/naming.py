"""From what a user types to a tracker."""

from barefaced import SourceError
from barefaced_bridge.trackers.add_ons import Babble, EyeTrackVr
from barefaced_bridge.trackers.iphone import LiveLinkFace
from barefaced_bridge.trackers.listener import Listener
from barefaced_bridge.trackers.quest import Alvr, SteamLink

TRACKERS: dict[str, type[Listener]] = {kind.name: kind for kind in (SteamLink, Alvr, EyeTrackVr, Babble, LiveLinkFace)}


def open_tracker(text: str) -> Listener:
    """NAME or NAME=HOST:PORT. Nothing listens until a runtime starts. Raises a `BarefacedError`."""
    name, _, address = text.partition("=")
    if not (kind := TRACKERS.get(name.strip().lower())):
        raise SourceError(f"There is no tracker {name!r}. Choose from {', '.join(TRACKERS)}.")
    return kind(address)
