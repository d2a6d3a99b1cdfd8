"""What a run reads: the face camera, the sound and the neutral face. Quick to import, for `--help`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import barefaced
import barefaced_bridge as bridge
from barefaced import SourceError

if TYPE_CHECKING:
    from barefaced import Capture, EyeCameras, Neutral
    from barefaced_bridge import Settings


def source_from(
    settings: Settings, source: str | None = None, rotate: int | None = None, unmirror: bool | None = None
) -> Capture:
    """What is None comes from the settings."""
    saved = settings.input
    text = saved.source if source is None else source
    if text is None:
        raise SourceError("No SOURCE is given. Name one right after the command: 0 is the first camera.")
    rotate, mirrored = _orientation(settings, rotate, unmirror)
    return barefaced.open_source(
        text, rotate=rotate, mirrored=mirrored, width=saved.width, height=saved.height, fps=saved.fps
    )


def capture_from(
    settings: Settings, sources: Sequence[str], rotate: int | None, unmirror: bool | None, *, sequence: bool
) -> Capture:
    """As `source_from`, but several sources, or a folder, make a batch."""
    names = [os.path.expanduser(name) for name in sources or [str(settings.input.source or "")]]
    if len(names) > 1 or (os.path.isdir(names[0]) and not names[0].isdigit()):
        rotate, mirrored = _orientation(settings, rotate, unmirror)
        return barefaced.Batch(names, sequence=sequence, fps=settings.input.fps, rotate=rotate, mirrored=mirrored)
    return source_from(settings, next(iter(sources), None), rotate, unmirror)


def _orientation(settings: Settings, rotate: int | None, unmirror: bool | None) -> tuple[int, bool]:
    return settings.input.rotate if rotate is None else rotate, settings.mirror.input if unmirror is None else unmirror


def audio_from(settings: Settings, capture: Capture, *, paced: bool) -> bridge.Audio | None:
    """`paced` says that a file plays at its own rate."""
    chosen = settings.audio
    if chosen.mute:
        return None
    if chosen.file and chosen.microphone is not None:
        raise SourceError("Both a microphone and a sound file are named. Keep one.")
    if chosen.file:
        return bridge.AudioFile(chosen.file, delay_ms=chosen.delay_ms)
    # A file that is processed as fast as possible has no moment that a microphone's sound could belong to.
    if chosen.microphone is not None and (capture.live or paced):
        return bridge.Microphone(chosen.microphone, delay_ms=chosen.delay_ms)
    own = bridge.AudioFile.from_source(capture)
    return own and bridge.AudioFile(own.path, delay_ms=chosen.delay_ms)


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
        settings_file or bridge.settings_path(),
        *map(Path, filter(None, named)),
    ]
