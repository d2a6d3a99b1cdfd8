"""Tracks labelled videos, and keeps the features of the frames that are fit to learn from."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from barefaced.capture.video_file import VideoFile
from barefaced.expression.coding import UNIT, units_of
from barefaced.expression.default_model import DefaultModel
from barefaced.expression.descriptor import FeatureSet, describe
from barefaced.expression.errors import DatasetError
from barefaced.expression.neutral import Neutral, median_of
from barefaced.expression.training.layouts import LabelledClip
from barefaced.face.arrays import Floats, Integers
from barefaced.tracking.models import Models, load_models
from barefaced.tracking.tracker import FaceTracker

log = logging.getLogger(__name__)

Progress = Callable[[str, int, float | None], None]
"""Called with what is being done, how many frames that concerns, and the share of it that is done."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A row for each frame."""

    units: tuple[str, ...]
    labels: Floats
    """(rows, units), from 0 to 1, and NaN where there is none."""
    subjects: Integers
    """The name of each row's subject."""
    default_units: Floats
    """(rows, units): what the shipped model reads, with each video's median as the neutral."""
    changes: Floats
    """The features less their video's median, at half precision."""
    clips: Integers
    neutrals: Floats
    """(clips, features)"""

    def features(self, rows: Integers, subtract_neutral: bool) -> Floats:
        changes = self.changes[rows].astype(np.float32)
        return changes if subtract_neutral else np.asarray(changes + self.neutrals[self.clips[rows]])


def read_dataset(
    clips: Sequence[LabelledClip], *, every: int = 1, models: Models | None = None, progress: Progress | None = None
) -> Dataset:
    """Uses one frame in `every`. As in the paper, frames with no bare face in them are dropped.

    Raises `DatasetError`, or `SourceError` for a video that does not play.
    """
    videos = [VideoFile(clip.video) for clip in clips]
    models, default = models or load_models(), DefaultModel()
    units = tuple(sorted({unit for clip in clips for unit in clip.labels}))
    labels, defaults, changes, neutrals = [], [], [], []
    for done, (clip, video) in enumerate(zip(clips, videos, strict=True)):
        tracker, faces, count = FaceTracker(models=models), {}, 0
        for count, frame in enumerate(video, 1):
            if (count - 1) % every:
                continue
            state = tracker.track(frame)
            if state.pose is not None and state.landmarks is not None:
                features = describe(frame.image, state, FeatureSet.BOTH)[0]
                faces[count - 1] = Neutral(state.pose.unproject(state.landmarks), features), state.pose.angles
            if progress:
                progress(f"Tracking {clip.video.name}", count, (done + count / (video.frame_count or 1e9)) / len(clips))
        clip.check_length(count)
        if not faces:
            raise DatasetError(f"No bare face was found in {clip.video}. Remove it and its labels.")
        if dropped := len(range(0, count, every)) - len(faces):
            log.info("%s: dropped %d frames with no bare face in them.", clip.video, dropped)
        neutral = median_of([face for face, _ in faces.values()])
        labels += [[clip.labels.get(unit, {}).get(index, np.nan) for unit in units] for index in faces]
        defaults += [units_of(*default.read(face.shape, neutral.shape, angles)) for face, angles in faces.values()]
        changes.append((np.array([face.features for face, _ in faces.values()]) - neutral.features).astype(np.float16))
        neutrals.append(neutral.features)
    which = np.repeat(np.arange(len(clips)), [len(rows) for rows in changes])
    return Dataset(
        units=units,
        labels=np.array(labels),
        subjects=np.array([clip.subject for clip in clips])[which],
        default_units=np.array(defaults)[:, [UNIT[unit] for unit in units]],
        changes=np.concatenate(changes),
        clips=which,
        neutrals=np.array(neutrals),
    )
