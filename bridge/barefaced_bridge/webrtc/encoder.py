"""The video encoder. aiortc's own have fixed bitrates, take 30 fps for granted, and are too slow for 720p."""

from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np
from aiortc.codecs.base import Encoder, EncoderConfig
from aiortc.codecs.h264 import H264Encoder
from aiortc.codecs.vpx import Vp8Encoder
from av.frame import Frame
from av.video.frame import PictureType

from barefaced import Image
from barefaced_bridge.video.yuv import COLOUR_TAGS, to_yuv
from barefaced_bridge.webrtc.settings import MediaSettings
from barefaced_bridge.webrtc.tracks import TICK_S

_CODECS = {
    "h264": ("libx264", {"preset": "ultrafast", "tune": "zerolatency", "profile": "baseline", "forced-idr": "1"}),
    "vp8": ("libvpx", {"deadline": "realtime", "cpu-used": "-12", "lag-in-frames": "0", "static-thresh": "1"}),
}
_FLOOR_BPS = 100_000
_SETTLE_S = 1.0
"""A new bitrate or frame rate costs a key frame, so each is kept at least this long."""


class VideoEncoder(Encoder):
    """aiortc calls it on a worker thread. With `adaptive`, it keeps below the peer's estimate of the bandwidth."""

    def __init__(self, codec: str, settings: MediaSettings, *, adaptive: bool, keyframe_s: float) -> None:
        self._codec, self._settings, self._adaptive, self._keyframe_s = codec, settings, adaptive, keyframe_s
        self._packer = H264Encoder() if codec == "h264" else Vp8Encoder()
        self.reset()

    def reset(self) -> None:
        self._context: av.VideoCodecContext | None = None
        self._interval_s, self._last_s, self._opened_s = 1 / 30, 0.0, 0.0
        self._bits_per_frame = 1.0

    def pack(self, packet: "av.Packet[Any]", *, config: EncoderConfig) -> tuple[list[bytes], int]:
        return self._packer.pack(packet, config=config)

    def encode(self, frame: Frame, *, config: EncoderConfig, force_keyframe: bool = False) -> tuple[list[bytes], int]:
        assert isinstance(frame, av.VideoFrame) and frame.pts is not None
        picture = to_yuv(self._fitted(np.asarray(frame.to_ndarray(), np.uint8)))
        picture.pts, picture.time_base = frame.pts, TICK_S
        picture.pict_type = PictureType.I if force_keyframe else PictureType.NONE
        payloads = []
        for packet in self._tuned(picture, float(frame.pts * TICK_S), config.target_bitrate).encode(picture):
            payloads += self.pack(packet, config=config)[0]
        return payloads, frame.pts

    def _fitted(self, image: Image) -> Image:
        height, width = image.shape[:2]
        if (scale := self._settings.max_side / max(height, width)) >= 1:
            return image
        size = max(2, round(width * scale)), max(2, round(height * scale))
        return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA)

    def _tuned(self, picture: av.VideoFrame, time_s: float, estimate_bps: int | None) -> av.VideoCodecContext:
        if self._context:
            self._interval_s += 0.1 * (min(max(time_s - self._last_s, 1 / 240), 0.1) - self._interval_s)
        self._last_s, bps = time_s, 1000 * self._settings.bitrate_kbps
        if self._adaptive and estimate_bps:
            bps = max(_FLOOR_BPS, min(bps, estimate_bps))
        steady = 0.8 < bps * self._interval_s / self._bits_per_frame < 1.3 or time_s - self._opened_s < _SETTLE_S
        if not (self._context and steady and (self._context.width, self._context.height) == _size(picture)):
            self._context = self._open(picture, bps)
            self._opened_s, self._bits_per_frame = time_s, bps * self._interval_s
        return self._context

    def _open(self, picture: av.VideoFrame, bps: int) -> av.VideoCodecContext:
        name, options = _CODECS[self._codec]
        context = av.CodecContext.create(name, "w")
        assert isinstance(context, av.VideoCodecContext)
        (context.width, context.height), context.pix_fmt = _size(picture), "yuv420p"
        context.time_base, context.framerate = TICK_S, Fraction(round(1 / self._interval_s))
        context.bit_rate, context.gop_size = bps, round(self._keyframe_s / self._interval_s)
        context.thread_count = 1  # The wearer's game needs the other cores.
        # A short buffer bounds a key frame, and with it the burst that a thin link has to queue.
        context.options = {**options, **COLOUR_TAGS, "maxrate": str(bps), "bufsize": str(bps // 4)}
        return context


def _size(picture: av.VideoFrame) -> tuple[int, int]:
    return picture.width, picture.height
