"""From the flags of `barefaced run` and the settings file to what it reads."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import barefaced
from barefaced import Batch, Capture, EyeCameras, Neutral, SourceError
from barefaced_bridge import Settings, settings_path
from barefaced_bridge.cli.eye_options import eye_cameras_from
from barefaced_bridge.cli.options import orientation, source_from


def capture_from(
    settings: Settings, sources: Sequence[str], rotate: int | None, unmirror: bool | None, *, sequence: bool
) -> Capture:
    names = [os.path.expanduser(name) for name in sources or [str(settings.input.source or "")]]
    if len(names) > 1 or (os.path.isdir(names[0]) and not names[0].isdigit()):
        rotate, mirrored = orientation(settings, rotate, unmirror)
        return Batch(names, sequence=sequence, fps=settings.input.fps, rotate=rotate, mirrored=mirrored)
    return source_from(settings, next(iter(sources), None), rotate, unmirror)


def eyes_for(
    capture: Capture,
    settings: Settings,
    settings_file: Path | None,
    named: tuple[str | None, str | None, str | None],
    mounts: tuple[str | None, str | None],
    offset_ms: float | None,
) -> EyeCameras | None:
    unrelated = isinstance(capture, Batch) and len(capture.clips) > 1
    if named == (None, None, None) and not unrelated:
        saved = settings.eyes
        return eye_cameras_from(
            settings, settings_file, (saved.left, saved.right, saved.side_by_side), mounts, offset_ms
        )
    if unrelated and any(named):
        raise SourceError("Eye cameras go with one recording. Run each alone, or add --sequence for a folder.")
    return eye_cameras_from(settings, settings_file, named, mounts, offset_ms)


def neutral_from(text: str | None, settings: Settings, capture: Capture) -> Neutral | Literal["clip"] | None:
    """A file is taken to come from the same camera as the capture."""
    if text is None:
        return None
    if text == "clip":
        return "clip"
    clip = barefaced.open_source(Path(text), rotate=capture.rotate, mirrored=capture.mirrored)
    tracker = barefaced.FaceTracker(head_mounted=settings.input.head_mounted, face=settings.input.face)
    if not (neutral := barefaced.clip_neutral((frame, tracker.track(frame)) for frame in clip)):
        raise SourceError(f"{text} shows no bare face, so it gives no neutral. Choose another picture or video.")
    return neutral


def files_read(
    settings: Settings, settings_file: Path | None, capture: Capture, eyes: EyeCameras | None, neutral: str | None
) -> list[Path]:
    named = settings.profile, settings.rig, settings.model, settings.audio.file, neutral
    return [
        *capture.files,
        *(eyes.files if eyes else ()),
        settings_file or settings_path(),
        *map(Path, filter(None, named)),
    ]
