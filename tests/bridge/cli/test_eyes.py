import csv
from pathlib import Path

import numpy as np
import pytest

from barefaced import EyePair, FaceState, VideoFile
from barefaced.runtime.stages import Stages
from barefaced_bridge import VideoRecorder
from fakes import record, result


def rows_of(path: str) -> list[dict[str, str]]:
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_real_blinks_are_counted_recorded_and_drawn(cli, folder, shared):
    Path("eye.mp4").write_bytes((shared / "data/eyes/e03.mp4").read_bytes())
    code, lines = cli("eyes eye.mp4 --csv eye.csv --out drawn.mp4")
    assert code == 0 and "284 frames" in lines[-1] and "3 blinks" in lines[-1]
    rows = rows_of("eye.csv")
    assert len(rows) == VideoFile("drawn.mp4").frame_count == 284
    assert float(rows[0]["pupil_x"]) == pytest.approx(343, abs=6)  # Model-labelled.
    assert min(rows, key=lambda row: float(row["openness"]))["pupil_x"] == ""


def test_a_black_side_by_side_stream_is_named_and_fails_the_check(cli, folder):
    record(VideoRecorder("black.mkv"), (result(k, np.zeros((64, 128, 3), "u1")) for k in range(15)))
    code, lines = cli("eyes black.mkv --side-by-side --csv eyes.csv")
    assert code == 1 and "left eye camera is black" in str(lines) and "right eye camera is black" in str(lines)
    assert [(row["eye"], row["health"]) for row in rows_of("eyes.csv")] == [("left", "black"), ("right", "black")] * 15


@pytest.mark.usefixtures("fake_stages")
def test_run_hands_the_eyes_and_their_mounts_to_the_tracker(cli, folder, monkeypatch):
    frames, pair = [], EyePair()

    class Tracker:
        def track(self, frame):
            frames.append(frame)
            return FaceState(frame.time_s, eye_readings=pair.track(frame.eyes))

    monkeypatch.setattr(Stages, "tracker", Tracker())
    Path("s.toml").write_text("[eyes]\nside_by_side = 'clip.mkv'\n")
    code, lines = cli("run clip.mkv --settings s.toml --right-mount 90,mirrored --stats a.json")
    left, right = frames[-1].eyes
    assert code == 0 and "left eye camera is garbled" in str(lines)
    assert (left.mount, right.mount.rotation_deg, right.mount.mirrored) == (None, 90, True)
    assert cli("run clip.mkv --settings s.toml --eye-left clip.mkv --stats a.json")[0] == 0
    assert frames[-1].eyes[1] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eyes gone.mp4", "does not exist"),
        ("eyes clip.mkv --left-mount sideways", "is not a mount"),
        ("eyes clip.mkv --out clip.mkv", "clip.mkv"),
        ("run clip.mkv --csv a.csv --eyes clip.mkv --eye-left clip.mkv", "or else one side-by-side"),
        ("run clip.mkv --csv a.csv --eye-offset 20", "no eye camera"),
        ("run clip.mkv --csv a.csv --eyes clip.mkv --eye-offset nan", "not a clock offset"),
    ],
)
def test_bad_input_gets_one_line(cli, folder, line, cause):
    code, lines = cli(line)
    assert code == 1 and len(lines) == 1 and cause in lines[0]
