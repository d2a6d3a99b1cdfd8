"""The doctor, on a machine whose devices the test supplies."""

import socket
from types import SimpleNamespace

import pytest

import barefaced
from barefaced_bridge import Settings
from barefaced_bridge.doctor import engine
from barefaced_bridge.doctor.devices import check_ports


@pytest.fixture
def machine(monkeypatch, folder):
    """With no camera. It has the virtual camera's driver while `driver` is True."""

    def camera(*_, **__):
        if not machine.driver:
            raise RuntimeError("no driver")
        return SimpleNamespace(device="Test Camera", send=lambda image: None, close=lambda: None)

    machine = SimpleNamespace(driver=True)
    monkeypatch.setattr("pyvirtualcam.Camera", camera)
    monkeypatch.setattr("barefaced.capture.devices.enumerate_cameras", lambda _: [])
    monkeypatch.setattr(engine, "_FRAMES", 18)
    (folder / "settings.toml").write_text("[webrtc]\nport = 0\n")
    return machine


@pytest.fixture
def doctor(cli, machine):
    """Gives the exit status, and each subject's verdict and text."""

    def run(source=""):
        status, lines = cli(f"doctor {source} --settings settings.toml")
        found = [(line[7:].split(":")[0], line[:5].strip(), line) for line in lines[:-1]]
        return status, {subject: (verdict, line) for subject, verdict, line in found}

    return run


def test_a_sound_machine_has_no_faults(doctor):
    status, found = doctor("clip.mkv")
    assert status == 0 and list(found) == ["Settings", "Camera", "Virtual camera", "Port", "Profile", "Models", "Speed"]
    assert "64x48 at 30 fps" in found["Camera"][1] and "Test Camera" in found["Virtual camera"][1]
    assert "ms a frame" in found["Speed"][1]


def test_each_fault_comes_with_its_fix(doctor, machine, folder, monkeypatch):
    monkeypatch.setenv("BAREFACED_MODELS", str(folder))
    machine.driver = False
    with socket.create_server(("127.0.0.1", 0)) as taken:
        text = f"profile = 'clip.mkv'\noutputs.virtual_camera = true\nwebrtc.port = {taken.getsockname()[1]}\n"
        (folder / "settings.toml").write_text(text + "eyes.left = 'gone.mp4'\n")
        status, found = doctor()
    fixes = {"Camera": "Plug one in", "Virtual camera": "Install", "Port": "Close the", "Profile": "restore a copy"}
    for subject, fix in {**fixes, "Eye camera": "Check the path", "Models": "unset the variable"}.items():
        assert found[subject][0] == "fault" and fix in found[subject][1]
    assert status == 1


def test_a_busy_camera_and_a_loop_are_named(doctor, folder, monkeypatch, free_port):
    def busy(self, monitor):
        monitor.trouble("The camera is busy. Waiting for it; close what is using it.")
        yield from ()

    monkeypatch.setattr(engine, "_work_ms", lambda models: 50)
    monkeypatch.setattr(barefaced.VideoFile, "frames", busy)
    (folder / "settings.toml").write_text(f"osc.commands = {free_port}\noutputs.osc = [{free_port}]\n")
    _, found = doctor("clip.mkv")
    assert found["Camera"][1].endswith("The camera is busy. Close what is using it.")
    assert "would loop" in found["Ports"][1]
    assert found["Speed"][0] == "note" and "dropped at 30 fps" in found["Speed"][1]


def test_outputs_clash_just_where_a_run_would_refuse_them(free_port):
    def verdicts(**outputs):
        return [finding.verdict for finding in check_ports(Settings().updated(webrtc={"port": 0}, outputs=outputs))]

    assert verdicts(osc=[free_port], vmc=[free_port]) == ["fault"]
    assert verdicts(livelink=[f"Ada@{free_port}", f"Bob@{free_port}"]) == ["ok"]
