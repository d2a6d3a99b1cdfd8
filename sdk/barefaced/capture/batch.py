"""Many pictures and videos as one source."""

import logging
import os
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from barefaced.capture.base import Capture, Shots, checked_fps
from barefaced.capture.frame import Frame
from barefaced.capture.monitor import Monitor
from barefaced.capture.pictures import SUFFIXES, Pictures, files_in
from barefaced.capture.video_file import VIDEO_SUFFIXES, VideoFile
from barefaced.errors import SourceError

log = logging.getLogger(__name__)


class Batch(Capture):
    """Files, and the pictures and videos in folders, one after another. A runtime starts afresh on each.

    With `sequence`, the pictures in a folder are instead the frames of one video. `time_s` and `index` run on across
    the files, and `place` has each file's own. A file that cannot be read is reported and passed over, and
    `SourceError` is raised after the last one.
    """

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        sequence: bool = False,
        fps: float = 30,
        rotate: int = 0,
        mirrored: bool = False,
    ) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        self.fps, files = checked_fps(fps), list[Path]()
        self.clips: list[Path] = []
        """The unrelated parts: each a file, or with `sequence` a folder."""
        for path in map(Path, paths):
            if not os.path.exists(path):
                raise SourceError(f"{path} does not exist. Check the path: only files and folders can run together.")
            found = files_in(path, SUFFIXES if sequence else SUFFIXES | VIDEO_SUFFIXES) if path.is_dir() else (path,)
            self.clips += (path,) if sequence else found
            files += found
        if not files:
            raise SourceError("The batch is empty. Name a picture, a video or a folder.")
        self.files = tuple(files)
        if all(path.suffix.lower() in SUFFIXES for path in files):
            self.frame_count = len(files)

    def __str__(self) -> str:
        return f"The batch of {len(self.files)} files"

    def _shots(self, monitor: Monitor) -> Shots:
        return ((frame.image, frame.time_s) for frame in self.frames(monitor))

    def frames(self, monitor: Monitor) -> Generator[Frame, None, None]:
        index, start_s, faults = 0, 0.0, []
        for path in self.clips:
            end_s = start_s
            try:
                with closing((clip := self._open(path)).frames(monitor)) as frames:
                    for frame in frames:
                        yield replace(frame, time_s=start_s + frame.time_s, index=index)
                        index, end_s = index + 1, start_s + frame.time_s + 1 / clip.fps
            except SourceError as error:
                if len(self.clips) == 1:
                    raise
                faults.append(path)
                log.warning("%s", error)
            if monitor.stopping.is_set():
                return
            start_s = end_s
        if faults:
            raise SourceError(
                f"{len(faults)} of {len(self.clips)} files could not be read in full, of which the first is "
                f"{faults[0]}. The others are done: replace those, and run them again."
            )

    def _open(self, path: Path) -> Capture:
        if path.is_dir() or path.suffix.lower() in SUFFIXES:
            return Pictures(path, fps=self.fps, rotate=self.rotate, mirrored=self.mirrored)
        return VideoFile(path, rotate=self.rotate, mirrored=self.mirrored)
