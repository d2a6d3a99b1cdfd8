"""Cameras, against a scripted stand-in for OpenCV's driver."""

from itertools import chain, count, islice, repeat
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from barefaced import Camera, Monitor, SourceError, feeding_camera, open_source
from barefaced.capture import camera, devices
from fakes import picture


class Desk:
    """Each opening of a device takes the next of `sessions`, and plays its pictures."""

    def __init__(self) -> None:
        self.plugged = {0: "Integrated Camera", 2: "HD Pro Webcam C920"}
        self.sessions, self.opened, self.settings, self.released, self.lines = [], [], [], 0, []
        self.monitor = Monitor(lambda message, troubled: self.lines.append(message))

    def enumerate(self, backend):
        return [SimpleNamespace(index=i, name=name, path=f"usb-{i}") for i, name in self.plugged.items()]

    def open(self, index, backend):
        self.opened.append(index)
        self._pictures = iter(self.sessions.pop(0))
        return self

    def set(self, name, value):
        self.settings.append((name, value))

    def grab(self):
        self._picture = next(self._pictures, None)
        return self._picture is not None

    def retrieve(self):
        if isinstance(self._picture, bytes):
            image = cv2.imdecode(np.frombuffer(self._picture, np.uint8), cv2.IMREAD_COLOR)
            return image is not None, image
        return True, self._picture

    def release(self):
        self.released += 1

    def read(self, source, frames):
        return list(islice(source.frames(self.monitor), frames))


@pytest.fixture
def desk(monkeypatch) -> Desk:
    desk = Desk()
    monkeypatch.setattr(devices, "enumerate_cameras", desk.enumerate)
    monkeypatch.setattr(cv2, "VideoCapture", desk.open)
    monkeypatch.setattr(camera, "RETRY_S", 0)
    return desk


@pytest.mark.parametrize("text", [2, "2", "/dev/video2", "c920", "HD Pro Webcam C920"])
def test_a_camera_is_found_by_number_or_name(desk, text):
    assert open_source(text).info.index == 2


def test_a_wrong_or_ambiguous_name_lists_the_choices(desk):
    with pytest.raises(SourceError, match='no camera 1. Choose from 0 "Integrated Camera", 2 "HD'):  # noqa: RUF043
        Camera(1)
    with pytest.raises(SourceError, match="fits several"):
        Camera("cam")


def test_it_asks_for_mjpeg_around_the_size_and_lets_go_at_the_end(desk):
    desk.sessions = [map(picture, count())]
    frames = desk.read(Camera(0, rotate=90), 3)
    assert desk.settings[0] == desk.settings[-1] == (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    assert (cv2.CAP_PROP_FRAME_HEIGHT, 720) in desk.settings
    assert 0 == frames[0].time_s < frames[1].time_s < frames[2].time_s
    assert (frames[0].image.shape, desk.released) == ((64, 48, 3), 1)


def test_a_busy_camera_is_waited_for_with_one_line(desk):
    desk.sessions = [[], [], [], [picture()]]
    assert len(desk.read(Camera(0), 1)) == 1
    busy, working = desk.lines
    assert "busy" in busy and "close what is using it" in busy and "working" in working


def test_an_unplugged_camera_may_return_with_another_number_and_size(desk):
    desk.plugged[4] = desk.plugged[2]

    def pulled_out():
        yield picture()
        del desk.plugged[2]

    def plug_in(message, troubled):
        desk.lines.append(message)
        desk.plugged[3] = "HD Pro Webcam C920"

    desk.sessions, desk.monitor = [pulled_out(), [picture(1, 128, 72)]], Monitor(plug_in)
    before, after = desk.read(Camera(2), 2)
    assert desk.opened == [2, 3], "its twin, 4, was there all along"
    assert "unplugged" in desk.lines[0]
    assert (after.image.shape, after.index) == (before.image.shape, 1)


def test_a_frozen_picture_is_withheld_and_the_camera_reopened(desk, monkeypatch):
    monkeypatch.setattr(camera, "FROZEN_S", 0)
    monkeypatch.setattr(camera, "REOPEN_FROZEN_S", 0)
    desk.sessions = [(picture() for _ in count()), [picture(1)]]
    assert (desk.read(Camera(0), 2)[1].image == picture(1)).all()
    assert "frozen" in desk.lines[0]


def test_a_spoilt_jpeg_is_passed_over_and_only_a_run_of_them_reopens_the_camera(desk):
    desk.sessions = [chain([picture(0), b"", b"torn", picture(1)], repeat(b"torn")), [picture(2)]]
    assert [(frame.image == picture(frame.index)).all() for frame in desk.read(Camera(0), 3)] == [True] * 3
    assert desk.opened == [0, 0]


def test_a_camera_that_halves_its_rate_in_the_dark_keeps_true_time_and_is_not_in_trouble(desk, monkeypatch):
    times_s, clock = np.cumsum([0] + [1 / 30] * 30 + [1 / 15] * 60), SimpleNamespace(now_s=0)
    monkeypatch.setattr(camera, "time", SimpleNamespace(perf_counter=lambda: clock.now_s))

    def dimming():
        for index, clock.now_s in enumerate(times_s):
            yield picture(index) // (1 if index < 30 else 64)

    desk.sessions = [dimming()]
    assert [frame.time_s for frame in desk.read(Camera(0), len(times_s))] == pytest.approx(times_s)
    assert not desk.lines


def test_waiting_ends_when_asked(desk):
    desk.sessions = [[]]
    monitor = Monitor(lambda message, troubled: monitor.stopping.set())
    assert list(Camera(0).frames(monitor)) == []


def test_our_own_output_is_never_read(desk):
    desk.plugged |= {5: "Barefaced", 6: "OBS Virtual Camera"}
    desk.sessions = [map(picture, count())]
    with pytest.raises(SourceError, match="own output"):
        Camera(5)
    frames = iter(Camera("OBS"))
    next(frames)
    with feeding_camera("OBS Virtual Camera"), pytest.raises(SourceError, match="would loop"):
        next(frames)
