"""Many files in one run."""

import csv
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import pytest

from barefaced import Rig, VideoFile, animate, astronaut
from barefaced.runtime.stages import Stages
from barefaced.synthesis import restorer
from barefaced.tracking import tracker
from barefaced_bridge import VideoRecorder
from fakes import FakeStages, picture, record, result, write_clip


def rows(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


class Counting(FakeStages):
    """Its confidence is the number of frames that it has seen."""

    def track(self, frame):
        self.estimated += 1
        return replace(super().track(frame), confidence=self.estimated)


@pytest.fixture
def shots(folder, monkeypatch):
    monkeypatch.setattr(Stages, "_new_tracker", lambda _: Counting())
    for stage in ("estimator", "synthesiser"):
        monkeypatch.setattr(Stages, stage, FakeStages())
    Path("shots").mkdir()
    for name in ("10", "2"):
        cv2.imwrite(f"shots/{name}.png", picture())
    write_clip(Path("shots/3.mkv"), 2)


def places(path: str) -> list[tuple[str, int, float, float]]:
    return [(r["file"], int(r["frame"]), round(float(r["time_s"]), 2), float(r["confidence"])) for r in rows(path)]


def test_each_file_starts_afresh_and_is_named_in_its_rows(cli, shots):
    assert cli("run shots shots/2.png --csv a.csv --out a.mkv")[0] == 0
    video = [("shots/3.mkv", 0, 0, 1), ("shots/3.mkv", 1, 0.03, 2)]
    assert places("a.csv") == [("shots/2.png", 0, 0, 1), *video, ("shots/10.png", 0, 0, 1), ("shots/2.png", 0, 0, 1)]
    assert [round(frame.time_s * 30) for frame in VideoFile("a.mkv")] == [0, 1, 2, 3, 4]


def test_a_sequence_of_pictures_is_tracked_as_one_video(cli, shots):
    assert cli("run shots --sequence --csv a.csv")[0] == 0
    assert places("a.csv") == [("shots/2.png", 0, 0, 1), ("shots/10.png", 1, 0.03, 2)]


def test_a_name_stays_text_in_a_spreadsheet(cli, shots):
    names = ["=1+1.png", "@a.png", "007", "1.e5", "é,ü.png", "1.png"]
    for name in names:
        Path(name).write_bytes(Path("shots/2.png").read_bytes())
    assert cli(f"run {' '.join(names)} --csv a.csv")[0] == 0
    assert [row["file"] for row in rows("a.csv")] == [*(f"./{name}" for name in names[:4]), *names[4:]]


def test_a_damaged_file_is_named_and_costs_no_other(cli, shots):
    Path("shots/2.png").write_text("not a picture")
    status, lines = cli("run shots --csv a.csv")
    assert status == 1 and "2.png is not a picture" in lines[0] and lines[-1].startswith("1 of 3 files")
    assert [row["file"] for row in rows("a.csv")] == ["shots/3.mkv", "shots/3.mkv", "shots/10.png"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("shots absent.mp4 --csv a.csv", "absent.mp4 does not exist"),
        ("shots clip.mkv --out shots/3.mkv", "is an input"),
        ("shots --eyes clip.mkv --csv a.csv", "one recording"),
    ],
)
def test_a_batch_that_cannot_work_is_refused_at_once(cli, shots, line, cause):
    status, (message,) = cli(f"run {line}")
    assert status == 1 and cause in message and not Path("a.csv").exists()


def test_a_real_face_gives_the_same_rows_alone_and_after_another(cli):
    images = list(islice(animate(astronaut()), 6))
    record(VideoRecorder("face.mkv"), (result(index, image) for index, image in enumerate(images)))
    cv2.imwrite("other.png", images[-1][:, ::-1])
    for line in ("face.mkv --csv alone.csv", "other.png face.mkv --csv both.csv"):
        assert cli(f"run {line} --neutral clip")[0] == 0
    other, *after = rows("both.csv")
    assert after == rows("alone.csv") and {row["tracked"] for row in after} == {"1"}
    assert max(float(row["AU12"]) for row in after) < 0.15, "a smile that never changes is the clip's median"
    assert cli("run other.png --csv plain.csv")[0] == 0
    assert rows("plain.csv") == [other], "a lone picture is not its own neutral"
    assert cli("run other.png --neutral other.png --csv own.csv")[0] == 0
    assert float(rows("own.csv")[0]["AU12"]) < 0.15


def test_the_rule_chooses_between_two_real_faces(cli):
    one = astronaut()
    width = one.shape[1]
    cv2.imwrite("two.png", cv2.hconcat([one[:, width // 4 : -width // 4], one[:, ::-1][:, width // 4 : -width // 4]]))
    rolls = []
    for rule in ("leftmost", "rightmost"):
        assert cli(f"run two.png --face {rule} --csv a.csv")[0] == 0
        rolls.append(float(rows("a.csv")[0]["HeadRoll"]))
    assert rolls[0] * rolls[1] < 0, "she tilts one way, and her mirror image the other"


@pytest.mark.parametrize(("video", "in_place"), [("restored", True), ("camera", False)])
def test_frames_are_painted_over_unless_a_take_records_the_cameras_own(cli, monkeypatch, video, in_place):
    asked = {}
    monkeypatch.setattr(restorer, "Restorer", lambda profile, **options: asked.update(options) or FakeStages())
    assert cli(f"run clip.mkv --out a.mp4 --take takes --take-video {video}")[0] == 0
    assert asked == {"in_place": in_place}


def test_flags_reach_the_tracker(cli, monkeypatch):
    asked = {}
    monkeypatch.setattr(tracker, "FaceTracker", lambda profile, **options: asked.update(options) or FakeStages())
    (rig := Rig()).save("a.rig")
    assert cli("run clip.mkv --head-mounted --any-wearer --rig a.rig --stats a.json")[0] == 0
    assert (asked["head_mounted"], asked["owner_only"], asked["rig"]) == (True, False, rig)
