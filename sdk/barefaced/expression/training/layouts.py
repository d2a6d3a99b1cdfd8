"""Pairs videos with their labels: in DISFA's layout, or in a plain folder."""

import logging
import os
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path

from barefaced.capture.video_file import VIDEO_SUFFIXES
from barefaced.expression.errors import DatasetError
from barefaced.expression.training.labels import Intensities, read_disfa_file, read_table, unit_named

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LabelledClip:
    subject: str
    video: Path
    labels: dict[str, Intensities] = field(repr=False)
    """By action unit."""
    files: dict[str, Path] = field(repr=False)
    """Where each unit's labels came from."""

    def check_length(self, frames: int) -> None:
        """DISFA's own videos and labels differ by a frame."""
        for unit, intensities in self.labels.items():
            if abs((labelled := max(intensities) + 1) - frames) > 1:
                raise DatasetError(
                    f"{self.files[unit]} covers {labelled} frames, but {self.video} has {frames}. "
                    "Check that they belong together; give unlabelled frames at the end a row with blank cells."
                )


def find_clips(
    folder: str | os.PathLike[str], *, scale: float | None = None, first_frame: int | None = None
) -> list[LabelledClip]:
    """Reads every label file, and no video. Raises `DatasetError`.

    A folder that holds `ActionUnit_Labels` is DISFA. In any other, `x.csv` labels the video `x`, on the given `scale`
    and counting from `first_frame`; the videos under one subfolder are of one subject, and a loose one is its own.
    """
    folder = Path(folder)
    if not os.path.isdir(folder):
        raise DatasetError(f"{folder} is not a folder. Give DISFA's, or one of videos with a CSV file beside each.")
    if scale is not None and not 0 < scale < 1e6:
        raise DatasetError(f"A full intensity of {scale:g} makes no sense. Give --scale a number above 0.")
    disfa = os.path.isdir(folder / "ActionUnit_Labels")
    if not (clips := list(_disfa(folder) if disfa else _plain(folder, scale, first_frame))):
        raise DatasetError(f"{folder} holds no labels. Put x.csv beside each video x, or give DISFA's folder.")
    return clips


def _files(folder: Path, suffixes: Set[str]) -> list[Path]:
    """Without the hidden files and locks that macOS and spreadsheets leave about."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(path for path in found if not any(part[0] in ".~" for part in path.relative_to(folder).parts))


def _disfa(folder: Path) -> Iterator[LabelledClip]:
    videos = {path.stem.casefold(): path for path in _files(folder / "Videos_LeftCamera", VIDEO_SUFFIXES)}
    subjects: dict[str, dict[str, Path]] = {}
    for path in _files(folder / "ActionUnit_Labels", {".txt", ".csv"}):
        subject, _, name = path.stem.rpartition("_")
        unit = subject and unit_named(name, path)
        if unit and (other := subjects.setdefault(subject, {}).setdefault(unit, path)) != path:
            raise DatasetError(f"{path} and {other} label the same thing. Remove one.")
    for subject, files in subjects.items():
        name = f"LeftVideo{subject}_comp"
        if not (video := videos.get(name.casefold())):
            missing = folder / "Videos_LeftCamera" / f"{name}.avi"
            raise DatasetError(f"{missing} is missing. Add it, or remove the labels of {subject}.")
        yield LabelledClip(subject, video, {unit: read_disfa_file(path) for unit, path in files.items()}, files)


def _plain(folder: Path, scale: float | None, first_frame: int | None) -> Iterator[LabelledClip]:
    unlabelled = _files(folder, VIDEO_SUFFIXES)
    for path in _files(folder, {".csv", ".tsv"}):
        name = path.stem.casefold()
        videos = [v for v in unlabelled if v.parent == path.parent and name in (v.stem.casefold(), v.name.casefold())]
        if len(videos) != 1:
            raise DatasetError(
                f"{path} needs one video of its own, such as {path.stem}.mp4, and has {len(videos)}. "
                "Put exactly one beside it, or move the file out of the folder."
            )
        unlabelled.remove(videos[0])
        labels, parts = read_table(path, scale, first_frame), path.relative_to(folder).parts
        yield LabelledClip(parts[0] if parts[1:] else path.stem, videos[0], labels, dict.fromkeys(labels, path))
    for video in unlabelled:
        log.warning("%s has no labels, and is left out. To use it, add %s.csv beside it.", video, video.stem)
