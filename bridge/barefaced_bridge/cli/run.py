"""`barefaced run`"""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from barefaced_bridge.cli import eye_options
from barefaced_bridge.cli.options import RotateOption, SettingsOption, SourceArgument, UnmirrorOption, source_from

_ADDRESS_FLAGS = ("--livelink", "--osc")


class RunCommand(TyperCommand):
    """Lets the address after `--livelink` and `--osc` be left out, which Typer cannot express."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        source_first = bool(args) and not args[0].startswith("-")

        def is_address(word: str) -> bool:
            return not word.startswith("-") and (source_first or bool(re.fullmatch(r"[^/]*:\d+", word)))

        filled = [
            f"{word}=" if word in _ADDRESS_FLAGS and not is_address(after) else word
            for word, after in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, filled)


def _files(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FILE", help=text)


def _addresses(text: str) -> Any:
    return typer.Option(metavar="[HOST:PORT]", help=f"{text}, by default on this machine.")


def run(
    source: SourceArgument = None,
    profile: Annotated[Path | None, _files("--profile", "From `barefaced enrol`. A bare face needs none.")] = None,
    eye_left: eye_options.EyeLeftOption = None,
    eye_right: eye_options.EyeRightOption = None,
    eyes: eye_options.EyesOption = None,
    eye_offset: eye_options.EyeOffsetOption = None,
    left_mount: eye_options.LeftMountOption = None,
    right_mount: eye_options.RightMountOption = None,
    videos: Annotated[list[Path] | None, _files("--out", "Record the picture: .mp4, or .mkv for lossless.")] = None,
    tables: Annotated[list[Path] | None, _files("--csv", "Record action units and curves.")] = None,
    stats: Annotated[list[Path] | None, _files("--stats", "Write frame counts and timings as JSON.")] = None,
    livelink: Annotated[list[str] | None, _addresses("Send Live Link Face to Unreal")] = None,
    osc: Annotated[list[str] | None, _addresses("Send OSC")] = None,
    virtual_camera: Annotated[bool, typer.Option("--virtual-camera", help="Be a webcam for calls.")] = False,
    subject: Annotated[str | None, typer.Option(metavar="NAME", help="The Live Link subject's name.")] = None,
    fallback: Annotated[
        Literal["camera", "blur", "card"] | None, typer.Option(help="What to show while the face is lost.")
    ] = None,
    rotate: RotateOption = None,
    unmirror: UnmirrorOption = None,
    mirror_avatar: Annotated[
        bool | None, typer.Option("--mirror-avatar/--no-mirror-avatar", help="Make the avatar act as a mirror.")
    ] = None,
    settings_file: SettingsOption = None,
) -> None:
    """Remove the headset, and send or record the picture and the curves.

    Output flags can repeat. With none, the outputs in the settings file are used.
    """
    # The runtime would idle this pool anyway, but only after its threads had spun through the start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import barefaced
    from barefaced_bridge import load_settings, settings_path
    from barefaced_bridge.cli.outputs import make_sinks
    from barefaced_bridge.cli.session import run_to_end
    from barefaced_bridge.settings import Outputs

    settings = load_settings(settings_file)
    capture = source_from(settings, source, rotate, unmirror)
    named, saved = (eye_left, eye_right, eyes), (settings.eyes.left, settings.eyes.right, settings.eyes.side_by_side)
    eye_sources = saved if named == (None, None, None) else named
    eye_cameras = eye_options.eye_cameras_from(
        settings, settings_file, eye_sources, (left_mount, right_mount), eye_offset
    )
    profile = profile or (Path(settings.profile) if settings.profile else None)
    person = barefaced.Profile.load(profile) if profile else None
    videos, tables, stats = videos or [], tables or [], stats or []
    live = Outputs(tuple(livelink or ()), tuple(osc or ()), virtual_camera)
    sinks = make_sinks(
        settings,
        live if live != Outputs() or videos or tables else settings.outputs,
        videos,
        tables,
        subject=settings.livelink.subject if subject is None else subject,
        mirror=settings.mirror.avatar if mirror_avatar is None else mirror_avatar,
    )
    if not sinks and not stats:
        raise barefaced.SinkError("No output is named. Add --virtual-camera, --livelink, --osc, --out or --csv.")
    inputs = [*capture.files, settings_file or settings_path(), *([profile] if profile else [])]
    barefaced.check_outputs([*videos, *tables, *stats], [*inputs, *(eye_cameras.files if eye_cameras else ())])
    runtime = barefaced.Runtime(
        capture, profile=person, eyes=eye_cameras, sinks=sinks, fallback=fallback or settings.fallback
    )
    run_to_end(runtime, capture, stats)
