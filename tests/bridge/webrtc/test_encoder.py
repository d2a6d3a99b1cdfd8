"""Rate control and key frames, with no network."""

import av
import cv2
import numpy as np
import pytest
from aiortc.codecs.base import EncoderConfig
from aiortc.codecs.h264 import h264_depayload, h264_is_keyframe
from aiortc.codecs.vpx import vp8_depayload, vp8_is_keyframe

from barefaced_bridge import MediaSettings
from barefaced_bridge.webrtc.encoder import VideoEncoder
from fakes import picture


def encode(encoder: VideoEncoder, index: int, fps=30, size=(161, 97), estimate=None, key=False) -> list[bytes]:
    frame = av.VideoFrame.from_ndarray(cv2.resize(picture(index, 40, 24), size), "bgr24")
    frame.pts = 90000 * index // fps
    config = EncoderConfig(max_payload_size=1200, target_bitrate=estimate)
    return encoder.encode(frame, config=config, force_keyframe=key)[0]


@pytest.mark.parametrize("codec", ["h264", "vp8"])
@pytest.mark.parametrize(
    ("fps", "adaptive", "estimate", "kbps"),
    [(15, False, 400_000, 800), (60, True, 9_000_000, 800), (30, True, 400_000, 400)],
)
def test_the_bitrate_holds_at_any_frame_rate_and_yields_to_the_peer(codec, fps, adaptive, estimate, kbps):
    encoder = VideoEncoder(codec, MediaSettings(bitrate_kbps=800), adaptive=adaptive, keyframe_s=60)
    sizes = [sum(map(len, encode(encoder, index, fps, estimate=estimate))) for index in range(4 * fps)]
    assert np.mean(sizes[2 * fps :]) * fps * 8 / 1000 == pytest.approx(kbps, rel=0.25)


@pytest.mark.parametrize(
    ("codec", "depayload", "is_key"),
    [("h264", h264_depayload, h264_is_keyframe), ("vp8", vp8_depayload, vp8_is_keyframe)],
)
def test_a_key_frame_comes_on_request_and_with_a_new_size(codec, depayload, is_key):
    encoder = VideoEncoder(codec, MediaSettings(), adaptive=False, keyframe_s=60)
    frames = [encode(encoder, 0), encode(encoder, 1), encode(encoder, 2, key=True), encode(encoder, 3, size=(64, 48))]
    assert [is_key(b"".join(map(depayload, payloads))) for payloads in frames] == [True, False, True, True]
