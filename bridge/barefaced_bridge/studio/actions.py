"""The requests that the page can make, as typed messages."""

from typing import Any, Literal, TypeAlias

import msgspec

from barefaced_bridge.studio.desk import Desk
from barefaced_bridge.studio.errors import StudioError
from barefaced_bridge.studio.profiles import Profiles
from barefaced_bridge.studio.remote import GESTURES, Remote

SHOWN = (
    *("input", "eyes", "mirror", "trackers", "tuning", "head", "audio", "takes", "livelink", "osc"),
    *("visor", "fallback", "owner_only"),
)
_EDITABLE = {*SHOWN, "whip"}
"""Not `webrtc` or `media`: who can reach this machine is decided in the settings file alone."""


class _Action(msgspec.Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Change(_Action):
    settings: dict[str, Any]


class Switch(_Action):
    output: Literal["virtual_camera", "livelink", "osc", "vmc", "whip", "recording", "take"]
    on: bool
    address: str = ""
    """Several are parted by commas."""


class Gesture(_Action):
    name: Literal["set_neutral", "recentre_gaze", "zero_head", "pause", "resume"]


class Revoke(_Action):
    link: Literal["watch", "call"]


class Enrol(_Action):
    extend: str | None = None


class Cancel(_Action):
    pass


class Keep(_Action):
    name: str


class Use(_Action):
    key: str | None


class Rename(_Action):
    key: str
    name: str


class Delete(_Action):
    key: str


Action: TypeAlias = Change | Switch | Gesture | Revoke | Enrol | Cancel | Keep | Use | Rename | Delete
DECODER: msgspec.json.Decoder[Action] = msgspec.json.Decoder(Action)


async def perform(action: Action, desk: Desk, profiles: Profiles, remote: Remote) -> None:
    async with desk.lock:
        match action:
            case Change(changes):
                if other := changes.keys() - _EDITABLE:
                    raise StudioError(f"The studio does not set {min(other)!r}. Edit the settings file for that.")
                if profiles.enrolling and desk.needs_new_run(changes):
                    raise StudioError("That would interrupt the enrolment. Finish or cancel it first.")
                await desk.change(changes)
                if "osc" in changes:
                    await remote.follow_settings()
            case Switch(output, on, address):
                await desk.switch(output, on, [part.strip() for part in address.split(",")])
            case Gesture(name):
                GESTURES[name](desk)
            case Revoke(link):
                await desk.server.revoke(link)
            case Enrol(extend):
                await profiles.enrol(extend)
            case Cancel():
                await profiles.cancel()
            case Keep(name):
                await profiles.keep(name)
            case Use(key):
                await profiles.use(key)
            case Rename(key, name):
                await profiles.rename(key, name)
            case Delete(key):
                await profiles.delete(key)
