import csv
import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from barefaced import ACTION_UNITS, CURVES, SIDED_UNITS, FaceState, Frame, Result, SinkError, VideoFile
from barefaced_bridge import CsvRecorder, VideoRecorder
from fakes import expression, picture, record, result, write_clip


def test_the_table_leaves_blank_what_was_not_measured(tmp_path):
    lost = Result(Frame(picture(), 0.5, 15), FaceState(0.5, worn=True), expression(0.5, AU12=0.3, JawOpen=0.1))
    record(CsvRecorder(tmp_path / "a.csv"), [result(AU12=0.5, AU01=0.2, HeadYaw=-0.25, measured=["AU12"]), lost])
    seen, unseen = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    status = ["frame", "time_s", "tracked", "worn", "confidence", "eyes_source", "brows_source", "mouth_source"]
    assert list(seen) == [*status, *ACTION_UNITS, *CURVES, *SIDED_UNITS, "file"]
    assert [seen[name] for name in status] == ["0", "0.000000", "1", "0", "0.9000", "inferred", "inferred", "seen"]
    assert (seen["AU12"], seen["AU01"], seen["HeadYaw"]) == ("0.5000", "", "-0.2500")
    assert [unseen[name] for name in ("frame", "tracked", "worn", "AU12", "JawOpen")] == ["15", "0", "1", "", "0.1000"]


def test_mkv_is_lossless_at_any_size_and_keeps_uneven_times(tmp_path):
    given = [result(index, picture(index, 65, 47), time_s) for index, time_s in enumerate([0, 0.04, 0.5, 0.51])]
    record(VideoRecorder(tmp_path / "a.mkv"), given)
    for read, written in zip(VideoFile(tmp_path / "a.mkv"), given, strict=True):
        assert np.array_equal(read.image, written.image)
        assert read.time_s == pytest.approx(written.frame.time_s)


def test_mp4_keeps_colours(tmp_path):
    image = cv2.resize(np.random.default_rng(1).integers(30, 225, (3, 4, 3), np.uint8), (320, 240))
    record(VideoRecorder(tmp_path / "a.mp4"), [result(index, image) for index in range(5)])
    error = list(VideoFile(tmp_path / "a.mp4"))[-1].image - image.astype(float)
    assert abs(error.mean((0, 1))).max() < 0.6


def test_mp4_evens_odd_sides_and_holds_the_first_size(tmp_path):
    record(VideoRecorder(tmp_path / "a.mp4"), [result(0, picture(0, 65, 47)), result(1, picture(1, 20, 90))])
    assert [frame.image.shape for frame in VideoFile(tmp_path / "a.mp4")] == [(48, 66, 3)] * 2


@pytest.mark.parametrize(("name", "codec", "pixels"), [("a.mp4", "h264", "yuv420p"), ("a.MKV", "ffv1", "bgr0")])
@pytest.mark.parametrize(("fps", "rate"), [(25, "25/1"), (30000 / 1001, "30000/1001")])
def test_another_ffmpeg_agrees_on_the_format(program, tmp_path, name, codec, pixels, fps, rate):
    path = write_clip(tmp_path / name, 30, fps)
    options = ["-v", "error", "-count_frames", "-show_streams", "-show_format", "-of", "json"]
    probe = json.loads(subprocess.run([program("ffprobe"), *options, path], capture_output=True, check=True).stdout)
    facts = [probe["streams"][0][key] for key in ("codec_name", "pix_fmt", "avg_frame_rate", "nb_read_frames")]
    assert facts == [codec, pixels, rate, "30"]
    assert float(probe["format"]["duration"]) == pytest.approx(30 / fps, abs=0.002)


def test_an_unknown_kind_of_video_is_refused():
    with pytest.raises(SinkError, match=r"End it in \.mp4"):
        VideoRecorder("a.gif")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's always-full device")
@pytest.mark.parametrize(("kind", "name"), [(CsvRecorder, "a.csv"), (VideoRecorder, "a.mp4"), (VideoRecorder, "a.mkv")])
def test_a_full_disk_is_named(tmp_path, kind, name):
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(SinkError, match="No space left"):
        record(kind(tmp_path / name), map(result, range(40)))


def test_a_second_writer_is_refused_and_spoils_nothing(tmp_path):
    (first := CsvRecorder(tmp_path / "a.csv")).send(result(0))
    with pytest.raises(SinkError, match="Another run is writing"):
        record(CsvRecorder(tmp_path / "a.csv"), [result(7)])
    record(first, [result(1)])
    assert [line[0] for line in (tmp_path / "a.csv").read_text().splitlines()] == ["f", "0", "1"]
    record(CsvRecorder(tmp_path / "a.csv"), [result(7)])
