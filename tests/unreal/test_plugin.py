"""The plugin's C++, without Unreal."""

import json
import math
import random
import re
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from barefaced import ACTION_UNITS, BLENDSHAPES, CURVES, FaceState, Result
from barefaced_bridge import DEFAULT_PORTS, LiveLink, Osc
from barefaced_bridge.curves.vmc import Vmc
from barefaced_bridge.network.osc_wire import bundles, message
from barefaced_bridge.unreal.project import PLUGIN
from fakes import result

HERE = Path(__file__).parent
MODULE = PLUGIN / "Source/BarefacedLiveLink"
SAMPLE = HERE.parents[1] / "samples/unreal/PrimitiveFace/Source/PrimitiveFace"
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-Werror", "-fno-exceptions", "-fno-rtti"]
UNITS_ONLY, ARKIT, METAHUMAN = (f"o {number} 1 1 1" for number in range(3))


@pytest.fixture(scope="module")
def plugin(program, tmp_path_factory):
    """Runs commands, and gives the status after the last and the frames as (subject, curves, names were sent)."""
    harness = tmp_path_factory.mktemp("plugin") / "harness"
    flags = [
        "-std=c++14",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        "-D_GLIBCXX_ASSERTIONS",
        *STRICT,
    ]
    subprocess.run(
        [program("g++"), *flags, f"-I{MODULE}/Private/Portable", HERE / "harness.cpp", "-o", harness], check=True
    )

    def run(*commands):
        done = subprocess.run([harness], input="\n".join(commands), capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        answers, names, frames = [json.loads(line) for line in done.stdout.splitlines()], {}, []
        assert len(answers) == len(commands)
        for subject, new, *values in (frame for answer in answers for frame in answer[1:]):
            names[subject] = new.split() or names[subject]
            frames.append((subject, dict(zip(names[subject], values, strict=True)), bool(new)))
        return answers[-1][0], frames

    return run


def received(datagrams, time_s=0):
    return [f"r {time_s} x{datagram.hex()}" for datagram in datagrams]


def packets(sink=None, **values):
    frame = result(**values)
    sided = {name: values.get(name, 0) for name in frame.expression.sided_units}
    return (sink or Osc()).datagrams(frame, replace(frame.expression, sided_units=sided))


def controls(curves):
    prefix = "CTRL_expressions_"
    return {name.removeprefix(prefix): value for name, value in curves.items() if name.startswith(prefix) and value}


def test_every_channel_arrives_under_its_name_and_the_names_go_once(plugin):
    values = {name: (index + 1) / 128 for index, name in enumerate((*CURVES, *ACTION_UNITS, "AU12Left"))}
    status, [(subject, curves, named), (_, _, renamed)] = plugin(*received(packets(**values) * 2))
    assert (status, subject, named, renamed) == ("Receiving /barefaced", "barefaced", True, False)
    moving = {name: value for name, value in curves.items() if value}
    assert moving == pytest.approx(values | {"Tracked": 1, "Confidence": 0.9})
    assert "CTRL_expressions_mouthUp" not in curves


def test_the_curve_set_and_the_head_scale_can_change_while_it_runs(plugin):
    frame = received(packets(AU12=0.5, JawOpen=1, HeadYaw=0.25, HeadPitch=0.25, HeadRoll=0.25))
    _, [(_, units, _), (_, arkit, renamed)] = plugin(UNITS_ONLY, *frame, "o 1 0 2 -1", *frame)
    assert (units["AU12"], "JawOpen" in units, renamed) == (0.5, False, True)
    assert [arkit[name] for name in ("HeadYaw", "HeadPitch", "HeadRoll")] == [0, 0.5, -0.25]


def test_metahuman_curves_keep_sides_and_move_one_muscle_at_a_time(plugin):
    pose = {"BrowOuterUpLeft": 1, "MouthSmileRight": 0.5, "EyeLookInLeft": 0.25, "AU23": 0.125, "HeadYaw": math.pi / 6}
    pose |= {"BrowInnerUp": 1, "AU01": 1, "AU01Right": 1, "JawOpen": 0.5, "MouthClose": 0.25}
    _, [(_, curves, _)] = plugin(METAHUMAN, *received(packets(**pose)))
    quarters = ("UL", "UR", "DL", "DR")
    assert controls(curves) == {
        "browRaiseOuterL": 1,
        "browRaiseInR": 1,
        "mouthCornerPullR": 0.5,
        "eyeLookRightL": 0.25,
        "jawOpen": 0.5,
        **{f"mouthLipsTighten{quarter}": 0.125 for quarter in quarters},
        **{f"mouthLipsTogether{quarter}": 0.5 for quarter in quarters},
        "noseWrinkleUpperL": 1,
        "noseWrinkleUpperR": 1,
    }
    assert (curves["HeadYaw"], curves["AU23"], curves["CTRL_expressions_mouthUp"]) == pytest.approx((30, 0.125, 0))
    assert "JawOpen" not in curves


def test_the_table_reads_every_shape_and_only_channels_that_are_sent():
    table = (MODULE / "Private/Portable/BarefacedMetaHumanTable.h").read_text()
    read = {name.replace("*", side) for name in re.findall(r'\{"(.+?)"', table) for side in ("Left", "Right")}
    sent = {*BLENDSHAPES, *ACTION_UNITS, *result().expression.sided_units}
    assert (read - sent, set(BLENDSHAPES) - read) == ({"One", "LipsTogether"}, {"MouthClose"})


def test_performers_share_a_port_and_a_lost_datagram_costs_nothing_more(plugin):
    ada, bo = packets(Osc(prefix="/stage/ada"), JawOpen=1), packets(Osc(prefix="/bo"), JawOpen=0.5)
    status, frames = plugin(*received([*ada[1:], *bo[:-1], *ada, bo[-1]]))
    seen = [(subject, curves.get("JawOpen")) for subject, curves, _ in frames]
    assert seen == [("stage_ada", None), ("stage_ada", 1), ("bo", 0.5)]
    assert status == "Receiving /bo; Receiving /stage/ada"


def test_a_face_whose_sender_stops_eases_to_rest(plugin):
    status, frames = plugin(*received(packets(JawOpen=1)), "t 0.4", "t 0.75", "t 1.5", "t 2")
    assert [(curves["JawOpen"], curves["Tracked"]) for _, curves, _ in frames] == [(1, 1), (0.5, 0), (0, 0)]
    assert "has stopped" in status


def test_the_status_says_why_nothing_moves(plugin):
    seen = result()
    lost = Osc().datagrams(Result(seen.frame, FaceState(0)), replace(seen.expression, tracked=False))
    assert "Nothing has arrived" in plugin("t 0")[0]
    assert "not --livelink (1 malformed)" in plugin(*received(packets(LiveLink())))[0]
    assert "not --vmc" in plugin(*received(packets(Vmc())))[0]
    assert "not OSC" in plugin(*received([b"hello"]))[0]
    assert plugin(*received(lost))[0] == "No face in view for /barefaced"


def test_values_out_of_range_are_bounded_and_floods_of_names_are_capped(plugin):
    odd = [
        message(f"/a/shape/S{index}", "f", 0)[:-4] + struct.pack(">f", value)
        for index, value in enumerate([math.nan, math.inf, -3, 7, *[0] * 300])
    ]
    ends = [message(f"/{name}/frame", "ifiif", 0, 0, 1, 0, 1) for name in ["a", *range(40)]]
    _, frames = plugin(*received(bundles(odd + ends)), *received(ends[-1:], 5))
    assert [frames[0][1][f"S{index}"] for index in range(4)] == [0, 0, 0, 1]
    assert sum(name.startswith("S") for name in frames[0][1]) == 128
    assert (len(frames), frames[-1][0]) == (16 + 1, "39")


@pytest.mark.parametrize("curve_set", [ARKIT, METAHUMAN])
def test_damaged_packets_do_no_harm(plugin, curve_set):
    chance, real = random.Random(curve_set), packets(JawOpen=0.5)
    end = bundles([message("/barefaced/shape/JawOpen", "f", 1), message("/barefaced/frame", "ifiif", 0, 0, 1, 0, 1)])[0]
    nested = end
    for _ in range(500):
        nested = end[:16] + struct.pack(">i", len(nested)) + nested
    damaged = [nested, *(end[:size] for size in range(len(end)))]
    for _ in range(400):
        data = bytearray(chance.choice([*real, end]))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            word = chance.choice([b"\xff\xff\xff\xfc", b"\x7f\xff\xff\xff", bytes(4), chance.randbytes(4)])
            data[at : at + chance.choice([4, 4, 4, 1, 8])] = word
        damaged.append(data)
    status, frames = plugin(curve_set, *received(damaged), *received(real, 10))
    assert re.fullmatch(r"Receiving /barefaced \(\d+ malformed\)", status)
    assert all(abs(value) <= 180.001 for _, curves, _ in frames for value in curves.values())
    assert frames[-1][1]["JawOpen" if curve_set == ARKIT else "CTRL_expressions_jawOpen"] == 0.5


def test_the_engine_layer_and_the_sample_compile_as_one_unit_against_stand_ins(program, tmp_path):
    files = [path for folder in (MODULE, SAMPLE) for path in folder.rglob("*.*") if path.suffix in (".h", ".cpp")]
    for header in {name for path in files for name in re.findall(r'#include "(.+)"', path.read_text())}:
        if Path(header).name not in [path.name for path in files]:
            (tmp_path / header).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / header).write_text('#include "engine.h"\n')
    unity = "".join(f'#include "{path.as_posix()}"\n' for path in files if path.suffix == ".cpp")
    folders = [f"-I{folder}" for folder in (tmp_path, HERE, MODULE / "Public", MODULE / "Private")]
    command = [program("g++"), "-std=c++20", "-fsyntax-only", *STRICT, *folders, "-xc++", "-"]
    assert subprocess.run(command, input=unity, capture_output=True, text=True).stderr == ""


def test_the_plugin_listens_on_loopback_where_the_sender_sends():
    assert f'TEXT("127.0.0.1:{DEFAULT_PORTS["OSC"]}")' in (MODULE / "Public/BarefacedSettings.h").read_text()
