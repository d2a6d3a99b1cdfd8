"""The sound of a file."""

import logging
import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import InputContainer

from barefaced import Frame, Monitor, SourceError, VideoFile
from barefaced_bridge.audio.base import RATE, Audio, Chunk, Tape, silence

log = logging.getLogger(__name__)


class AudioFile(Audio):
    """A sound file, or a video's own sound. It starts with the source's first frame, and silence follows its end."""

    def __init__(self, path: str | os.PathLike[str], *, delay_ms: float = 0) -> None:
        super().__init__(delay_ms)
        self.path = Path(path)
        self.files = (self.path,)
        try:
            with self._container() as container:
                if not container.streams.audio or container.streams.audio[0].codec_context is None:
                    raise SourceError(f"{path} holds no sound. Give a file that does, such as a WAV, MP3 or MP4.")
                first = (container.streams.video or container.streams.audio)[0]
                self._zero_s = float((first.start_time or 0) * (first.time_base or 0))
        except (av.FFmpegError, OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "its tags are not UTF-8")
            raise SourceError(f"Cannot read sound from {path} ({cause}). Check the path, and that it plays.") from error

    @classmethod
    def from_source(cls, source: object) -> Self | None:
        """The sound of a source that is a video file with any."""
        try:
            return cls(source.path) if isinstance(source, VideoFile) else None
        except SourceError as error:
            if error.__cause__:
                log.warning("%s", error)
            return None

    def _clock(self, frame: Frame) -> float:
        return frame.time_s

    def _container(self) -> InputContainer:
        container: InputContainer = av.open(f"file:{self.path}", "r", container_options={"protocol_whitelist": "file"})
        return container

    @contextmanager
    def open(self, start_s: float, monitor: Monitor) -> Iterator[Tape]:
        with closing(self._chunks(start_s, monitor)) as chunks:
            yield Tape(start_s, lambda until_s: next(chunks))

    def _chunks(self, time_s: float, monitor: Monitor) -> Generator[Chunk, None, None]:
        try:
            with self._container() as container:
                if time_s > 2:
                    container.seek(round((self._zero_s + time_s - 1) * av.time_base))
                resampler = av.AudioResampler("s16", "stereo", RATE)
                for decoded in chain(container.decode(audio=0), [None]):
                    for frame in resampler.resample(decoded):
                        time_s = time_s if frame.time is None else frame.time - self._zero_s
                        yield time_s, np.asarray(frame.to_ndarray(), np.int16).reshape(-1, 2)
                        time_s += frame.samples / RATE
        except (av.FFmpegError, OSError, ValueError):
            monitor.trouble(f"The sound of {self.path} is damaged at {time_s:.1f} s, and stops there. Copy it again.")
        while True:
            yield time_s, silence(RATE)
            time_s += 1
