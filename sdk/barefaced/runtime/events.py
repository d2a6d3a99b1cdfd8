"""Status events: the changes that a person, or a program acting for them, should hear of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from barefaced.capture.monitor import Monitor
from barefaced.face.state import FaceState

FIRST_FACE_S = 2.0
"""How long a run may go without any face before that is reported."""


class Status(StrEnum):
    FACE_FOUND = "face_found"
    FACE_LOST = "face_lost"
    HEADSET_ON = "headset_on"
    HEADSET_OFF = "headset_off"
    ENROL_FIRST = "enrol_first"
    STRANGER = "stranger"
    SOURCE_TROUBLE = "source_trouble"
    SOURCE_RECOVERED = "source_recovered"
    SINK_TROUBLE = "sink_trouble"
    SINK_RECOVERED = "sink_recovered"
    SINK_FAILED = "sink_failed"
    TRACKER_TROUBLE = "tracker_trouble"
    TRACKER_RECOVERED = "tracker_recovered"
    SOURCES_CHANGED = "sources_changed"
    EYE_TROUBLE = "eye_trouble"
    EYE_BLACK = "eye_black"
    EYE_FROZEN = "eye_frozen"
    EYE_GARBLED = "eye_garbled"
    EYE_NOT_FOUND = "eye_not_found"
    EYES_SWAPPED = "eyes_swapped"
    EYE_RECOVERED = "eye_recovered"
    EYE_MOUNT_FOUND = "eye_mount_found"

    @property
    def needs_attention(self) -> bool:
        if self.startswith("eye"):
            return self not in (Status.EYE_RECOVERED, Status.EYE_MOUNT_FOUND)
        return self.endswith("trouble") or self in (Status.ENROL_FIRST, Status.STRANGER, Status.SINK_FAILED)


@dataclass(frozen=True)
class Event:
    status: Status
    message: str
    """One line for a person, with the fix if there is one."""
    subject: object = None
    """The source, sink, outside tracker or eye (a `Side`) that it is about, if any."""


Emit: TypeAlias = Callable[[Event], None]


def monitor_for(subject: object, emit: Emit, trouble: Status, recovered: Status) -> Monitor:
    return Monitor(lambda message, troubled: emit(Event(trouble if troubled else recovered, message, subject)))


class FaceWatcher:
    """Turns a run of states into events. Tracking has bridged the short losses already."""

    def __init__(self, *, enrolled: bool) -> None:
        self._enrolled = enrolled
        self._worn = self._stranger = False
        self._tracked: bool | None = None

    def changes(self, state: FaceState) -> Iterator[Event]:
        if state.worn != self._worn:
            self._worn = state.worn
            yield Event(Status.HEADSET_ON, "Headset on.") if state.worn else Event(Status.HEADSET_OFF, "Headset off.")
            if state.worn and not self._enrolled:
                yield Event(
                    Status.ENROL_FIRST,
                    "A headset is on, but there is no profile: enrol first. Take it off, run "
                    "`barefaced enrol SOURCE -o me.face`, and then add `--profile me.face`.",
                )
        if state.stranger and not self._stranger:
            yield Event(
                Status.STRANGER,
                "The wearer does not look like the profile, so its face is not shown. Use your own profile; if this "
                "is it, show your bare face for a moment, or add --any-wearer.",
            )
        self._stranger = state.stranger
        explained = state.stranger or (state.worn and not self._enrolled)
        too_soon = self._tracked is None and state.time_s < FIRST_FACE_S
        if state.tracked and not self._tracked:
            self._tracked = True
            yield Event(Status.FACE_FOUND, "Face found.")
        elif not state.tracked and self._tracked is not False and not too_soon:
            self._tracked = False
            if not explained:
                yield Event(Status.FACE_LOST, "No face in view. Face the camera, in good light.")
