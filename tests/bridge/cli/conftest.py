import signal

import pytest

from barefaced_bridge.cli import main
from fakes import replace_stages, write_clip


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, holding clip.mkv."""
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "clip.mkv")
    return tmp_path


@pytest.fixture
def cli(folder, capsys):
    """Runs a command line in this process, and gives its exit status and its lines on both streams."""
    terminate = signal.getsignal(signal.SIGTERM)

    def run(line: str | list[str]) -> tuple[int, list[str]]:
        with pytest.raises(SystemExit) as raised:
            main(line.split() if isinstance(line, str) else line)
        return raised.value.code, "".join(reversed(capsys.readouterr())).splitlines()

    yield run
    signal.signal(signal.SIGTERM, terminate)


@pytest.fixture
def fake_stages(monkeypatch):
    replace_stages(monkeypatch.setattr)
