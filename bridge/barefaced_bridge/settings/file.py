"""Reading and writing the settings file."""

import os
import threading
import tomllib
from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
import tomlkit

import barefaced
from barefaced_bridge.settings.tables import VERSION, Settings, SettingsError, checked

_FILES = ("profile", "rig", "model", "audio.file", "webrtc.certificate", "webrtc.key")
_SOURCES = ("input.source", "eyes.left", "eyes.right", "eyes.side_by_side")
"""Files only if they exist, for they may be cameras' names."""
_LONGEST = 2**20

_saving = threading.Lock()


def settings_path() -> Path:
    """`BAREFACED_SETTINGS`, or settings.toml in the user's configuration folder."""
    default = platformdirs.user_config_path("barefaced", appauthor=False) / "settings.toml"
    return Path(os.environ.get("BAREFACED_SETTINGS") or default)


def load_settings(path: str | os.PathLike[str] | None = None) -> Settings:
    """Paths in the file are taken from its folder. Only the usual file may be absent. Raises `SettingsError`."""
    if path is None and not settings_path().exists():
        return Settings()
    path = Path(path or settings_path())
    return _parsed(_read(path), path)


def save_settings(settings: Settings, path: str | os.PathLike[str] | None = None) -> None:
    """A file that cannot be loaded is left alone, for its owner to mend."""
    path = Path(path or settings_path())
    new = _anchored(msgspec.to_builtins(settings), os.path.abspath)
    with _saving:
        text = _read(path) if os.path.exists(path) else f"version = {VERSION}\n"
        old = _anchored(msgspec.to_builtins(_parsed(text, path)), os.path.abspath)
        document = tomlkit.parse(text)
        document.setdefault("version", VERSION)
        _write_changes(document, old, msgspec.to_builtins(checked(new)))
        _parsed(text := tomlkit.dumps(document), path)
        try:
            real = Path(os.path.realpath(path))
            real.parent.mkdir(parents=True, exist_ok=True)
            barefaced.write_whole(real, text.encode())
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "a name is not valid text")
            raise SettingsError(f"Cannot save {path} ({cause}). Check that its folder can be written.") from error


def _write_changes(document: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in {**old, **new}:
        if (value := new.get(key)) == old.get(key):
            continue
        if value is None:
            document.pop(key, None)
        elif isinstance(value, dict):
            # A nested table goes inline: among dotted keys, a header would capture the keys that follow it.
            document.setdefault(key, {} if isinstance(document, tomlkit.TOMLDocument) else tomlkit.inline_table())
            _write_changes(document[key], old.get(key, {}), value)
        else:
            document[key] = value


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LONGEST + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read the settings in {path} ({error.strerror}). Check the path.") from error
    except UnicodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    if len(text) > _LONGEST:
        raise SettingsError(f"{path} is too large to be a settings file. Check the path.")
    return text


def _parsed(text: str, path: Path) -> Settings:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # A number too long to read is no `TOMLDecodeError`.
        raise SettingsError(
            f"{path} is not valid TOML: {error}. Correct it; a Windows path goes in 'single quotes'."
        ) from error
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise SettingsError(f"{path} is of version {version}, from a newer Barefaced. Upgrade Barefaced.")
    try:
        return checked(_anchored(table, lambda name: str(path.parent / name)))
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error


def _anchored(table: dict[str, Any], anchor: Callable[[str], str]) -> dict[str, Any]:
    for key in _FILES + _SOURCES:
        parent, _, name = key.rpartition(".")
        holder = table.get(parent) if parent else table
        if isinstance(holder, dict) and isinstance(value := holder.get(name), str) and value and "\0" not in value:
            full = anchor(os.path.expanduser(value))
            if key in _FILES or (not value.isdigit() and os.path.exists(full)):
                holder[name] = full
    return table
