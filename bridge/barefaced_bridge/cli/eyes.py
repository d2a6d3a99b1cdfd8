"""`barefaced eyes`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from barefaced_bridge.assembly.eye_inputs import EyeFlags, eye_cameras_from
from barefaced_bridge.cli.eye_options import LeftMountOption, RightMountOption
from barefaced_bridge.cli.options import SettingsOption

_STREAMS = ("left", "right", "both")


def eyes(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A camera, a serial port, a stream's address, a video or a picture.")
    ],
    side_by_side: Annotated[bool, typer.Option("--side-by-side", help="It shows both eyes, the left first.")] = False,
    side: Annotated[Literal["left", "right"], typer.Option(help="Which eye a single camera is on.")] = "left",
    tables: Annotated[
        list[Path] | None, typer.Option("--csv", metavar="FILE", help="Record pupils, lids, gaze and brows.")
    ] = None,
    videos: Annotated[
        list[Path] | None, typer.Option("--out", metavar="FILE", help="Record the picture with the tracking drawn on.")
    ] = None,
    left_mount: LeftMountOption = None,
    right_mount: RightMountOption = None,
    settings_file: SettingsOption = None,
) -> None:
    """Check eye cameras: show and record what is tracked in them."""
    import barefaced
    from barefaced_bridge import EyeCsvRecorder, VideoRecorder, load_settings, settings_path
    from barefaced_bridge.cli.eye_session import check_to_end

    left, right, both = (source if ("both" if side_by_side else side) == name else None for name in _STREAMS)
    flags = EyeFlags(left, right, both, left_mount, right_mount)
    cameras = eye_cameras_from(load_settings(settings_file), settings_file, flags)
    assert cameras is not None
    videos, tables = videos or [], tables or []
    sinks = [*map(VideoRecorder, videos), *map(EyeCsvRecorder, tables)]
    barefaced.check_outputs([*videos, *tables], [*cameras.files, settings_file or settings_path()])
    check_to_end(cameras, sinks)
