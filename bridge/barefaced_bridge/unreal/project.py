"""Setting up a user's Unreal project, by either road."""

import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from barefaced import BarefacedError
from barefaced_bridge.unreal.project_text import edited, with_plugin, with_setting

_PACKAGED = Path(__file__).parents[1] / "unreal_plugin"
PLUGIN = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "unreal_plugin"
"""The plugin's source: inside the package in a wheel, and beside it in a checkout."""

_ARKIT_PLUGINS = ("LiveLink", "AppleARKit", "AppleARKitFaceSupport", "LiveLinkFaceImporter")
_OWN_PLUGINS = ("LiveLink", "Barefaced")
_FACE_TRACKING = ("/Script/AppleARKit.AppleARKitSettings", "bEnableLiveLinkForFaceTracking", "True")
_NO_THROTTLE = ("/Script/UnrealEd.EditorPerformanceSettings", "bThrottleCPUWhenNotForeground", "False")


class ProjectError(BarefacedError):
    """An Unreal project cannot be found, understood or changed."""


def install_unreal(project: str | os.PathLike[str], *, plugin: bool = False, dry_run: bool = False) -> list[Path]:
    """Enables the Live Link Face stream, or with `plugin` adds our source plugin. Gives the files that change.

    Nothing is written unless every file can be read and may be changed. A plugin file that differs from ours is first
    copied to a folder under Saved/. Raises `ProjectError`.
    """
    try:
        descriptor = _descriptor(Path(project))
        root = descriptor.parent
        copies = _plugin_files(root) if plugin else {}
        wanted = _settings(descriptor, plugin) | copies
        changes = {path: data for path, data in wanted.items() if not path.exists() or path.read_bytes() != data}
        for path in changes:
            if not os.access(nearest := next(part for part in (path, *path.parents) if part.exists()), os.W_OK):
                raise ProjectError(f"{nearest} is read-only. Check it out of source control, or make it writable.")
        if not dry_run:
            _keep([path for path in copies if path in changes and path.exists()], root)
            for path, data in reversed(changes.items()):  # The .uproject is last, so it never names an absent plugin.
                _write(path.resolve(), data)
    except OSError as error:
        raise ProjectError(
            f"Cannot use {error.filename or project} ({error.strerror}). Close the Unreal editor, check the folder's "
            "permissions, and run this again."
        ) from error
    return list(changes)


def _descriptor(project: Path) -> Path:
    candidates = sorted(project.iterdir()) if project.is_dir() else [project]
    found = [path for path in candidates if path.suffix.lower() == ".uproject" and path.is_file()]
    found = [path for path in found if not path.name.startswith("._")]  # macOS leaves these on foreign disks.
    if len(found) != 1:
        fault = "holds several Unreal projects" if found else "is not an Unreal project"
        raise ProjectError(f"{project} {fault}. Give the path of a .uproject file.")
    return found[0]


def _settings(descriptor: Path, plugin: bool) -> dict[Path, bytes]:
    edits: list[tuple[Path, Callable[[str], str]]] = [
        (descriptor, partial(with_plugin, name=name)) for name in (_OWN_PLUGINS if plugin else _ARKIT_PLUGINS)
    ]
    # Reports differ on which of the two files holds the throttle.
    settings = {"EditorSettings": _NO_THROTTLE, "EditorPerProjectUserSettings": _NO_THROTTLE}
    for name, (section, key, value) in (settings if plugin else settings | {"Engine": _FACE_TRACKING}).items():
        path = descriptor.parent / "Config" / f"Default{name}.ini"
        edits.append((path, partial(with_setting, section=section, key=key, value=value)))
    files = {path: path.read_bytes() if path.exists() else b"" for path, _ in edits}
    for path, edit in edits:
        try:
            files[path] = edited(files[path], edit)
        except (ValueError, RecursionError) as error:
            raise ProjectError(f"Cannot understand {path}: {error}. Correct it; nothing was changed.") from error
    return files


def _plugin_files(root: Path) -> dict[Path, bytes]:
    sources = [PLUGIN / "Barefaced.uplugin", *sorted((PLUGIN / "Source").rglob("*.*"))]
    return {root / "Plugins" / "Barefaced" / path.relative_to(PLUGIN): path.read_bytes() for path in sources}


def _keep(paths: list[Path], root: Path) -> None:
    if paths:
        (root / "Saved").mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="BarefacedBackup-", dir=root / "Saved"))
        for path in paths:
            _write(folder / path.relative_to(root), path.read_bytes())


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
