"""Turns a run of eye readings into status events, and remembers the mounts that they find."""

from collections.abc import Iterable, Iterator

from barefaced.capture.eye_cameras import EyeCameras
from barefaced.face.eye import EyeReading, Health, Side
from barefaced.runtime.events import Event, Status

_FAULTS = {
    Health.BLACK: (Status.EYE_BLACK, "is black. Check its infrared lamps, and that nothing covers it."),
    Health.FROZEN: (Status.EYE_FROZEN, "is frozen. Unplug it and plug it in, or restart what serves it."),
    Health.GARBLED: (Status.EYE_GARBLED, "is garbled. Check its cable or network, or give it a USB port of its own."),
    Health.NO_EYE: (Status.EYE_NOT_FOUND, "shows no eye. Aim and focus it; `barefaced eyes` shows what it sees."),
}
_LASTING_S = 0.3
"""How long a fault must have lasted, in all, to be reported."""
_MENDED_S = 1.0
"""How long a camera must then be well, so that one that comes and goes does not fill the log."""


class EyeWatcher:
    def __init__(self, cameras: EyeCameras | None) -> None:
        self._cameras = cameras
        self._eyes = {side: _Eye() for side in Side}
        self._swapped = False
        self._mounted: set[Side] = set()

    def changes(self, readings: Iterable[EyeReading | None], *, worn: bool) -> Iterator[Event]:
        """A headset that is not `worn` is not expected to show an eye."""
        for reading in filter(None, readings):
            if worn or reading.health is not Health.NO_EYE:
                yield from self._eyes[reading.side].changes(reading)
            if reading.swapped and not self._swapped:
                self._swapped = True
                remedy = "Exchange them" if reading.mount and not reading.mount.found else "That is corrected"
                yield Event(
                    Status.EYES_SWAPPED,
                    f"The left and right eye cameras look swapped. {remedy}; if both are mirrored instead, "
                    "say so with --left-mount mirrored --right-mount mirrored.",
                )
            if reading.mount and reading.mount.found and reading.side not in self._mounted:
                yield from self._mount_found(reading)

    def _mount_found(self, reading: EyeReading) -> Iterator[Event]:
        side, mount = reading.side, reading.mount
        known = self._cameras.mount(side) if self._cameras else None
        if mount is None or mount is known:  # A tracker hands back the remembered one until it has made sure.
            return
        self._mounted.add(side)
        if known and known.mirrored == mount.mirrored and known.turn_from(mount) < 20:
            return
        if self._cameras:
            self._cameras.remember(side, mount)
        hand = ", and mirrored (or on the other eye)" if mount.mirrored else ""
        yield Event(
            Status.EYE_MOUNT_FOUND, f"The {side} eye camera is turned {mount.rotation_deg:g} degrees{hand}.", side
        )


class _Eye:
    def __init__(self) -> None:
        self._reported = Health.OK
        self._spent_s = dict.fromkeys(Health, 0.0)
        self._time_s: float | None = None

    def changes(self, reading: EyeReading) -> Iterator[Event]:
        dt_s = 0.0 if self._time_s is None else min(max(reading.time_s - self._time_s, 0), 0.2)
        self._time_s, health = reading.time_s, reading.health
        self._spent_s[health] += dt_s
        if not reading.ok:
            self._spent_s[Health.OK] = 0
        if self._spent_s[health] < (_MENDED_S if health in (Health.OK, Health.NO_EYE) else _LASTING_S):
            return
        self._spent_s = dict.fromkeys(Health, 0.0)
        if health is not self._reported:
            self._reported = health
            status, words = _FAULTS.get(health, (Status.EYE_RECOVERED, "is working again."))
            yield Event(status, f"The {reading.side} eye camera {words}", reading.side)
