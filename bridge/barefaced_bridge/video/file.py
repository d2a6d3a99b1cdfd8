"""The restored picture as a video file."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import numpy as np

from barefaced import Image, Monitor, Needs, Result, SinkError, check_outputs, letterbox
from barefaced_bridge.audio.base import RATE, Audio, audio_frame
from barefaced_bridge.recorder import Recorder
from barefaced_bridge.video.yuv import COLOUR_TAGS, to_yuv


@dataclass(frozen=True)
class _Format:
    container: str
    container_options: dict[str, str]
    codec: str
    codec_options: dict[str, str]
    pixels: str
    tick_s: Fraction
    audio_codec: str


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
        "pcm_s16le",
    ),
    ".mp4": _Format(
        "mp4",
        # Fragments while it is written, so that it plays after a crash, and an ordinary MP4 once it is closed.
        # The index waits for the first fragment, or AAC's lead-in would push the first picture away from time 0.
        {**_REPEATABLE, "movflags": "hybrid_fragmented+delay_moov", "frag_duration": "500000"},
        "libx264",
        # The quickest preset costs half of the next one's time, and a lower CRF buys its quality back with size.
        {"preset": "ultrafast", "tune": "zerolatency", "crf": "16", "g": "60", "threads": "1"} | COLOUR_TAGS,
        "yuv420p",
        Fraction(1, 90000),
        "aac",
    ),
}


class VideoRecorder(Recorder):
    """`.mkv` is lossless and `.mp4` plays anywhere. Frames keep their times, and are fitted to the first one's size.

    H.264 needs even sides, so in an `.mp4` an odd side gains a copy of its last row or column. `audio` adds a
    sound track, cut to the same span as the frames.
    """

    needs = Needs.IMAGE

    def __init__(self, path: str | os.PathLike[str], *, audio: Audio | None = None) -> None:
        super().__init__(path)
        self.audio = audio
        if audio:
            check_outputs(self.files, audio.files)
        if self.path.suffix.lower() not in _FORMATS:
            raise SinkError(f"Cannot tell what kind of video {path} is. End it in .mp4, or in .mkv for lossless.")
        self._format, self._fps = _FORMATS[self.path.suffix.lower()], 30.0

    def open(self, monitor: Monitor, fps: float) -> None:
        self._monitor, self._fps = monitor, fps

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
        if self.audio:
            self._add_sound(self.audio, first, resources)
        self._container.start_encoding()
        resources.callback(lambda: self._container.mux(stream.encode(None)))

    def _add_sound(self, audio: Audio, first: Result, resources: ExitStack) -> None:
        sound = self._container.add_stream(self._format.audio_codec, RATE, layout="stereo")
        assert isinstance(sound, av.AudioStream)
        self._sound = sound
        self._tape = resources.enter_context(audio.open(audio.time_of(first.frame), self._monitor))
        resources.callback(lambda: self._container.mux(sound.encode(None)))

    def _write_sound(self, until_s: float) -> None:
        position = self._tape.position
        if len(samples := self._tape.take(until_s)):
            self._container.mux(self._sound.encode(audio_frame(samples, position)))

    def _write(self, result: Result) -> None:
        picture, tick_s = self._convert(letterbox(result.image, *self._size)), self._format.tick_s
        self._last_tick = max(self._last_tick + 1, round((result.frame.time_s - self._zero_s) / tick_s))
        picture.pts, picture.time_base = self._last_tick, tick_s
        for packet in self._stream.encode(picture):
            packet.duration = max(1, round(1 / self._fps / tick_s))  # Without one, the last frame has no length.
            self._container.mux(packet)
        if self.audio:
            self._write_sound(self.audio.time_of(result.frame) + 1 / self._fps)

    def _convert(self, image: Image) -> av.VideoFrame:
        if self._format.pixels == "bgr0":
            return av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(image), "bgr24")  # The encoder pads it.
        return to_yuv(image, _decoder_loss())


@cache
def _decoder_loss() -> int:
    """The level of luma that FFmpeg's fast conversion to BGR rounds away on some processors, to be given back."""
    chart = np.random.default_rng(0).integers(64, 192, (32, 32, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    return max(0, round(float(chart.mean() - to_yuv(chart).to_ndarray(format="bgr24").mean())))
