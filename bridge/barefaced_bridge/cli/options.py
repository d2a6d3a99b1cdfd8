"""The options that several commands take, and how they override the settings file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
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


def overridden(settings: Settings, **flags: Any) -> Settings:
    """As `Settings.updated`, except that None is a flag which was not given."""
    return settings.updated(**_given(flags))


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _given(value) if isinstance(value, dict) else value for key, value in flags.items() if value is not None
    }
