"""Numbered takes for Unreal, which start and stop while the run goes on."""

import json
import logging
import os
import re
import threading
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Literal

from barefaced import Monitor, Needs, Result, Sink, SinkError
from barefaced_bridge.audio.base import Audio
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.curves.livelink import check_subject
from barefaced_bridge.curves.mirror import for_avatar
from barefaced_bridge.curves.timecode import RATE, time_of_day, timecode
from barefaced_bridge.recorder import Recorder
from barefaced_bridge.unreal.take_file import HEADER, row
from barefaced_bridge.video.file import VideoRecorder

log = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".mp4", ".json")


class _Take(Recorder):
    """One take's CSV, which its owner has already claimed by creating it empty."""

    def __init__(self, path: Path, line: Callable[[float, Result], str], video: VideoRecorder | None) -> None:
        super().__init__(path)
        self.frames, self.video, self._line = 0, video, line

    def open(self, monitor: Monitor, fps: float) -> None:
        if self.video:
            self.video.open(monitor, fps)

    def _create(self, first: Result, resources: ExitStack) -> None:
        self._file = resources.enter_context(self.path.open("a", 1, "utf-8", newline=""))
        self._file.write(HEADER)
        # Only the start is read from the wall clock, so a file that is processed at any speed keeps its duration.
        self._start_s = self._end_s = time_of_day(first.frame.arrived_s)
        self._offset_s = self._start_s - first.frame.time_s
        if self.video:
            notes = {"start_timecode": timecode(self._start_s), "timecode_rate": RATE, "video": self.video.path.name}
            self.path.with_suffix(".json").write_text(json.dumps(notes, indent=2) + "\n", "utf-8")

    def _write(self, result: Result) -> None:
        self._end_s = self._offset_s + result.frame.time_s
        self._file.write(self._line(self._end_s, result))
        self.frames += 1

    def finish(self) -> Path | None:
        with ExitStack() as closing:
            closing.callback(self.close)
            if self.video:
                closing.callback(self.video.close)
        if not self.frames:
            with self._explained():
                self.path.unlink(missing_ok=True)
            return None
        log.info("Saved %s: %d frames over %.2f s.", self.path, self.frames, self._end_s - self._start_s)
        return self.path


class TakeRecorder(Sink):
    """Writes takes that Unreal imports, and never replaces a file. `start` and `stop` work from any thread.

    `path` is a folder, or the first take's `.csv`. With `recording=False` it waits for `start`. `video` keeps the
    camera's or the restored picture beside each take, and `audio` is its sound.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        recording: bool = True,
        slate: str = "Scene",
        subject: str = "Barefaced",
        video: Literal["camera", "restored"] | None = None,
        audio: Audio | None = None,
        mirror: bool = False,
        head: HeadRotation | None = None,
    ) -> None:
        self.path, self.slate, self.subject = Path(path), slate, check_subject(subject)
        self._named = not os.path.isdir(path) and self.path.suffix.lower() == ".csv"
        if self.path.suffix and not self._named and not os.path.isdir(path):
            raise SinkError(f"{path} cannot name a take. End it in .csv, or give a folder.")
        if video not in ("camera", "restored", None):
            raise SinkError(f"{video!r} is not a kind of reference video. Choose camera or restored.")
        if audio and not video:
            raise SinkError("A take keeps its sound in its reference video. Ask for one, or leave the sound out.")
        self.needs = Needs.ALL if video == "restored" else Needs.EXPRESSION
        self.mirror, self.head, self._video, self._at_once = mirror, head or HeadRotation(), video, recording
        self.audio = audio
        self.saved: list[Path] = []
        self._folder = self.path.parent if self._named else self.path
        self._lock = threading.RLock()
        self._take: _Take | None = None
        self._run: tuple[Monitor, float] | None = None

    def __str__(self) -> str:
        return f"Takes to {self.path}"

    @property
    def current(self) -> Path | None:
        """The take that is being recorded."""
        return take.path if (take := self._take) else None

    def start(self, slate: str | None = None) -> Path | None:
        """Ends any take and begins the next, whose path it gives. Before the run it gives None, and begins with it."""
        with self._lock:
            if slate:
                self.slate, self._named = slate, False
            if self._run is None:
                self._at_once = True
                return None
            self.stop()
            path = self._claim()
            video = VideoRecorder(path.with_suffix(".mp4"), audio=self.audio) if self._video else None
            self._take = _Take(path, self._line, video)
            self._take.open(*self._run)
            log.info("Recording %s.", path)
            return path

    def stop(self) -> Path | None:
        """Gives the finished take. One with no frames leaves no file."""
        with self._lock:
            take, self._take, self._at_once = self._take, None, False
            if path := take.finish() if take else None:
                self.saved.append(path)
            return path

    def open(self, monitor: Monitor, fps: float) -> None:
        with self._lock:
            self._run = monitor, fps
            if self._at_once:
                self.start()
            else:  # So that a folder which cannot be written is named now, and not once the headset is on.
                self._claim().unlink()

    def send(self, result: Result) -> None:
        with self._lock:
            if take := self._take:
                take.send(result)
                if take.video:
                    take.video.send(result.with_image(result.frame.image) if self._video == "camera" else result)

    def close(self) -> None:
        with self._lock:
            self._run = None
            self.stop()

    def _line(self, time_s: float, result: Result) -> str:
        return row(time_s, for_avatar(result.expression, self.head, mirror=self.mirror))

    def _claim(self) -> Path:
        """Creates the next take's file. Numbers rise past the highest in the folder, so a gap is never filled."""
        # Unreal takes the subject from what follows the number, if the name has four parts.
        before, after = f"{_plain(self.slate)}_take_", f"_{_plain(self.subject)}"
        if self._named:
            before, after = f"{self.path.stem}_", ""
        pattern = re.compile(f"{re.escape(before)}([0-9]{{3,6}}){re.escape(after)}", re.IGNORECASE)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            stems = [path.stem for path in self._folder.iterdir() if path.suffix.lower() in _SUFFIXES]
            numbers = count(max((int(found[1]) for found in map(pattern.fullmatch, stems) if found), default=0) + 1)
            while True:
                number = next(numbers)
                path = self.path if self._named and number == 1 else self._folder / f"{before}{number:03}{after}.csv"
                if self._video and any(os.path.lexists(path.with_suffix(suffix)) for suffix in _SUFFIXES):
                    continue
                try:
                    path.touch(exist_ok=False)
                except FileExistsError:
                    continue
                return path
        except OSError as error:
            raise SinkError(
                f"Cannot write takes in {self._folder} ({error.strerror}). Choose another folder."
            ) from error


def _plain(text: str) -> str:
    """Letters, digits and hyphens, which are safe in a file's name on every system and in an Unreal asset's."""
    return re.sub(r"[\W_]+", "-", text)[:40].strip("-") or "Scene"
