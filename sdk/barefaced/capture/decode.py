"""From a container's video, however it was shot and stored, to upright BGR pictures with square pixels."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import av
import av.filter
import cv2
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import Colorspace, VideoReformatter

from barefaced.capture.base import Shots
from barefaced.capture.geometry import orient
from barefaced.errors import SourceError
from barefaced.face.arrays import Image

MAX_PIXELS = 8192 * 8192
"""Room for 8K video, and for a phone's 50-megapixel photographs."""
BOUNDED = {"max_pixels": str(MAX_PIXELS)}
"""For decoders: a stream may begin small, or not say its size, and then ask for gigabytes."""
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg will draw a text file as video.
# Before version 19, PyAV refuses a file whose title is not UTF-8, unless it is given this option, which 19 removed.
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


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


def decode(container: InputContainer, stream: av.VideoStream, damaged: Callable[[], None] | None = None) -> Shots:
    """Colour follows the stream's tags, and is BT.601 where there are none. Raises `av.FFmpegError`.

    Given `damaged`, it calls that for each packet that cannot be decoded, and goes on.
    """
    aspect = float(stream.sample_aspect_ratio or 1)
    reformatter = VideoReformatter()
    for frame in _progressive(_frames(container, stream, damaged), stream):
        # PyAV 15, the newest for macOS 13, reads the colour tags only when it is asked for a conversion.
        bgr = reformatter.reformat(
            frame, format="bgr24", dst_colorspace=Colorspace.ITU601, src_color_range=frame.color_range
        )
        image: Image = bgr.to_ndarray()
        if 0.02 < abs(aspect - 1) < 3:
            image = cv2.resize(image, (max(1, round(frame.width * aspect)), frame.height))
        elif not image.flags.c_contiguous:
            image = image.copy()
        yield orient(image, -90 * round(frame.rotation / 90)), frame.time


def _frames(
    container: InputContainer, stream: av.VideoStream, damaged: Callable[[], None] | None
) -> Iterator[av.VideoFrame]:
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            if damaged is None:
                raise
            damaged()
        else:
            yield from frames


def _progressive(frames: Iterator[av.VideoFrame], stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """The filter holds a frame back, so it is used only from the first interlaced one."""
    for first in frames:
        if first.interlaced_frame:
            break
        yield first
    else:
        return
    graph = av.filter.Graph()
    buffer = graph.add(
        "buffer",
        video_size=f"{first.width}x{first.height}",
        pix_fmt=first.format.name,
        time_base=str(stream.time_base),
        colorspace=str(first.colorspace),
        range=str(first.color_range),
    )
    graph.link_nodes(buffer, graph.add("bwdif", "mode=send_frame:deint=interlaced"), graph.add("buffersink"))
    graph.configure()
    for frame in chain([first], frames, [None]):
        graph.vpush(frame)
        try:
            while True:
                yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            continue
