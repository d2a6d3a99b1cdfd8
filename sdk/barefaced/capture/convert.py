"""From a decoded frame, however it was shot and stored, to an upright BGR picture with square pixels."""

import math
from typing import Any

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from barefaced.capture.geometry import orient
from barefaced.face.arrays import Image

PYAV = int(av.__version__.split(".")[0])
_BT2020, _PQ, _HLG = 9, 16, 18  # ITU-T H.273's numbers for HDR's primaries and its two transfer curves.
# Otherwise each source starts a thread for every core, for under a millisecond's work.
_ONE_THREAD: dict[str, Any] = {"threads": 1} if PYAV >= 17 else {}


def filter_graph(like: av.VideoFrame, *filters: tuple[str, str]) -> av.filter.Graph:
    """A chain of FFmpeg's filters, each a name and its options, for frames of this size and format."""
    graph = av.filter.Graph()
    buffer = graph.add(
        "buffer",
        video_size=f"{like.width}x{like.height}",
        pix_fmt=like.format.name,
        time_base=str(like.time_base or 1),
        colorspace=str(like.colorspace),
        range=str(like.color_range),
    )
    graph.link_nodes(buffer, *(graph.add(*each) for each in filters), graph.add("buffersink"))
    graph.configure()
    return graph


class Colours:
    """Follows a frame's colour tags, and takes BT.601 where there are none. Keep it: it holds tables."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()
        self._from_hdr: av.filter.Graph | None = None

    def bgr(self, frame: av.VideoFrame) -> Image:
        """For HDR, the frames must be of one size."""
        if PYAV >= 17 and frame.color_trc in (_PQ, _HLG) and frame.color_primaries == _BT2020:
            # A note of the mastering display would be taken to describe the result too, which would come out dark.
            self._from_hdr = self._from_hdr or filter_graph(
                frame, ("sidedata", "delete"), ("scale", "out_transfer=bt709:out_primaries=bt709"), ("format", "bgr24")
            )
            self._from_hdr.vpush(frame)
            bgr = self._from_hdr.vpull()
        else:
            # PyAV 15, the newest for macOS 13, reads the colour tags only when it is asked for a conversion.
            bgr = self._reformatter.reformat(
                frame,
                format="bgr24",
                dst_colorspace=Colorspace.ITU601,
                src_color_range=frame.color_range,
                **_ONE_THREAD,
            )
        # Pixels that needed no conversion are still the decoder's, which builds the next frame on them.
        return np.array(bgr.to_ndarray(), order="C") if bgr is frame else np.ascontiguousarray(bgr.to_ndarray())


class Converter:
    """For the frames of one stream, in order. Raises `av.FFmpegError`."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stream, self._colours = stream, Colours()
        self._size: tuple[int, int] | None = None
        self._aspect, self._turn = float(stream.sample_aspect_ratio or 1), (0, False)

    def picture(self, frame: av.VideoFrame) -> Image:
        if (frame.width, frame.height) != self._size:
            if self._size:  # The container speaks only for the first of several recordings that were joined.
                self._aspect = float(self._stream.codec_context.sample_aspect_ratio or 1)
            self._size, self._turn, self._colours = (frame.width, frame.height), _turn_of(frame), Colours()
        image = self._colours.bgr(frame)
        if 0.02 < abs(self._aspect - 1) < 3:
            image = cv2.resize(image, (max(1, round(frame.width * self._aspect)), frame.height))
        return orient(image, *self._turn)


def _turn_of(frame: av.VideoFrame) -> tuple[int, bool]:
    """Degrees clockwise, and whether to flip after that. `frame.rotation` alone takes a mirror for a half turn."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, 5).tolist()
    mirrored = a * d < b * c
    return 90 * round(math.degrees(math.atan2(b, -a if mirrored else a)) / 90), mirrored
