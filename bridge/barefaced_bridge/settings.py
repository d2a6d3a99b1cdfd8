"""The one settings file. docs/command-line.md lists its keys."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs
from msgspec import Meta
from msgspec.structs import replace

from barefaced import BarefacedError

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


class Eyes(_Table, frozen=True):
    left: str | int | None = None
    right: str | int | None = None
    side_by_side: str | int | None = None
    offset_ms: float = 0.0
    width: Side | None = None
    """Asked of a camera. By default the height, or twice that for a side-by-side one."""
    height: Side = 400
    fps: Rate = 90.0


class Mirror(_Table, frozen=True):
    input: bool = False
    """The source comes mirrored, which is undone before tracking."""
    preview: bool = True
    """For programs that show people their own picture. No recording or stream is mirrored by it."""
    avatar: bool = False
    """Live Link and OSC act as the performer's mirror image."""


class Outputs(_Table, frozen=True):
    """Used when the command line names no output."""

    livelink: tuple[str | int, ...] = ()
    osc: tuple[str | int, ...] = ()
    virtual_camera: bool = False


class LiveLinkTable(_Table, frozen=True):
    subject: str = "Barefaced"


class OscTable(_Table, frozen=True):
    prefix: str = "/barefaced"


class VirtualCameraTable(_Table, frozen=True):
    width: Side = 1280
    height: Side = 720
    fps: Rate = 30.0
    device: str | None = None


class Settings(_Table, frozen=True):
    version: Literal[1] = 1
    profile: str | None = None
    fallback: Literal["camera", "blur", "card"] = "blur"
    input: Input = Input()
    eyes: Eyes = Eyes()
    mirror: Mirror = Mirror()
    outputs: Outputs = Outputs()
    livelink: LiveLinkTable = LiveLinkTable()
    osc: OscTable = OscTable()
    virtual_camera: VirtualCameraTable = VirtualCameraTable()


def settings_path() -> Path:
    """`BAREFACED_SETTINGS`, or settings.toml in the user's configuration folder."""
    default = platformdirs.user_config_path("barefaced", appauthor=False) / "settings.toml"
    return Path(os.environ.get("BAREFACED_SETTINGS") or default)


def load_settings(path: str | os.PathLike[str] | None = None) -> Settings:
    """Paths in the file are taken from its folder. Only the usual file may be absent. Raises `SettingsError`."""
    if path is None and not settings_path().exists():
        return Settings()
    path = Path(path or settings_path())
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(version := table.get("version"), int) and version > VERSION:
            raise SettingsError(f"{path} is of version {version}, from a newer Barefaced. Upgrade Barefaced.")
        settings = msgspec.convert(table, Settings)
    except OSError as error:
        raise SettingsError(f"Cannot read the settings in {path} ({error.strerror}). Check the path.") from error
    except UnicodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(
            f"{path} is not valid TOML: {error}. Correct it; a Windows path goes in 'single quotes'."
        ) from error
    except msgspec.ValidationError as error:
        fault = " ".join(str(error).replace("`$.", "`").split())
        raise SettingsError(f"{path}: {fault}. Correct or remove that setting.") from error
    source = _beside(path, settings.input.source)
    eyes = {key: _beside(path, getattr(settings.eyes, key)) for key in ("left", "right", "side_by_side")}
    profile = settings.profile and str(path.parent / os.path.expanduser(settings.profile))
    return replace(
        settings, profile=profile, input=replace(settings.input, source=source), eyes=replace(settings.eyes, **eyes)
    )


def _beside(path: Path, source: str | int | None) -> str | int | None:
    if isinstance(source, str) and source and not source.isdigit() and os.path.exists(path.parent / source):
        return str(path.parent / source)
    return source
