"""The command as a process, with quick stand-ins for the stages."""

import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

import fakes
from barefaced import VideoFile
from fakes import PATIENCE_S, wait_until


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these to one process")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_it_finishes_the_recording(folder, stop):
    line = "studio clip.mkv --port 0 --token open-sesame --no-browser --recordings out --settings new.toml"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, fakes.__file__, *line.split()], **pipes) as process:
        try:
            origin, token = process.stdout.readline().split()[-1].split("/?token=")
            action = json.dumps({"do": "switch", "output": "recording", "on": True}).encode()
            request = urllib.request.Request(f"{origin}/api/do", action, {"Authorization": f"Bearer {token}"})
            urllib.request.urlopen(request, timeout=PATIENCE_S).close()
            wait_until(lambda: list(folder.glob("out/*.mp4")))
            process.send_signal(stop)
            _, errors = process.communicate(timeout=PATIENCE_S)
        finally:
            process.kill()
    assert (token, process.returncode) == ("open-sesame", 0) and "Traceback" not in errors
    assert list(VideoFile(next(folder.glob("out/*.mp4"))))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("gone.mp4", "does not exist"),
        ("--profile gone.face", "Cannot open"),
        ("--token a/b", "token cannot be used"),
        ("--port 70000", "no port"),
        ("--port {taken}", "Cannot listen"),
    ],
)
def test_a_bad_flag_gets_one_line(cli, flags, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, (line,) = cli("studio --no-browser " + flags.format(taken=taken.getsockname()[1]))
    assert status == 1 and cause in line
