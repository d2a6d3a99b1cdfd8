"""`barefaced demo`"""

import logging
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from barefaced_bridge.assembly.inputs import source_from
from barefaced_bridge.cli.console import progress_bar
from barefaced_bridge.cli.options import RotateOption, SettingsOption, SourceArgument, UnmirrorOption

log = logging.getLogger(__name__)


def demo(
    source: SourceArgument = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The video to write.")] = Path("barefaced-demo.mp4"),
    rotate: RotateOption = None,
    unmirror: UnmirrorOption = None,
    settings_file: SettingsOption = None,
) -> None:
    """Draw a headset on a face, remove it, and show both. With no SOURCE, the face is a portrait's."""
    import barefaced
    from barefaced_bridge import VideoRecorder, load_settings
    from barefaced_bridge.cli.demo_pictures import comparisons, rehearsal

    capture = None if source is None else source_from(load_settings(settings_file), source, rotate, unmirror)
    barefaced.check_outputs([out], capture.files if capture else [])
    video, models = VideoRecorder(out), barefaced.load_models()
    if capture and capture.live:
        log.info("Recording for 12 s. With no headset on, turn your head a little, nod, smile and talk.")
    log.info("Enrolling...")
    to_enrol, to_show = rehearsal(capture, models)
    profile = barefaced.enrol(to_enrol, models=models).profile
    log.info("Drawing a headset and removing it...")
    video.open(barefaced.Monitor(), capture.fps if capture else 30)
    with closing(video), progress_bar() as show:
        for frame, picture in comparisons(to_show, profile, models):
            video.send(barefaced.Result(frame, barefaced.FaceState(frame.time_s), image=picture))
            show("Restoring", frame.index + 1, (frame.index + 1) / len(to_show))
    print(f"Wrote {out.resolve()}")
