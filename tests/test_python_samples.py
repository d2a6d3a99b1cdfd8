"""The samples, as their README runs them. The webcam and the call are run beside the tests of those outputs."""

import runpy
import sys
from itertools import islice
from pathlib import Path

import cv2
import pytest

from barefaced import CURVES, animate, astronaut
from barefaced_bridge import LiveLinkPacket, VideoRecorder
from fakes import FakeStages, expression, record, replace_stages, result, write_clip


@pytest.fixture
def sample(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line: str) -> list[str]:
        monkeypatch.setattr(sys, "argv", line.split())
        runpy.run_path(str(Path(__file__).parents[1] / "samples/python" / sys.argv[0]), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


@pytest.fixture
def fake_clip(sample, monkeypatch):
    replace_stages(monkeypatch.setattr)
    write_clip(Path("clip.mkv"))


@pytest.fixture
def face(sample):
    images = list(islice(animate(astronaut()), 3))
    record(VideoRecorder("face.mkv"), (result(index, image) for index, image in enumerate(images)))
    return images


def test_a_metahuman_gets_curves(sample, fake_clip, receiver):
    assert "Face found." in sample(f"metahuman.py clip.mkv --unreal :{receiver.getsockname()[1]}")
    packet = LiveLinkPacket.decode(receiver.recv(2000))
    assert (packet.subject, packet.values[CURVES.index("JawOpen")]) == ("Barefaced", 0.25)


def test_a_custom_sink_counts_a_wavering_smile_once(sample, fake_clip, monkeypatch):
    smiles = [0, 0, 0, 0.5, 0.3, 0.5, 0, 0, 0, 0, 0, 0]
    monkeypatch.setattr(FakeStages, "estimate", lambda _, frame, state: expression(AU12=smiles[frame.index]))
    assert sample("custom_sink.py clip.mkv") == ["0.10 s: a smile begins", "0.20 s: a smile ends", "Smiles: 1"]


def test_a_video_becomes_a_table_and_a_plot(sample, face):
    sample("video_to_csv.py face.mkv units.csv units.png")
    assert [line.split(",")[2] for line in Path("units.csv").read_text().splitlines()] == ["tracked", "1", "1", "1"]
    assert cv2.imread("units.png").std() > 0


def test_frame_by_frame_leaves_a_bare_face_untouched(sample, face):
    assert [line[:4] for line in sample("frame_by_frame.py face.mkv restored")] == ["0 AU", "1 AU", "2 AU"]
    assert (cv2.imread("restored/000002.png") == face[2]).all()
