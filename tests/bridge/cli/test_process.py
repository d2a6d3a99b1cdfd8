"""The command line as a process of its own."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import fakes
from barefaced import VideoFile
from barefaced_bridge import read_take

COMMAND = [sys.executable, fakes.__file__]


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "barefaced_bridge", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "enrol" in done.stdout
    assert not {"numpy", "cv2", "av", "rich", "asyncio"} & set(done.stderr.split())


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_an_interrupted_recording_still_plays(folder, receiver, name):
    fakes.write_clip(folder / "long.mkv", 600, fps=10)
    line = f"run long.mkv --livelink {receiver.getsockname()[1]} --out a.mp4 --out a.mkv --csv a.csv --stats a.json"
    line += " --take take.csv"
    with subprocess.Popen(
        [*COMMAND, *line.split()],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # Under nohup it is ignored.
    ) as child:
        fakes.wait_until(lambda: Path("a.mp4").exists() and Path("a.mp4").read_bytes().count(b"moof") > 2)
        child.send_signal(getattr(signal, name))
        assert b"Traceback" not in child.communicate()[1]
    counts = [len(list(VideoFile(path))) for path in ("a.mp4", "a.mkv")]
    assert min(counts) > 0 and read_take("take.csv")
    if name != "SIGKILL":
        stats = json.loads(Path("a.json").read_text())
        assert child.returncode == 130
        assert len(Path("a.csv").read_text().splitlines()) - 1 == stats["frames"]
        assert counts == [stats["frames"] - stats["dropped_at"].get("synthesis", 0)] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs strace")
def test_a_file_run_opens_no_network_socket(folder, program):
    trace = [program("strace"), "-f", "-e", "trace=socket,socketpair", "-o", "calls.txt"]
    subprocess.run([*trace, *COMMAND, "run", "clip.mkv", "--out", "a.mp4", "--csv", "a.csv"], check=True)
    assert set(re.findall(r"AF_\w+", Path("calls.txt").read_text())) == {"AF_UNIX"}, "asyncio's own pair"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_log_on_a_full_disk_does_not_end_the_run(folder):
    with Path("/dev/full").open("w") as full:
        subprocess.run([*COMMAND, "run", "clip.mkv", "--csv", "a.csv"], stderr=full, check=False)
    assert len(Path("a.csv").read_text().splitlines()) == 1 + len(list(VideoFile("clip.mkv")))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(("room", "failed"), [(100_000, ["a.mkv"]), (20_000, ["a.mkv", "take.csv"])])
def test_a_disk_that_fills_in_mid_run_costs_only_what_does_not_fit(folder, room, failed):
    import resource

    fakes.write_clip(folder / "long.mkv", 60)
    done = subprocess.run(
        [*COMMAND, "run", "long.mkv", "--out", "a.mkv", "--take", "take.csv"],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert sorted(re.findall(r"Cannot write (\S+)", done.stderr)) == failed
    assert len(read_take("take.csv")) in (range(20, 60) if "take.csv" in failed else [60])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX pipe and terminal")
@pytest.mark.parametrize("kind", ["pipe", "terminal"])
def test_a_terminal_that_stops_reading_holds_up_neither_the_run_nor_its_exit(folder, kind):
    import termios

    reader, writer = os.pipe() if kind == "pipe" else os.openpty()
    if kind == "terminal":
        termios.tcflow(writer, termios.TCOOFF)  # As Ctrl-S does.
    os.set_blocking(writer, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writer, b"." * 4096)
    os.set_blocking(writer, True)
    try:
        command = [*COMMAND, "run", "clip.mkv", "--csv", "a.csv"]
        subprocess.run(command, stdout=writer, stderr=writer, check=True, timeout=fakes.PATIENCE_S)
    finally:
        os.close(reader)
        os.close(writer)
    assert len(Path("a.csv").read_text().splitlines()) == 1 + len(list(VideoFile("clip.mkv")))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/zero and a limit on memory")
@pytest.mark.parametrize(
    ("line", "words"), [("unreal replay /dev/zero", "not a take"), ("run clip.mkv --settings /dev/zero", "too large")]
)
def test_an_endless_file_is_refused_within_a_cap_on_memory(folder, line, words):
    import resource

    done = subprocess.run(
        [*COMMAND, *line.split()],
        capture_output=True,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr
