"""The sink and pyvirtualcam, over a stand-in for the driver."""

import logging
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import pyvirtualcam

from barefaced import CameraInfo, Monitor, SinkError
from barefaced_bridge import VirtualCamera
from barefaced_bridge.video import standby, virtual_camera
from barefaced_bridge.video.virtual_camera import explain
from fakes import record, replace_stages, result, wait_until, write_clip


class Driver:
    def __init__(self) -> None:
        self.shown, self.closed, self.failure = [], False, None

    def __call__(self, *, width, height, fps, fourcc, device):
        self.shape = height, width, 3
        self.send(None)
        return self

    def send(self, frame):
        if self.failure:
            raise RuntimeError(self.failure)
        if frame is not None:
            self.shown.append(frame.reshape(self.shape).copy())

    def device(self):
        return "OBS Virtual Camera"

    def close(self):
        self.closed = True


@pytest.fixture
def driver(monkeypatch, tmp_path) -> Driver:
    monkeypatch.setattr(virtual_camera, "_DRIVER", tmp_path / "v4l2loopback")
    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"test": (driver := Driver())})
    return driver


@pytest.fixture
def camera(driver, caplog):
    caplog.set_level(logging.INFO)
    (camera := VirtualCamera(160, 90, 120)).open(Monitor(), 30)
    yield camera
    camera.close()


def test_it_shows_a_card_at_once_and_says_what_to_pick(driver, camera, caplog):
    wait_until(lambda: len(driver.shown) > 2)
    assert driver.shown[0].std() > 0
    assert 'pick the camera "OBS Virtual Camera"' in caplog.get_records("setup")[0].message
    assert CameraInfo(1, "OBS Virtual Camera", "").is_own_output
    camera.close()
    assert driver.closed and not CameraInfo(1, "OBS Virtual Camera", "").is_own_output


def test_any_picture_is_fitted_and_repeated_and_gives_way_when_stale(driver, camera, monkeypatch):
    monkeypatch.setattr(standby, "STALE_S", 1000)
    wait_until(lambda: driver.shown)
    camera.send(result(image=np.full((31, 31, 3), (255, 0, 0), np.uint8)))
    wait_until(lambda: sum(image[45, 80].tolist() == [255, 0, 0] for image in driver.shown) > 3)
    assert not driver.shown[-1][:, :35].any()
    monkeypatch.setattr(standby, "STALE_S", 0.01)
    wait_until(lambda: np.array_equal(driver.shown[-1], driver.shown[0]))


@pytest.mark.parametrize(("source_fps", "step"), [(25, 1), (30, 1), (60, 2), (90, 3)])
def test_a_picture_goes_out_at_once_or_never(driver, monkeypatch, source_fps, step):
    clock = SimpleNamespace(perf_counter=lambda: now_s)
    monkeypatch.setattr(virtual_camera, "time", clock)
    monkeypatch.setattr(VirtualCamera, "_fill_gaps", lambda *_: None)
    (camera := VirtualCamera(16, 16, 30)).open(Monitor(), source_fps)
    for index, jitter_s in enumerate(np.random.default_rng(0).uniform(0, 0.002, 120)):
        now_s = index / source_fps + jitter_s
        camera.send(result(image=np.full((16, 16, 3), index, np.uint8)))
    camera.close()
    assert set(np.diff([int(image[0, 0, 0]) for image in driver.shown[2:]])) == {step}


def test_a_driver_that_fails_later_fails_the_sink(driver, camera):
    driver.failure = "device removed"
    with pytest.raises(SinkError, match="device removed"):
        wait_until(lambda: camera.send(result()))


def test_a_driver_that_is_missing_fails_the_opening(driver):
    driver.failure = "No v4l2 loopback device found at /dev/video[0-99]. Did you run 'modprobe v4l2loopback'?"
    with pytest.raises(
        SinkError, match=r"not available \(No v4l2 loopback device found at /dev/video\[0-99\]\)\. Inst"
    ):
        record(VirtualCamera(), [])


def test_a_driver_that_is_loaded_but_taken_is_not_called_missing(driver, tmp_path):
    driver.failure = "No v4l2 loopback device found at /dev/video[0-99]. Did you run 'modprobe v4l2loopback'?"
    (tmp_path / "v4l2loopback").mkdir()
    with pytest.raises(SinkError, match="Close the program that feeds it"):
        record(VirtualCamera(), [])


@pytest.mark.parametrize(
    ("platform", "failure", "fix"),
    [
        ("linux", "'v4l2loopback' backend: Device /dev/video9 does not exist.", "exclusive_caps=1"),
        ("linux", "'v4l2loopback' backend: Could not access /dev/video0 due to missing permissions.", "usermod"),
        ("linux", "'v4l2loopback' backend: Device /dev/video2 is already in use.", "devices=2"),
        (
            "win32",
            "'obs' backend: OBS Virtual Camera device not found!\n'unitycapture' backend: No camera",
            "OBS Studio",
        ),
        ("win32", "'obs' backend: virtual camera output could not be started\n'unitycapture' backend: No", "Stop the"),
        ("darwin", "'obs' backend: OBS Virtual Camera is not installed in your system.", "system extension"),
    ],
)
def test_each_failure_gets_its_systems_fix_in_one_line(platform, failure, fix):
    assert fix in explain(failure, platform)
    assert "\n" not in explain(failure, platform)


def test_an_odd_size_is_refused():
    with pytest.raises(SinkError, match="even sides"):
        VirtualCamera(641, 480)


def test_the_sample_feeds_the_driver(driver, tmp_path, monkeypatch):
    replace_stages(monkeypatch.setattr)
    monkeypatch.setattr(sys, "argv", ["virtual_webcam.py", str(write_clip(tmp_path / "a.mkv", 30))])
    runpy.run_path(str(Path(__file__).parents[3] / "samples/python/virtual_webcam.py"), run_name="__main__")
    assert driver.closed and any(image.mean() > 60 for image in driver.shown)
