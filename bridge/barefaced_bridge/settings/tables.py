"""What the one settings file holds. docs/settings.md lists its keys."""

import os
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta

import barefaced
from barefaced import BarefacedError
from barefaced_bridge.webrtc.settings import MediaSettings, ServerSettings

if TYPE_CHECKING:
    from barefaced import Tuning

VERSION = 1

Side = Annotated[int, Meta(ge=16, le=8192)]
Rate = Annotated[float, Meta(gt=0, le=1000)]


class SettingsError(BarefacedError):
    """The settings file cannot be used."""


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Input(_Table, frozen=True):
    source: str | int | None = None
    rotate: Literal[0, 90, 180, 270] = 0
    width: Side = 1280
    height: Side = 720
    fps: Rate = 30.0
    head_mounted: bool = False
    face: Literal["largest", "central", "leftmost", "rightmost"] = "largest"


class Eyes(_Table, frozen=True):
    left: str | int | None = None
    right: str | int | None = None
    side_by_side: str | int | None = None
    offset_ms: float = 0.0
    width: Side | None = None
    """Asked of a camera. By default the height, or twice that for a side-by-side one."""
    height: Side = 400
    fps: Rate = 90.0


class Trackers(_Table, frozen=True):
    listen: tuple[str, ...] = ()
    """NAME or NAME=HOST:PORT."""
    eyes: str = "auto"
    brows: str = "auto"
    mouth: str = "auto"


class Channel(_Table, frozen=True):
    """A `Tuning`, as the file has it."""

    gain: float = 1.0
    offset: float = 0.0
    dead_zone: float = 0.0


class Mirror(_Table, frozen=True):
    input: bool = False
    """The source comes mirrored, which is undone before tracking."""
    preview: bool = True
    """For programs that show people their own picture. No recording or stream is mirrored by it."""
    avatar: bool = False
    """Live Link, OSC, VMC and takes act as the performer's mirror image."""


class Outputs(_Table, frozen=True):
    """Used when the command line names no output."""

    livelink: tuple[str | int, ...] = ()
    osc: tuple[str | int, ...] = ()
    vmc: tuple[str | int, ...] = ()
    whip: tuple[str, ...] = ()
    virtual_camera: bool = False
    watch: bool = False
    call: bool = False


class Head(_Table, frozen=True):
    """The head's rotation, as an avatar gets it."""

    scale: float | tuple[float, float, float] = 1.0
    zero: bool = False
    """Whether the first tracked pose is straight ahead."""


class LiveLinkTable(_Table, frozen=True):
    subject: str = "Barefaced"


class OscTable(_Table, frozen=True):
    prefix: str = "/barefaced"
    commands: str | int | None = None
    """Where to listen for them; "" is the usual port."""


class VmcTable(_Table, frozen=True):
    names: Literal["PerfectSync", "perfectSync", "vrm"] = "PerfectSync"
    bones: bool = True
    bundled: bool = True


class Takes(_Table, frozen=True):
    slate: str = "Scene"
    video: Literal["camera", "restored"] | None = None
    wait: bool = False
    """Whether the first take waits for a command."""


class AudioTable(_Table, frozen=True):
    microphone: str | int | None = None
    """Its number or part of its name; "" is the system's default."""
    file: str | None = None
    delay_ms: float = 0.0
    mute: bool = False


class WhipTable(_Table, frozen=True):
    token: str | None = None
    allow_http: bool = False


class VirtualCameraTable(_Table, frozen=True):
    width: Side = 1280
    height: Side = 720
    fps: Rate = 30.0
    device: str | None = None


class Settings(_Table, frozen=True):
    version: Literal[1] = 1
    profile: str | None = None
    owner_only: bool = True
    rig: str | None = None
    model: str | None = None
    fallback: Literal["camera", "blur", "card"] = "blur"
    visor: Annotated[float, Meta(ge=0, le=1)] = 0.0
    input: Input = Input()
    eyes: Eyes = Eyes()
    trackers: Trackers = Trackers()
    tuning: dict[str, Channel] = {}
    mirror: Mirror = Mirror()
    head: Head = Head()
    outputs: Outputs = Outputs()
    livelink: LiveLinkTable = LiveLinkTable()
    osc: OscTable = OscTable()
    vmc: VmcTable = VmcTable()
    takes: Takes = Takes()
    virtual_camera: VirtualCameraTable = VirtualCameraTable()
    audio: AudioTable = AudioTable()
    webrtc: ServerSettings = ServerSettings()
    media: MediaSettings = MediaSettings()
    whip: WhipTable = WhipTable()

    def updated(self, **changes: object) -> "Settings":
        """A checked copy: `settings.updated(visor=0.3, mirror={"avatar": True})`. Raises `SettingsError`.

        A mapping changes only the keys that it has, and None returns a key to its default.
        """
        return checked(_merged(msgspec.to_builtins(self), msgspec.to_builtins(changes, enc_hook=os.fspath)))

    def tunings(self) -> "dict[str, Tuning]":
        """As `Controls.tuning` takes it."""
        return {name: barefaced.Tuning(**msgspec.structs.asdict(channel)) for name, channel in self.tuning.items()}

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Writes what differs into the file, whole or not at all, and keeps its comments. Raises `SettingsError`."""
        from barefaced_bridge.settings.file import save_settings

        save_settings(self, path)


def checked(table: dict[str, Any]) -> Settings:
    try:
        settings = msgspec.convert(table, Settings)
        if settings.tuning:
            barefaced.Controls().tuning = settings.tunings()
    except msgspec.ValidationError as error:
        fault = " ".join(str(error).replace("`$.", "`").split())
        raise SettingsError(f"{fault}. Correct or remove that setting.") from error
    except BarefacedError as error:
        raise SettingsError(str(error)) from error
    return settings


def _merged(table: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(table)
    for key, value in changes.items():
        if value is None:
            merged.pop(key, None)
        else:
            old = merged.get(key)
            merged[key] = _merged(old if isinstance(old, dict) else {}, value) if isinstance(value, dict) else value
    return merged
