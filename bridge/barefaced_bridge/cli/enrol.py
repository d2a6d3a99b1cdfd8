"""`barefaced enrol`"""

from __future__ import annotations

import logging
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from barefaced_bridge.assembly.inputs import source_from
from barefaced_bridge.cli.console import progress_bar
from barefaced_bridge.cli.options import RotateOption, SettingsOption, SourceArgument, UnmirrorOption

if TYPE_CHECKING:
    from barefaced import EnrolmentProgress, Guidance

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
    extend: Annotated[bool, typer.Option("--extend", help="Add to the profile that the output holds.")] = False,
    rotate: RotateOption = None,
    unmirror: UnmirrorOption = None,
    settings_file: SettingsOption = None,
) -> None:
    """Make a profile from your face with no headset on. With a camera, follow the prompts."""
    import barefaced
    from barefaced_bridge import load_settings, settings_path

    capture = source_from(load_settings(settings_file), source, rotate, unmirror)
    barefaced.check_outputs([output], [*capture.files, settings_file or settings_path()])
    earlier, models = barefaced.Profile.load(output) if extend else None, barefaced.load_models()
    guide = barefaced.EnrolmentGuide(seconds or CAMERA_SECONDS) if capture.live else None
    limit_s = None if guide else seconds
    if guide:
        log.info("Follow the prompts for %g s, with no headset on. Ctrl-C cancels, and changes nothing.", guide.seconds)
    expected = limit_s * capture.fps if limit_s else capture.frame_count
    with progress_bar() as show, closing(capture.frames(barefaced.Monitor())) as frames:
        commentary = _Commentary(len(barefaced.PROMPTS))

        def report(progress: EnrolmentProgress) -> None:
            commentary.follow(progress)
            read = progress.frames / expected if expected else None
            show(progress.stage, progress.frames, read if progress.fraction is None else progress.fraction)

        wanted = takewhile(lambda frame: limit_s is None or frame.time_s < limit_s, frames)
        enrolment = barefaced.enrol(wanted, progress=report, models=models, guide=guide, extend=earlier)
    enrolment.profile.save(output)
    print(f"Wrote {output}.")
    if enrolment.advice:
        print("For a better profile, enrol again with --extend:", *enrolment.advice, sep="\n  ")


class _Commentary:
    """Says each stage, prompt and hindrance as it begins, and shows the coverage when the prompts are over."""

    def __init__(self, steps: int) -> None:
        self._steps, self._stage = steps, ""
        self._last: Guidance | None = None

    def follow(self, progress: EnrolmentProgress) -> None:
        last, now = self._last, progress.guidance
        if now:
            if not last or now.step != last.step:
                log.info("[%d/%d] %s.", now.step + 1, self._steps, now.prompt.text)
            for hindrance in now.hindrances:
                if not last or hindrance not in last.hindrances:
                    log.warning("  ! %s", hindrance)
        elif last:
            rows = ("  " + " ".join("#" if seen else "." for seen in row) for row in last.coverage)
            log.info("Where your head pointed:\n%s", "\n".join(rows))
        if not now and progress.stage != self._stage:
            log.info("%s...", progress.stage[:1].upper() + progress.stage[1:])
        self._last, self._stage = now, progress.stage
