import json
from pathlib import Path

import pytest
import pyvirtualcam

from barefaced import VideoFile
from barefaced_bridge import LiveLinkPacket
from barefaced_bridge.cli import outputs
from fakes import pictures

pytestmark = pytest.mark.usefixtures("fake_stages")


def test_a_file_run_fills_every_output_and_repeats_exactly(cli, folder):
    for run in "ab":
        assert cli(f"run clip.mkv --out {run}.mkv --out {run}.mp4 --csv {run}.csv --stats {run}.json")[0] == 0
    assert all(Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes() for kind in ("mkv", "mp4", "csv"))
    assert all(
        (frame.image == 255 - given).all() for frame, given in zip(VideoFile("a.mkv"), pictures(12), strict=True)
    )
    assert len(Path("a.csv").read_text().splitlines()) == 13
    stats = json.loads(Path("a.json").read_text())
    assert (stats["frames"], stats["dropped"]) == (12, 0)
    for name in ("compute_ms", "latency_ms", "tracking_ms", "expression_ms", "synthesis_ms"):
        assert 0 < stats[name]["p50"] <= stats[name]["p99"] and stats[name]["mean"] > 0


@pytest.mark.parametrize(
    ("line", "targets"),
    [
        ("clip.mkv --livelink --osc", ["Live Link to 127.0.0.1:11111", "OSC to 127.0.0.1:8000"]),
        ("--livelink clip.mkv", ["Live Link to 127.0.0.1:11111"]),
        ("--osc localhost:9 clip.mkv --osc=7", ["OSC to 127.0.0.1:9", "OSC to 127.0.0.1:7"]),
        ("clip.mkv --livelink 127.0.0.2 --livelink", ["Live Link to 127.0.0.2:11111", "Live Link to 127.0.0.1:11111"]),
    ],
)
def test_an_address_may_be_left_out(cli, monkeypatch, line, targets):
    def stop_before_sending(found):
        assert list(map(str, found)) == targets
        raise SystemExit(7)

    monkeypatch.setattr(outputs, "check_targets", stop_before_sending)
    assert cli(f"run {line}")[0] == 7


def test_settings_supply_what_flags_leave_out(cli, folder, receiver):
    Path("s.toml").write_text(
        f"[input]\nsource = 'clip.mkv'\nrotate = 90\n[mirror]\ninput = true\n"
        f"[outputs]\nlivelink = [{receiver.getsockname()[1]}]\n[livelink]\nsubject = 'Ada'\n"
    )
    assert cli("run --settings s.toml --rotate 0 --out a.mkv")[0] == 0
    assert (next(iter(VideoFile("a.mkv"))).image == 255 - pictures(1)[0][:, ::-1]).all()
    assert cli("run --settings s.toml --subject Grace")[0] == 0
    assert LiveLinkPacket.decode(receiver.recv(2000)).subject == "Grace", "the first run named an output of its own"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.mp4 --csv old.csv", "absent.mp4 does not exist"),
        ("empty.mp4 --csv old.csv", "is empty"),
        ("old.csv --out a.mp4", "not a video"),
        ("--csv old.csv", "No SOURCE"),
        ("clip.mkv", "No output"),
        ("clip.mkv --csv old.csv --out ./clip.mkv", "is an input"),
        ("clip.mkv --stats clip.mkv", "is an input"),
        ("clip.mkv --csv old.csv --stats old.csv", "two outputs"),
        ("clip.mkv --csv old.csv --out nowhere/a.mp4", "folder does not exist"),
        ("clip.mkv --csv .", "is a folder"),
        ("clip.mkv --csv old.csv --out a.avi", "kind of video"),
        ("clip.mkv --csv old.csv --livelink :99999", "not an address"),
        ("clip.mkv --csv old.csv --livelink :9 --osc :9", "clashes"),
        ("clip.mkv --csv old.csv --rotate 45", "45 degrees"),
        ("clip.mkv --csv old.csv --settings old.csv", "not valid TOML"),
        ("clip.mkv --csv old.csv --profile empty.mp4", "empty.mp4"),
        ("clip.mkv --csv old.csv --profile absent.face", "absent.face"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, folder, line, cause):
    Path("empty.mp4").touch()
    Path("old.csv").write_text("yesterday's take")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, (message,) = cli(f"run {line}")
    assert status == 1 and cause in message
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_missing_driver_is_said_once_and_stops_no_other_output(cli, monkeypatch):
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    status, lines = cli("run clip.mkv --virtual-camera --csv a.csv")
    assert (status, sum("virtual camera is not available" in line for line in lines)) == (1, 1)
    assert Path("a.csv").read_text().splitlines()[-1].startswith("11,")


def test_a_file_cut_short_keeps_the_frames_that_it_had(cli):
    Path("clip.mkv").write_bytes(Path("clip.mkv").read_bytes()[:30000])
    status, (*_, message) = cli("run clip.mkv --out a.mkv")
    assert status == 1 and f"cut short after {len(list(VideoFile('a.mkv')))} frames" in message
