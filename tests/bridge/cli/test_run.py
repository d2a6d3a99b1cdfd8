import json
import math
import re
import socket
import wave
from http.server import BaseHTTPRequestHandler
from itertools import repeat, takewhile
from pathlib import Path
from urllib.parse import urlsplit

import av
import pytest
import pyvirtualcam
from pythonosc.osc_message_builder import build_msg

from barefaced import CURVES, Arrays, VideoFile
from barefaced_bridge import LiveLinkPacket, read_take
from barefaced_bridge.assembly import inputs, senders
from fakes import FakeStages, expression, pictures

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

    monkeypatch.setattr(senders, "check_targets", stop_before_sending)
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
        ("clip.mkv --csv old.csv --livelink :9 --livelink :9", "clashes"),
        ("clip.mkv --csv old.csv --livelink :9 --tracker iphone=9", "loop back"),
        ("clip.mkv --csv old.csv --commands :9 --tracker babble=9", "clashes"),
        ("clip.mkv --csv old.csv --tracker quest", "no tracker 'quest'"),
        ("clip.mkv --csv old.csv --tracker alvr=8 --tracker alvr=9", "named twice"),
        ("clip.mkv --csv old.csv --eyes-from alvr", "not a tracker of this run"),
        ("clip.mkv --csv old.csv --visor 2", "visor"),
        ("clip.mkv --csv old.csv --bitrate 1", "bitrate"),
        ("clip.mkv --csv old.csv --rig empty.mp4", "not a rig"),
        ("clip.mkv --csv old.csv --model empty.mp4", "not an action-unit model"),
        ("clip.mkv --csv old.csv --model old.csv", "is an input"),
        ("clip.mkv --csv old.csv --neutral absent.png", "absent.png"),
        ("clip.mkv --out a.mp4 --audio clip.mkv", "no sound"),
        ("clip.mkv --take a.csv --csv a.csv", "file of the take"),
        ("clip.mkv --take a.csv --take-video camera --out a.mp4", "file of the take"),
        ("clip.mkv --whip nonsense", "WHIP"),
        ("clip.mkv --take takes --take-wait", "--commands"),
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


def test_any_name_can_be_read_and_written(cli):
    name = "Zoë 100%d #日本"
    Path("clip.mkv").rename(f"{name}.mkv")
    line = "run @.mkv --out @.mp4 --csv @.csv --stats @.json --take @ --take-video camera"
    assert cli([word.replace("@", name) for word in line.split()])[0] == 0
    assert len(list(VideoFile(f"{name}.mp4"))) == len(list(VideoFile(next(Path(name).glob("*.mp4"))))) == 12


def test_a_missing_driver_is_said_once_and_stops_no_other_output(cli, monkeypatch):
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {})
    status, lines = cli("run clip.mkv --virtual-camera --csv a.csv")
    assert (status, sum("virtual camera is not available" in line for line in lines)) == (1, 1)
    assert Path("a.csv").read_text().splitlines()[-1].startswith("11,")


def test_a_file_cut_short_keeps_the_frames_that_it_had(cli):
    Path("clip.mkv").write_bytes(Path("clip.mkv").read_bytes()[:30000])
    status, (*_, message) = cli("run clip.mkv --out a.mkv")
    assert status == 1 and "cut short" in message and f" {len(list(VideoFile('a.mkv')))} frames" in message


def test_subjects_share_a_port_and_the_head_can_be_switched_off(cli, receiver, monkeypatch):
    monkeypatch.setattr(FakeStages, "estimate", lambda _, frame, state: expression(frame.time_s, HeadYaw=0.5))
    port = receiver.getsockname()[1]
    assert cli(f"run clip.mkv --livelink Ada@:{port} --livelink Grace@:{port} --head-scale 0")[0] == 0
    turns = {}
    while len(turns) < 2:
        packet = LiveLinkPacket.decode(receiver.recv(2000))
        turns[packet.subject] = packet.values[CURVES.index("HeadYaw")]
    assert turns == {"Ada": 0, "Grace": 0}


def test_vmc_and_takes_are_outputs(cli, receiver):
    assert cli(f"run clip.mkv --vmc :{receiver.getsockname()[1]}")[0] == 0
    assert b"/VMC/Ext/OK" in receiver.recv(2000)
    assert cli("run clip.mkv --take takes --slate Hello --take-video restored")[0] == 0
    (take,) = Path("takes").glob("Hello*.csv")
    assert len(read_take(take)) == len(list(VideoFile(take.with_suffix(".mp4")))) == 12


def test_a_recording_keeps_the_sound_unless_it_is_muted(cli):
    with wave.open("a.wav", "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(b"\0\1" * 48000)
    lines = {"a": "clip.mkv --audio a.wav", "b": "a.mkv", "c": "a.mkv --mute"}
    for name, line in lines.items():
        assert cli(f"run {line} --out {name}.mkv")[0] == 0
        with av.open(f"{name}.mkv") as video:
            assert bool(video.streams.audio) == (name != "c")


def test_links_are_printed_for_their_roles(cli):
    status, lines = cli("run clip.mkv --watch --call --port 0")
    links = [urlsplit(line.rpartition(" ")[2]) for line in lines if "token=" in line]
    assert (status, [link.path for link in links]) == (0, ["/watch", "/call", "/host"])
    assert len({link.query for link in links}) == 3 and {link.hostname for link in links} == {"127.0.0.1"}


def test_a_command_and_a_tracker_reach_the_run(cli, free_port, receiver, monkeypatch):
    commands = receiver.getsockname()
    receiver.close()
    monkeypatch.setattr(FakeStages, "paused", False, raising=False)
    seen = []

    def restore(stages, frame, state):
        with socket.socket(type=socket.SOCK_DGRAM) as wearer:
            wearer.sendto(build_msg("/barefaced/pause", 1).dgram, commands)
            for value in (0.5, math.nan):
                wearer.sendto(build_msg("/jawOpen", value).dgram, ("127.0.0.1", free_port))
        seen.append((stages.paused, frame.outside and frame.outside.weights[CURVES.index("JawOpen")]))
        return frame.image

    def endless(*_, **__):
        return Arrays(takewhile(lambda _: (True, 0.5) not in seen, repeat(pictures(1)[0], 900)))

    monkeypatch.setattr(FakeStages, "restore", restore)
    monkeypatch.setattr(inputs, "source_from", endless)
    status, lines = cli(f"run x --out a.mkv --commands :{commands[1]} --tracker babble={free_port} --mouth-from babble")
    assert status == 0 and (seen[0], seen[-1]) == ((False, None), (True, 0.5))
    assert re.fullmatch(r"Babble on .*: \d+ packets, of which [1-9]\d* were malformed\.", lines[-1])


def test_a_port_that_is_taken_is_named(cli, receiver):
    status, (message,) = cli(f"run clip.mkv --csv a.csv --tracker steamlink={receiver.getsockname()[1]}")
    assert status == 1 and "Cannot listen for Steam Link" in message and not Path("a.csv").exists()


def test_whip_gets_its_token_from_the_environment(cli, serve, monkeypatch):
    tokens = []

    def refuse(request):
        tokens.append(request.headers["Authorization"])
        request.send_error(503)

    frames = takewhile(lambda _: not tokens, repeat(pictures(1)[0], 900))
    monkeypatch.setattr(BaseHTTPRequestHandler, "do_POST", refuse, raising=False)
    monkeypatch.setattr(inputs, "source_from", lambda *_: Arrays(frames))
    monkeypatch.setenv("BAREFACED_WHIP_TOKEN", "secret")
    cli(f"run x --whip {serve(refuse)}/face/whip")
    assert tokens[:1] == ["Bearer secret"]
