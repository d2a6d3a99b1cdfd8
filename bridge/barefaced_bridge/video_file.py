"""The restored picture as a video file."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from barefaced import Image, Monitor, Needs, Result, SinkError, letterbox
from barefaced_bridge.recorder import Recorder


@dataclass(frozen=True)
class _Format:
    container: str
    container_options: dict[str, str]
    codec: str
    codec_options: dict[str, str]
    pixels: str
    tick_s: Fraction


# Thread counts are fixed and random identifiers are left out, so that the same run gives the same bytes.
_REPEATABLE = {"fflags": "+bitexact", "flush_packets": "1"}
_FORMATS = {
    ".mkv": _Format(
        "matroska",
        {**_REPEATABLE, "cluster_time_limit": "500"},
        "ffv1",
        {"level": "3", "slices": "4", "threads": "2"},
        "bgr0",
        Fraction(1, 1000),
    ),
    ".mp4": _Format(
        "mp4",
        # Fragments while it is written, so that it plays after a crash, and an ordinary MP4 once it is closed.
        {**_REPEATABLE, "movflags": "hybrid_fragmented", "frag_duration": "500000"},
        "libx264",
        {"preset": "superfast", "tune": "zerolatency", "crf": "18", "g": "60", "threads": "1"}
        | {"colorspace": "smpte170m", "color_range": "tv", "color_primaries": "bt709", "color_trc": "bt709"},
        "yuv420p",
        Fraction(1, 90000),
    ),
}


class VideoRecorder(Recorder):
    """`.mkv` is lossless and `.mp4` plays anywhere. Frames keep their times, and are fitted to the first one's size.

    H.264 needs even sides, so in an `.mp4` an odd side gains a copy of its last row or column.
    """

    needs = Needs.IMAGE

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        if self.path.suffix.lower() not in _FORMATS:
            raise SinkError(f"Cannot tell what kind of video {path} is. End it in .mp4, or in .mkv for lossless.")
        self._format, self._fps = _FORMATS[self.path.suffix.lower()], 30.0

    def open(self, monitor: Monitor, fps: float) -> None:
        self._fps = fps

    def _create(self, first: Result, resources: ExitStack) -> None:
        form = self._format
        self._container = resources.enter_context(
            av.open(f"file:{self.path}", "w", form.container, container_options=form.container_options)
        )
        stream = self._container.add_stream(form.codec, Fraction(self._fps).limit_denominator(1001), form.codec_options)
        assert isinstance(stream, av.VideoStream)
        self._stream, self._size = stream, first.image.shape[1::-1]
        self._zero_s, self._last_tick = first.frame.time_s, -1
        picture = self._convert(first.image)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = picture.width, picture.height, form.pixels
        stream.time_base = encoder.time_base = form.tick_s
        self._container.start_encoding()
        resources.callback(lambda: self._container.mux(stream.encode(None)))

    def _write(self, result: Result) -> None:
        picture, tick_s = self._convert(letterbox(result.image, *self._size)), self._format.tick_s
        self._last_tick = max(self._last_tick + 1, round((result.frame.time_s - self._zero_s) / tick_s))
        picture.pts, picture.time_base = self._last_tick, tick_s
        for packet in self._stream.encode(picture):
            packet.duration = max(1, round(1 / self._fps / tick_s))  # Without one, the last frame has no length.
            self._container.mux(packet)

    def _convert(self, image: Image) -> av.VideoFrame:
        if self._format.pixels == "bgr0":
            return av.VideoFrame.from_ndarray(np.asarray(image), "bgr24").reformat(format="bgr0")
        height, width = image.shape[:2]
        if height % 2 or width % 2:
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        return _to_yuv(image, _decoder_loss())


def _to_yuv(image: Image, lift: int) -> av.VideoFrame:
    """BT.601 in the limited range."""
    planes: Image = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    planes[: image.shape[0]] += lift
    return av.VideoFrame.from_ndarray(planes, "yuv420p")


@cache
def _decoder_loss() -> int:
    """The level of luma that FFmpeg's fast conversion to BGR rounds away on some processors, to be given back."""
    chart = np.random.default_rng(0).integers(64, 192, (32, 32, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    return max(0, round(float(chart.mean() - _to_yuv(chart, 0).to_ndarray(format="bgr24").mean())))
