"""Video files."""

import os
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer

from barefaced.capture.base import Capture, Shots
from barefaced.capture.convert import Converter
from barefaced.capture.decode import decode, open_container, video_stream
from barefaced.capture.monitor import Monitor
from barefaced.errors import SourceError

VIDEO_SUFFIXES = frozenset({".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"})
"""What is taken for a video in a folder. A file that is named can end in anything."""


class VideoFile(Capture):
    """Every frame of a file, with its own timestamps and its rotation tag applied.

    Raises `SourceError` at once if the file cannot be played, or after the last good frame if it is damaged.
    """

    def __init__(self, path: str | os.PathLike[str], *, rotate: int = 0, mirrored: bool = False) -> None:
        super().__init__(rotate=rotate, mirrored=mirrored)
        self.path = Path(path)
        self.files = (self.path,)
        with self._open() as container:
            stream = video_stream(container, str(self.path))
            rate = stream.guessed_rate or stream.average_rate
            if rate and 0 < rate < 1000:  # A browser's WebM gives its millisecond clock as the rate.
                self.fps = float(rate)
            self.duration_s = _declared_duration_s(stream)
            """None where the file does not say."""
            self.frame_count = min(stream.frames or round((self.duration_s or 0) * self.fps), 10**7) or None
            next(self._decoded(container, stream))

    def __str__(self) -> str:
        return str(self.path)

    def _open(self) -> InputContainer:
        try:
            if self.path.is_file() and self.path.stat().st_size == 0:
                raise SourceError(f"{self.path} is empty. Copy or record it again.")
            # The prefix keeps a colon in a name from being a protocol; the list keeps a playlist off the network.
            return open_container(f"file:{self.path}", {"protocol_whitelist": "file"})
        except FileNotFoundError as error:
            raise SourceError(f"{self.path} does not exist. Check the path.") from error
        except (PermissionError, IsADirectoryError) as error:
            raise SourceError(f"Cannot read {self.path} ({error.strerror}). Give a file that you can open.") from error
        except (av.FFmpegError, OSError) as error:
            raise SourceError(
                f"{self.path} is not a video, or is cut short. Check that it plays, or copy it again."
            ) from error

    def _shots(self, monitor: Monitor) -> Shots:
        with self._open() as container:
            stream = video_stream(container, str(self.path))
            converter = Converter(stream)
            for frame in self._decoded(container, stream):
                try:
                    image = converter.picture(frame)
                except av.FFmpegError as error:
                    raise SourceError(
                        f"The colours of {self.path} cannot be read. Export it again, as an ordinary MP4."
                    ) from error
                yield image, frame.time

    def _decoded(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        count, spoilt, times_s = 0, False, (0.0, 0.0)

        def damaged() -> None:
            nonlocal spoilt
            spoilt = True
            if not stream.codec_context.width:  # A decoder forgets a size that it has refused.
                raise SourceError(f"{self.path} is too large, or is damaged. Scale it to 8K or less, or copy it again.")

        try:
            for frame in decode(container, stream, damaged):
                if frame.time is not None:
                    times_s = (times_s[0] if count else frame.time, frame.time)
                count += 1
                yield frame
        except av.FFmpegError as error:
            raise self._damaged(count) from error
        # Frame counts alone would accuse trimmed phone clips, and times alone a last frame that is held.
        early = self.duration_s and times_s[1] - times_s[0] < self.duration_s - 1 / self.fps - 0.25
        if spoilt or not count or (early and count < (stream.frames or self.frame_count or 0)):
            raise self._damaged(count)

    def _damaged(self, count: int) -> SourceError:
        return SourceError(f"{self.path} is damaged or cut short after {count} frames. Copy or record it again.")


def _declared_duration_s(stream: av.VideoStream) -> float | None:
    """The video's own length. The container's would count sound that outlasts it."""
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    try:  # Matroska keeps the end time in a tag.
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return None
    length_s = hours * 3600 + minutes * 60 + seconds - float((stream.start_time or 0) * (stream.time_base or 0))
    return length_s if 0 < length_s < 1e7 else None
