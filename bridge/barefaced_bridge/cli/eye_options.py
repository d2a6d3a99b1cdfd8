"""The options that name eye cameras, and how they override the settings file."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from barefaced import Capture, EyeCameras, Mount
    from barefaced_bridge import Settings


def _source(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="SOURCE", help=text)


def _mount(side: str) -> Any:
    return typer.Option(metavar="MOUNT", help=f"How the {side} eye camera sits: 180, 90,mirrored, or auto. Remembered.")


EyeLeftOption = Annotated[str | None, _source("--eye-left", "The camera on the wearer's left eye.")]
EyeRightOption = Annotated[str | None, _source("--eye-right", "The camera on the wearer's right eye.")]
EyesOption = Annotated[str | None, _source("--eyes", "One stream with both eyes side by side.")]
EyeOffsetOption = Annotated[
    float | None, typer.Option(metavar="MS", help="How much later than the face camera the eye cameras run.")
]
LeftMountOption = Annotated[str | None, _mount("left")]
RightMountOption = Annotated[str | None, _mount("right")]


def eye_cameras_from(
    settings: Settings,
    settings_file: Path | None,
    sources: tuple[str | int | None, str | int | None, str | int | None],
    mounts: tuple[str | None, str | None],
    offset_ms: float | None = None,
) -> EyeCameras | None:
    """`sources` are the left, the right and the side-by-side one. None if there is none."""
    from barefaced import EyeCameras, MountMemory, Side, SourceError, open_eye_source
    from barefaced_bridge import settings_path

    saved = settings.eyes
    if sources == (None, None, None):
        if mounts != (None, None) or offset_ms is not None:
            raise SourceError("There is no eye camera for that setting. Add --eye-left, --eye-right or --eyes.")
        return None

    def opened(text: str | int | None, wide: bool = False) -> Capture | None:
        if text is None:
            return None
        return open_eye_source(text, width=saved.width, height=saved.height, fps=saved.fps, wide=wide)

    left_mount, right_mount = map(_parse_mount, mounts)
    cameras = EyeCameras(
        opened(sources[0]),
        opened(sources[1]),
        side_by_side=opened(sources[2], wide=True),
        offset_s=(saved.offset_ms if offset_ms is None else offset_ms) / 1000,
        left_mount=left_mount,
        right_mount=right_mount,
        memory=MountMemory((settings_file or settings_path()).with_name("eye-mounts.json")),
    )
    for side, text in zip(Side, mounts, strict=True):
        if text == "auto":
            cameras.remember(side, None)
    return cameras


def _parse_mount(text: str | None) -> Mount | None:
    from barefaced import Mount, SourceError

    if text is None or text == "auto":
        return None
    parts = re.fullmatch(r"mirrored|(-?\d{1,3})(, ?mirrored)?", text)
    if not parts:
        raise SourceError(f"{text!r} is not a mount. Give degrees clockwise, as in 180 or 90,mirrored, or give auto.")
    return Mount(int(parts[1] or 0), text.endswith("mirrored"))
