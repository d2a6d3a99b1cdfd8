import csv
import json
import wave
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced import CURVES, Arrays, Monitor, SinkError, SourceError
from barefaced_bridge.audio.file import AudioFile
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.unreal.take_file import HEADER, read_take, row
from barefaced_bridge.unreal.takes import TakeRecorder
from fakes import expression, record, result, runtime

TAKE = HEADER + row(47.9, expression(MouthLeft=0.25, HeadYaw=-0.5)) + row(48.4, expression(JawLeft=1))
MOVES = [(0, {"MouthLeft": 0.25, "HeadYaw": -0.5}), (0.5, {"JawLeft": 1})]


def moves(path):
    return [(round(each.time_s, 4), {k: v for k, v in each.curves.items() if v}) for each in read_take(path)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("take") / "take.csv"

    def save(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.mark.parametrize("fps", [24, 25, 30, 60])
async def test_a_take_and_its_video_start_together_and_hold_their_duration(tmp_path, fps):
    takes = TakeRecorder(tmp_path / "shot.csv", video="camera")
    async with runtime(Arrays([np.full((16, 16, 3), 40, np.uint8)] * (fps + 1), fps=fps), takes) as run:
        await run.wait()
    header, *rows = csv.reader((tmp_path / "shot.csv").read_text().splitlines())
    assert (header, rows[0][1]) == (["Timecode", "BlendshapeCount", *CURVES], "61")
    clock = np.array([line[0].split(":") for line in rows], float)
    assert clock[:, 3].max() > 30  # Unreal's importer reads the clock as sixtieths only then.
    times = clock @ [3600, 60, 1, 1 / 60]
    assert times - times[0] == pytest.approx(np.arange(fps + 1) / fps, abs=2e-5)
    with av.open(str(tmp_path / "shot.mp4")) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(times - times[0], abs=1e-4)
    assert frames[0].to_ndarray(format="bgr24").mean() == pytest.approx(40, abs=3)
    assert json.loads((tmp_path / "shot.json").read_text())["start_timecode"] == rows[0][0]


def test_a_take_that_starts_late_keeps_the_sound_of_its_own_frames(tmp_path):
    samples = np.zeros(48000, "<i2")
    samples[36000:36480] = 20000 * np.sin(np.arange(480) / 4)
    with wave.open(str(tmp_path / "click.wav"), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    record(
        TakeRecorder(tmp_path / "a.csv", video="camera", audio=AudioFile(tmp_path / "click.wav")),
        map(result, range(15, 30)),
    )
    with av.open(str(tmp_path / "a.mp4")) as video:
        heard = [(frame.time, np.flatnonzero(abs(frame.to_ndarray()[0]) > 0.1)) for frame in video.decode(audio=0)]
    assert next(time_s + loud[0] / 48000 for time_s, loud in heard if len(loud)) == pytest.approx(0.25, abs=0.03)


def test_takes_start_and_stop_and_are_numbered_past_what_is_there(tmp_path):
    (tmp_path / "Scene_take_007_Ada.mp4").write_text("precious")
    takes = TakeRecorder(tmp_path, recording=False, subject="Ada", mirror=True, head=HeadRotation(0))
    takes.open(Monitor(), 30)
    takes.send(result(0))
    assert takes.stop() is None
    first = takes.start()
    takes.send(result(1, EyeBlinkLeft=1, HeadYaw=0.5))
    assert takes.current == first
    takes.start()
    takes.send(result(2))
    takes.start("unused")
    takes.close()
    assert takes.saved == [first, tmp_path / "Scene_take_009_Ada.csv"]
    assert sorted(path.name[-11:] for path in tmp_path.iterdir()) == ["007_Ada.mp4", "008_Ada.csv", "009_Ada.csv"]
    assert moves(first) == [(0, {"EyeBlinkRight": 1})]


def test_two_recorders_in_one_folder_never_share_a_take(tmp_path):
    def ten_takes(takes):
        for _ in range(10):
            takes.start()
            record(takes, [result()])

    with ThreadPoolExecutor(2) as copies:
        list(copies.map(ten_takes, [TakeRecorder(tmp_path), TakeRecorder(tmp_path)]))
    assert [len(read_take(path)) for path in tmp_path.iterdir()] == [1] * 20


def test_a_named_take_replaces_nothing(tmp_path):
    for name in ("a.csv", "b.mp4"):
        (tmp_path / name).write_text("precious")
    for name in ("a.csv", "a.csv", "b.csv"):
        record(takes := TakeRecorder(tmp_path / name, video="restored"), [result()])
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == ["a.csv", "a_002.csv", "a_003.csv", "b_002.csv"]
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.mp4").read_text() == "precious"
    assert takes.saved == [tmp_path / "b_002.csv"]


@given(slate=st.text(max_size=80) | st.sampled_from(["../../up", "C:\\x", "CON", "=1+1", "12", "\U00020000" * 80]))
def test_any_slate_stays_one_part_of_a_name_in_the_folder(tmp_path_factory, slate):
    takes = TakeRecorder(folder := tmp_path_factory.getbasetemp() / "slates", recording=False)
    takes.open(Monitor(), 30)
    path = takes.start(slate)
    takes.close()
    assert (path.parent, path.name.split("_")[1:]) == (folder, ["take", "001", "Barefaced.csv"])


def test_a_place_that_cannot_hold_takes_is_named_before_the_first(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(SinkError, match="Choose another folder"):
        TakeRecorder(tmp_path / "file", recording=False).open(Monitor(), 30)
    with pytest.raises(SinkError, match=r"End it in \.csv"):
        TakeRecorder(tmp_path / "take.mp4")


@pytest.mark.parametrize(
    "data",
    [
        TAKE,
        TAKE.replace("\n", "\r\n").encode("utf-8-sig"),
        TAKE.replace(",", "\t").encode("utf-16"),
        ("sep=;\nZoë, shot 4\n\n" + TAKE.replace(",", ";").replace(".", ",") + ";;;\n").encode("cp1252"),
        "".join('"' + line.replace(",", '", "') + '"\n' for line in TAKE.upper().splitlines()),
        TAKE.replace("JawLeft,JawRight", "JawRight,JawLeft").replace("MouthLeft,MouthRight", "MouthRight,MouthLeft"),
        "".join(",".join(line.split(",")[::-1]) + "\n" for line in TAKE.splitlines()),
        TAKE.replace("00:00:47", "23:59:59").replace("00:00:48", "00:00:00"),
        TAKE.replace(":54.", ":27.").replace(":24.", ":12."),
        TAKE + "00:00:48:26.000,61,0.1",
    ],
    ids=["clean", "bom", "utf16", "excel", "quoted", "app", "reordered", "midnight", "thirtieths", "killed"],
)
def test_a_take_reads_the_same_however_it_was_saved(saved, data, caplog, request):
    assert moves(saved(data)) == MOVES
    assert ("columns moved" in caplog.text) == ("reordered" in request.node.name)


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ("frame,time_s,JawOpen\n0,0,0\n", "not a take"),
        (HEADER, "no frames"),
        (TAKE.replace("0.2500000000", "2.500.000.000"), "line 2: MouthLeft is '2.500.000.000'"),
        (TAKE.replace("00:00:48:24.000", "48.4"), "line 3: '48.4' is not a timecode"),
        (TAKE.replace("JawOpen", "JawLeft"), "two columns named JawLeft"),
    ],
    ids=["table", "empty", "number", "timecode", "twice"],
)
def test_a_bad_take_is_explained(saved, data, fault):
    with pytest.raises(SourceError, match=fault):
        read_take(saved(data))


@given(st.integers(0, len(TAKE)), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_take_is_refused_or_sound(saved, start, length, noise):
    with suppress(SourceError):
        for each in read_take(saved(TAKE.encode()[:start] + noise + TAKE.encode()[start + length :])):
            assert each.time_s >= 0
            assert all(0 <= value <= 1 for value in each.blendshapes.values())


@given(st.floats(0, 90000), st.lists(st.floats(0, 1), min_size=61, max_size=61))
def test_any_row_reads_back(saved, time_s, values):
    written = expression(**dict(zip(CURVES, values, strict=True)))
    [read] = read_take(saved(HEADER + row(time_s, replace(written, time_s=time_s))))
    assert read.curves == pytest.approx(written.curves, abs=1e-9)


def test_the_apps_own_take_has_its_mouth_on_the_side_of_its_smile(shared):
    takes = [read_take(path) for path in sorted((shared / "data/livelink").glob("alex_rom_*.csv"))]
    leans = [
        [
            [each.blendshapes[f"{stem}Left"] - each.blendshapes[f"{stem}Right"] for each in take]
            for stem in ("Mouth", "MouthSmile")
        ]
        for take in takes
    ]
    assert np.corrcoef(np.hstack(leans))[0, 1] > 0
    assert np.median(np.diff([each.time_s for each in takes[0]])) == pytest.approx(1 / 30, rel=0.01)
