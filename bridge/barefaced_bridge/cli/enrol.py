"""`barefaced enrol`"""

import logging
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from barefaced_bridge.cli.console import progress_bar
from barefaced_bridge.cli.options import RotateOption, SettingsOption, SourceArgument, UnmirrorOption, source_from

log = logging.getLogger(__name__)

CAMERA_SECONDS = 30


def enrol(
    source: SourceArgument = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The profile to write.")] = Path(
        "me.face"
    ),
    seconds: Annotated[
        float | None,
        typer.Option(
            min=1, metavar="N", help=f"How much to use. [default: {CAMERA_SECONDS} of a camera, all of a file]"
        ),
    ] = None,
    rotate: RotateOption = None,
    unmirror: UnmirrorOption = None,
    settings_file: SettingsOption = None,
) -> None:
    """Make a profile from your face with no headset on."""
    import barefaced
    from barefaced_bridge import load_settings, settings_path

    capture = source_from(load_settings(settings_file), source, rotate, unmirror)
    barefaced.check_outputs([output], [*capture.files, settings_file or settings_path()])
    models = barefaced.load_models()
    limit_s = seconds or (CAMERA_SECONDS if capture.live else None)
    if capture.live:
        log.info(
            "Recording for %g s. With no headset on: hold a relaxed face, then turn slowly to each side, nod, blink, "
            "look around, raise your brows, smile, open your mouth and talk.",
            limit_s,
        )
    frames = capture if limit_s is None else takewhile(lambda frame: frame.time_s < limit_s, capture)
    expected = limit_s * capture.fps if limit_s else capture.frame_count
    with progress_bar() as show:
        stages: list[str] = []

        def report(progress: "barefaced.EnrolmentProgress") -> None:
            if progress.stage not in stages:
                stages.append(progress.stage)
                log.info("%s...", progress.stage[:1].upper() + progress.stage[1:])
            read = progress.frames / expected if expected else None
            show(progress.stage, progress.frames, read if progress.fraction is None else progress.fraction)

        enrolment = barefaced.enrol(frames, progress=report, models=models)
    enrolment.profile.save(output)
    print(f"Wrote {output}.")
    if enrolment.advice:
        print("For a better profile, enrol again:", *enrolment.advice, sep="\n  ")
