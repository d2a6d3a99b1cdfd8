"""From a container to its video's frames, with interlacing undone."""

from collections.abc import Callable, Iterator
from itertools import chain, groupby
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from barefaced.capture.convert import PYAV, filter_graph
from barefaced.errors import SourceError

MAX_PIXELS = 8192 * 8192
"""Room for 8K video, and for a phone's 50-megapixel photographs."""
BOUNDED = {"max_pixels": str(MAX_PIXELS)}
"""For decoders: a stream may begin small, or not say its size, and then ask for gigabytes."""
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg will draw a text file as video.
# Before version 19, PyAV refuses a file whose title is not UTF-8, unless it is given this option, which 19 removed.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if PYAV < 19 else {}


def open_container(address: str, options: dict[str, str], timeout_s: float | None = None) -> InputContainer:
    container: InputContainer = av.open(
        address, "r", options=BOUNDED, container_options=options, timeout=timeout_s, **_ANY_TITLE
    )
    return container


def too_large(name: object) -> SourceError:
    return SourceError(f"{name} is too large, with over {MAX_PIXELS // 10**6} megapixels. Scale it to 8K or less.")


def video_stream(container: InputContainer, name: str) -> av.VideoStream:
    for stream in container.streams.video:
        codec = stream.codec_context
        if codec is None or codec.name in _TEXT_CODECS or stream.disposition & Disposition.attached_pic:
            continue
        if codec.width * codec.height > MAX_PIXELS:
            raise too_large(name)
        codec.options = dict(BOUNDED)
        return stream
    raise SourceError(f"{name} holds no video that can be decoded. Give a video, such as an MP4, MOV, MKV or WebM.")


def decode(container: InputContainer, stream: av.VideoStream, damaged: Callable[[], None]) -> Iterator[av.VideoFrame]:
    """Calls `damaged` for each packet that cannot be decoded, and goes on. Raises `av.FFmpegError`."""
    frames = _frames(container, stream, damaged)
    for _, alike in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        yield from _progressive(alike)


def _frames(container: InputContainer, stream: av.VideoStream, damaged: Callable[[], None]) -> Iterator[av.VideoFrame]:
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            damaged()
        else:
            yield from frames


def _progressive(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """For frames of one size. The filter holds one back, so it is used only from the first interlaced one."""
    for first in frames:
        if first.interlaced_frame:
            break
        yield first
    else:
        return
    graph = filter_graph(first, ("bwdif", "mode=send_frame:deint=interlaced"))
    for frame in chain([first], frames, [None]):
        graph.vpush(frame)
        try:
            while True:
                yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            continue
