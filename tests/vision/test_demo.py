from itertools import islice

import cv2
import numpy as np

from barefaced import Arrays, VideoFile
from barefaced_bridge.cli import main
from barefaced_bridge.cli.demo_pictures import rehearsal


def test_the_demo_shows_worn_restored_and_original(tmp_path, capsys):
    try:
        main(["demo", "--out", str(tmp_path / "demo.mp4")])
    except SystemExit as end:
        assert not end.code
    assert str(tmp_path / "demo.mp4") in capsys.readouterr().out
    frames = list(VideoFile(tmp_path / "demo.mp4"))
    assert len(frames) >= 90
    for frame in islice(frames, 0, None, 20):
        worn, restored, original = np.split(frame.image[:320, :1080], 3, axis=1)
        assert cv2.absdiff(restored, original).mean() < cv2.absdiff(worn, original).mean() / 4


def test_a_clip_is_not_shown_the_frames_that_it_enrolled_from(take, models):
    enrolled, shown = rehearsal(Arrays(take.bare), models)
    assert len(enrolled) == len(shown) == 15
    assert enrolled[-1].time_s < shown[0].time_s
