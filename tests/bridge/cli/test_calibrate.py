from itertools import count, cycle
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import barefaced
from barefaced.face.eye import Side
from barefaced.face.rig import Rig
from barefaced.simulation.workbench import Workbench
from barefaced_bridge.cli.calibrate import calibrate


@pytest.fixture
def step(tmp_path, monkeypatch):
    """Runs a step in an empty folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.add_typer(calibrate, name="calibrate")
    return lambda line: CliRunner().invoke(app, ["calibrate", *line.split()], catch_exceptions=False).output


@pytest.fixture
def bench():
    return Workbench(2, (800, 600), shell=False)


def record(name, images):
    Path(name).mkdir()
    for index, image in enumerate(images):
        cv2.imwrite(f"{name}/{index}.bmp", image)


def test_every_step_in_turn_measures_the_rig(step, bench):
    record("board", bench.boards(10))
    record("turning", map(bench.headset, bench.turning(14)))
    record("card", map(np.hstack, zip(*(bench.boards(8, side) for side in Side), strict=True)))
    record("outside", (bench.headset(place, card=True) for place in bench.turning(10, 420, 0.45)))
    for side in Side:
        record(side, [bench.eye(side)])

    assert "Markers: not measured" in step("camera board")
    assert "Markers: 0, 1, 2, 3, 4, 5" in step("markers turning")
    assert "mirrored; not placed" in step("eye-lens --eyes card")
    step("eyes outside --eye-left left --eye-right right")
    assert "not " not in step("show")

    rig, truth = Rig.load("headset.rig"), bench.rig
    assert np.allclose(rig.face_lens.matrix, truth.face_lens.matrix, atol=2)
    # Headset space is only nominally the head's, so distances are compared, from each eye camera to each corner.
    for side in Side:
        found, real = (
            np.linalg.norm(np.subtract([m.corners_mm for m in each.markers], each.eyes[side].position_mm), axis=2)
            for each in (rig, truth)
        )
        assert abs(found - real).max() < 2
        found, real = (each.eye_view(side, (400, 400)).direction for each in (rig, truth))
        assert np.degrees(np.arccos(found @ real)) < 4


def test_a_video_is_thinned_out(step, bench):
    Rig(bench.lens).save("headset.rig")
    video = cv2.VideoWriter("turning.avi", cv2.CAP_OPENCV_MJPEG, cv2.VideoWriter.fourcc(*"MJPG"), 8, bench.lens.size)
    for place in bench.turning(24):
        video.write(cv2.cvtColor(bench.headset(place), cv2.COLOR_GRAY2BGR))
    video.release()
    assert "12 pictures agree" in step("markers turning.avi")


def test_a_live_camera_is_watched_for_the_time_given(step, bench, monkeypatch):
    class Endless(barefaced.Capture):
        live = True

        def _shots(self, monitor):
            yield from zip(cycle(bench.boards(8)), count(step=0.25))

    monkeypatch.setattr(barefaced, "open_source", lambda *_, **__: Endless())
    assert "9 pictures agree" in step("camera 0 --seconds 2")


def test_a_step_that_fails_or_is_cancelled_leaves_the_file(step, bench, monkeypatch):
    bench.rig.save("headset.rig")
    before = Path("headset.rig").read_bytes()
    record("blank", [np.zeros((600, 800), np.uint8)] * 2)
    for line in ("camera blank", "markers blank", "eye-lens --eye-left blank", "eyes blank --eye-left blank"):
        with pytest.raises(barefaced.RigError):
            step(line)

    def interrupted():
        yield next(bench.boards(1))
        raise KeyboardInterrupt

    monkeypatch.setattr(barefaced, "open_source", lambda *_, **__: barefaced.Arrays(interrupted()))
    assert "Wrote" not in step("camera 0")
    assert Path("headset.rig").read_bytes() == before


def test_a_file_that_is_not_a_rig_is_never_replaced(step):
    Path("me.face").write_bytes(b"PK precious")
    for line, cause in [
        ("camera 0 --rig me.face", "not a rig"),
        ("sheets -o me.face", r"ends in \.pdf"),
        ("sheets --paper a3", "a4 or letter"),
        ("camera 0 --rig nowhere/a.rig", "folder does not exist"),
        ("eye-lens", "No eye camera"),
        ("show", "Cannot open"),
    ]:
        with pytest.raises(barefaced.BarefacedError, match=cause):
            step(line)
    assert Path("me.face").read_bytes() == b"PK precious"


def test_sheets_are_written(step):
    assert "100%" in step("sheets")
    assert Path("barefaced-sheets.pdf").read_bytes().startswith(b"%PDF")
