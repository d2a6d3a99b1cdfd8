"""A run's eye cameras. Quick to import, for `--help`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import barefaced
import barefaced_bridge as bridge
from barefaced import SourceError

if TYPE_CHECKING:
    from barefaced import Capture, EyeCameras, Mount
    from barefaced_bridge import Settings


class EyeFlags(NamedTuple):
    """What was typed about them. None was not."""

    left: str | None = None
    right: str | None = None
    side_by_side: str | None = None
    left_mount: str | None = None
    right_mount: str | None = None
    offset_ms: float | None = None

    @property
    def sources(self) -> tuple[str | None, str | None, str | None]:
        return self.left, self.right, self.side_by_side


def eye_source(settings: Settings, text: str | int | None, *, wide: bool = False) -> Capture | None:
    if text is None:
        return None
    saved = settings.eyes
    return barefaced.open_eye_source(text, width=saved.width, height=saved.height, fps=saved.fps, wide=wide)


def eye_cameras_from(
    settings: Settings, settings_file: Path | None, flags: EyeFlags, *, or_saved: bool = False
) -> EyeCameras | None:
    """Those that the flags name. If they name none: with `or_saved` the settings', or else None."""
    saved, mounts = settings.eyes, (flags.left_mount, flags.right_mount)
    nothing = EyeFlags().sources
    sources = (saved.left, saved.right, saved.side_by_side) if or_saved and flags.sources == nothing else flags.sources
    if sources == nothing:
        if flags != EyeFlags():
            raise SourceError("There is no eye camera for that setting. Add --eye-left, --eye-right or --eyes.")
        return None
    left_mount, right_mount = map(_parse_mount, mounts)
    cameras = barefaced.EyeCameras(
        eye_source(settings, sources[0]),
        eye_source(settings, sources[1]),
        side_by_side=eye_source(settings, sources[2], wide=True),
        offset_s=(saved.offset_ms if flags.offset_ms is None else flags.offset_ms) / 1000,
        left_mount=left_mount,
        right_mount=right_mount,
        memory=barefaced.MountMemory((settings_file or bridge.settings_path()).with_name("eye-mounts.json")),
    )
    for side, text in zip(barefaced.Side, mounts, strict=True):
        if text == "auto":
            cameras.remember(side, None)
    return cameras


def eyes_for(capture: Capture, settings: Settings, settings_file: Path | None, flags: EyeFlags) -> EyeCameras | None:
    """The flags' or else the settings', except that a batch of unrelated recordings can have none."""
    unrelated = isinstance(capture, barefaced.Batch) and len(capture.clips) > 1
    if unrelated and any(flags.sources):
        raise SourceError("Eye cameras go with one recording. Run each alone, or add --sequence for a folder.")
    return eye_cameras_from(settings, settings_file, flags, or_saved=not unrelated)


def _parse_mount(text: str | None) -> Mount | None:
    if text is None or text == "auto":
        return None
    parts = re.fullmatch(r"mirrored|(-?\d{1,3})(, ?mirrored)?", text)
    if not parts:
        raise SourceError(f"{text!r} is not a mount. Give degrees clockwise, as in 180 or 90,mirrored, or give auto.")
    return barefaced.Mount(int(parts[1] or 0), text.endswith("mirrored"))
