import logging
from itertools import islice

import pytest
from typer.testing import CliRunner

from barefaced import CURVES, SourceError
from barefaced_bridge import LiveLinkPacket
from barefaced_bridge.cli.unreal import unreal
from barefaced_bridge.unreal.playback import channels_named, looped, sweep
from barefaced_bridge.unreal.take_file import HEADER, row
from fakes import expression


def run(*words):
    return CliRunner().invoke(unreal, list(map(str, words)), catch_exceptions=False)


def test_install_lists_what_it_writes(tmp_path):
    (tmp_path / "A.uproject").write_text("{}")
    assert "Would write" in run("install", tmp_path, "--dry-run").output
    assert f"Wrote {tmp_path / 'A.uproject'}" in run("install", tmp_path, "--plugin").output
    assert run("install", tmp_path, "--plugin").output == "The project is already set up.\n"


def test_the_sweep_moves_each_curve_alone_through_its_range_and_ends_at_rest():
    frames = list(sweep(CURVES, 4 / 60))
    for place, name in enumerate(CURVES):
        own = [{k: v for k, v in each.curves.items() if v} for each in frames[4 * place : 4 * place + 4]]
        assert [each.get(name, 0) for each in own] == ([0.5, 0, -0.5, 0] if place > 51 else [0.5, 1, 0.5, 0])
        assert set().union(*own) == ({name, "JawOpen"} if name == "MouthClose" else {name})
    assert channels_named(["jawopen", "BrowD", "au12"]) == ["JawOpen", "BrowDownLeft", "BrowDownRight", "AU12"]


def test_the_sweep_reaches_the_wire_under_its_subject(receiver, caplog):
    caplog.set_level(logging.INFO)
    done = run("test", "JawOpen", "--seconds", 0.1, "--livelink", receiver.getsockname()[1], "--subject", "Ada")
    assert (done.exit_code, LiveLinkPacket.decode(receiver.recv(2000)).subject) == (0, "Ada")
    assert caplog.messages == ["JawOpen"]
    with pytest.raises(SourceError, match="such as JawOpen"):
        run("test", "Grin", "--livelink", receiver.getsockname()[1])


def test_the_sweep_spells_vmc_as_a_run_would(receiver, tmp_path):
    (settings := tmp_path / "s.toml").write_text("vmc.names = 'vrm'\n")
    run("test", "JawOpen", "--seconds", 0.05, "--vmc", receiver.getsockname()[1], "--settings", settings)
    assert b"Blink_L" in receiver.recv(2000)


def test_a_take_is_replayed_to_its_last_frame(receiver, tmp_path):
    (take := tmp_path / "take.csv").write_text(HEADER + row(9.9, expression()) + row(9.95, expression(MouthLeft=0.5)))
    assert "2 frames over 0.05 s" in run("replay", take, "--livelink", receiver.getsockname()[1]).output
    while not any(values := LiveLinkPacket.decode(receiver.recv(2000)).values):
        pass
    assert values[21] == 0.5


def test_a_loops_clock_runs_on():
    times = [each.time_s for each in islice(looped([expression(0), expression(1)]), 4)]
    assert times == pytest.approx([0, 1, 1 + 1 / 60, 2 + 1 / 60])
