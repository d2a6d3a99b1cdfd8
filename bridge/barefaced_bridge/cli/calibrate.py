"""`barefaced calibrate`"""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from barefaced_bridge.assembly.eye_inputs import EyeFlags, eye_cameras_from
from barefaced_bridge.assembly.inputs import source_from
from barefaced_bridge.cli.console import progress_bar
from barefaced_bridge.cli.eye_options import EyeLeftOption, EyeRightOption, EyesOption
from barefaced_bridge.cli.options import RotateOption, SettingsOption, SourceArgument, UnmirrorOption

if TYPE_CHECKING:
    from barefaced import Calibration, Capture, Image, Rig, Side

log = logging.getLogger(__name__)
calibrate = typer.Typer(
    rich_markup_mode=None,
    no_args_is_help=True,
    help="Optional: measure the cameras, and markers on the headset. Run the steps in the order listed.",
)

RIG = Path("headset.rig")
_STEP_S = 0.2  # Pictures of a video that are closer than this show the same.
_STILL_S = 3
RigOption = Annotated[Path, typer.Option("--rig", metavar="FILE", help="The rig file, to which each step adds.")]
SecondsOption = Annotated[float, typer.Option(min=1, metavar="N", help="How long to watch a live camera.")]


@calibrate.command()
def sheets(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The PDF to write.")] = Path(
        "barefaced-sheets.pdf"
    ),
    paper: Annotated[str, typer.Option(metavar="SIZE", help="a4 or letter.")] = "a4",
) -> None:
    """Write the boards and markers to print."""
    import barefaced

    if output.suffix.lower() != ".pdf":
        raise barefaced.RigError(f"The sheets are a PDF, and {output} is not: give a name that ends in .pdf.")
    barefaced.write_sheets(output, paper)
    print(f"Wrote {output}. Print it at 100%, not fitted to the page, on matt paper.")


def _face_step(measure: str, task: str) -> Callable[..., None]:
    """The command for a step that only watches the face camera. `measure` names the SDK's function."""

    def step(
        source: SourceArgument = None,
        rig: RigOption = RIG,
        seconds: SecondsOption = 30,
        rotate: RotateOption = None,
        unmirror: UnmirrorOption = None,
        settings_file: SettingsOption = None,
    ) -> None:
        import barefaced

        old, capture = _open(rig), _face(settings_file, source, rotate, unmirror)
        _save(rig, getattr(barefaced, measure)(old, _watch(capture, seconds, task)))

    return step


_WAVE = "Move the board of sheet 1 slowly into each corner of the picture, leaning it 30 degrees each way."
_TURN = "Hold the headset upright, 40 cm away. Turn it slowly, 45 degrees to each side and 20 up and down."
calibrate.command("camera", help="Measure the face camera's lens.")(_face_step("measure_face_lens", _WAVE))
calibrate.command("markers", help="Measure where the markers are.")(_face_step("measure_markers", _TURN))


@calibrate.command("eye-lens")
def eye_lens(
    left: EyeLeftOption = None,
    right: EyeRightOption = None,
    both: EyesOption = None,
    rig: RigOption = RIG,
    seconds: SecondsOption = 30,
    settings_file: SettingsOption = None,
) -> None:
    """Measure the eye cameras' lenses, in turn."""
    import barefaced

    _open(rig)
    task = "Move the eye card slowly before the {} eye camera, filling its picture, and lean it 30 degrees each way."
    for side, images in _eyes(settings_file, EyeFlags(left, right, both), seconds, task).items():
        _save(rig, barefaced.measure_eye_lens(_open(rig), side, images))


@calibrate.command()
def eyes(
    source: SourceArgument = None,
    left: EyeLeftOption = None,
    right: EyeRightOption = None,
    both: EyesOption = None,
    rig: RigOption = RIG,
    seconds: SecondsOption = 30,
    rotate: RotateOption = None,
    unmirror: UnmirrorOption = None,
    settings_file: SettingsOption = None,
) -> None:
    """Place the eye cameras on the headset."""
    import barefaced

    old, capture = _open(rig), _face(settings_file, source, rotate, unmirror)
    inside = _eyes(
        settings_file, EyeFlags(left, right, both), _STILL_S, "Reading the bridge card with the {} eye camera."
    )
    task = "Show the face camera the markers and the card's large squares. Turn slowly, 30 degrees each way."
    _save(rig, barefaced.measure_eye_places(old, _watch(capture, seconds, task), inside))


@calibrate.command()
def show(rig: RigOption = RIG) -> None:
    """Say what a rig holds, and what it lacks."""
    import barefaced

    print(barefaced.Rig.load(rig))


def _open(path: Path) -> Rig:
    """A file that cannot be read or written stops the step before the user has done any work."""
    import barefaced

    barefaced.check_outputs([path], [])
    return barefaced.Rig.load(path) if os.path.exists(path) else barefaced.Rig()


def _save(path: Path, calibration: Calibration) -> None:
    calibration.rig.save(path)
    print(f"Wrote {path}: {calibration.views} pictures agree to {calibration.error_px:.2f} pixels.")
    print(calibration.rig)


def _face(settings_file: Path | None, source: str | None, rotate: int | None, unmirror: bool | None) -> Capture:
    from barefaced_bridge import load_settings

    return source_from(load_settings(settings_file), source, rotate, unmirror)


def _eyes(settings_file: Path | None, flags: EyeFlags, seconds: float, task: str) -> dict[Side, Iterator[Image]]:
    """No camera opens until its pictures are asked for."""
    from barefaced import SourceError
    from barefaced_bridge import load_settings

    cameras = eye_cameras_from(load_settings(settings_file), settings_file, flags)
    if cameras is None:
        raise SourceError("No eye camera is given. Add --eye-left, --eye-right or --eyes.")
    return {
        side: map(itemgetter(index), map(each.split, _watch(each.source, seconds, task.format(side))))
        for each in cameras.cameras
        for index, side in enumerate(each.sides)
    }


def _watch(capture: Capture, seconds: float, task: str) -> Iterator[Image]:
    from barefaced import Pictures

    if capture.live:
        log.info("%s Watching for %g s.", task, seconds)
    last_s = -math.inf
    with progress_bar() as progress:
        for frame in capture:
            if capture.live and frame.time_s > seconds:
                return
            done = frame.index / capture.frame_count if capture.frame_count else None
            progress("Calibrating", frame.index, frame.time_s / seconds if capture.live else done)
            if isinstance(capture, Pictures) or frame.time_s - last_s >= _STEP_S:
                last_s = frame.time_s
                yield frame.image
