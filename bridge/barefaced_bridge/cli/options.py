"""The options that several commands take, and how they override the settings file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from barefaced import Capture
    from barefaced_bridge import Settings

SourceArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="SOURCE",
        help="A camera's number or name, a video, a picture, a folder, an HTTP or RTSP address, or a serial port.",
        show_default=False,
    ),
]
SettingsOption = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="A settings file to use instead of the usual one.")
]
RotateOption = Annotated[int | None, typer.Option(metavar="DEGREES", help="Turn the input clockwise: 90, 180 or 270.")]
UnmirrorOption = Annotated[
    bool | None, typer.Option("--unmirror/--no-unmirror", help="The input comes mirrored; undo that.")
]


def source_from(settings: Settings, source: str | None, rotate: int | None, unmirror: bool | None) -> Capture:
    from barefaced import SourceError, open_source

    saved = settings.input
    text = saved.source if source is None else source
    if text is None:
        raise SourceError("No SOURCE is given. Name one right after the command: 0 is the first camera.")
    rotate, mirrored = orientation(settings, rotate, unmirror)
    return open_source(text, rotate=rotate, mirrored=mirrored, width=saved.width, height=saved.height, fps=saved.fps)


def orientation(settings: Settings, rotate: int | None, unmirror: bool | None) -> tuple[int, bool]:
    return settings.input.rotate if rotate is None else rotate, settings.mirror.input if unmirror is None else unmirror


def overridden(settings: Settings, **flags: Any) -> Settings:
    """As `Settings.updated`, except that None is a flag which was not given."""
    return settings.updated(**_given(flags))


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _given(value) if isinstance(value, dict) else value for key, value in flags.items() if value is not None
    }
