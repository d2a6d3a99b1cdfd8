import os
import sys
import threading
from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barefaced import Monitor, SerialCamera, open_source
from barefaced.capture import serial_camera
from barefaced.capture.serial_frames import MARKER, SerialFrames

needs_pty = pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal that takes any baud rate")
bodies = st.binary(max_size=80).map(lambda data: b"\xff\xd8" + data.replace(b"\xff", b"\xff\x00") + b"\xff\xd9")


def framed(jpeg: bytes) -> bytes:
    return MARKER + len(jpeg).to_bytes(2, "little") + jpeg


def jpeg_of(level: int) -> bytes:
    return cv2.imencode(".jpg", np.full((240, 240), level, "u1"))[1].tobytes()


def parse(data: bytes, piece: int) -> list[bytes | None]:
    frames = SerialFrames()
    return [jpeg for start in range(0, len(data), piece) for jpeg in frames.feed(data[start : start + piece])]


@given(st.lists(st.tuples(st.text(), bodies)), st.integers(1, 200))
def test_frames_survive_log_lines_and_any_splitting(parts, piece):
    data = b"".join(text.encode("utf-8", "replace") + framed(jpeg) for text, jpeg in parts)
    assert parse(data, piece) == [jpeg for _, jpeg in parts]


@given(bodies, bodies, st.integers(0, 200), st.integers(1, 200), st.integers(1, 50))
def test_lost_bytes_cost_only_their_own_frame(first, second, at, lost, piece):
    damaged = framed(first)[:at] + framed(first)[at + lost :]
    assert parse(damaged + framed(second) + framed(second), piece)[-2:] == [second, second]


@given(st.lists(st.one_of(st.binary(), st.just(MARKER), st.just(b"\xff\xd8"))), st.integers(1, 50))
def test_rubbish_yields_nothing_that_does_not_begin_as_a_jpeg(parts, piece):
    assert all(jpeg is None or jpeg.startswith(b"\xff\xd8") for jpeg in parse(b"".join(parts), piece))


@pytest.mark.parametrize(
    ("text", "port", "baud"),
    [("COM12", "COM12", None), ("/dev/ttyACM0@115200", "/dev/ttyACM0", 115200), ("serial:./eye", "./eye", None)],
)
def test_a_port_is_known_by_its_name(text, port, baud):
    camera = open_source(text)
    assert (camera.port, camera.baud) == (port, baud or serial_camera.BAUD)
    assert SerialCamera.from_name("company.mp4") is None


class Board:
    """Sends the same bytes over and over, on a pseudo-terminal behind a link that outlives it."""

    def __init__(self, link, data: bytes) -> None:
        self._ends, self._link, self._stop = os.openpty(), link, threading.Event()
        os.set_blocking(self._ends[0], False)
        link.symlink_to(os.ttyname(self._ends[1]))
        self._thread = threading.Thread(target=self._send, args=(data,))
        self._thread.start()

    def _send(self, data: bytes) -> None:
        while not self._stop.wait(0.005):
            try:
                os.write(self._ends[0], data)
            except BlockingIOError:
                continue

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._link.unlink()
        for end in self._ends:
            os.close(end)


def first_trouble(camera: SerialCamera) -> str:
    lines = []
    monitor = Monitor(lambda message, troubled: (lines.append(message), monitor.stopping.set()))
    assert list(camera.frames(monitor)) == []
    return lines[0]


@needs_pty
def test_it_passes_over_damage_and_comes_back_after_being_unplugged(tmp_path, monkeypatch):
    monkeypatch.setattr(serial_camera, "RETRY_S", 0.01)
    link, lines = tmp_path / "port", []
    with closing(SerialCamera(str(link)).frames(Monitor(lambda message, _: lines.append(message)))) as frames:
        with closing(Board(link, b"[I] boot\r\n" + framed(b"\xff\xd8broken") + framed(jpeg_of(60)))):
            assert [frame.image.mean() for frame in islice(frames, 3)] == pytest.approx([60] * 3, abs=2)
        with closing(Board(link, framed(jpeg_of(200)))):
            assert any(frame.image.mean() > 190 for frame in islice(frames, 100))
    assert "unplugged" in lines[0] and "is working" in lines[-1]


@needs_pty
def test_a_port_that_another_program_holds_is_named_so(tmp_path):
    link = tmp_path / "port"
    with closing(Board(link, framed(jpeg_of(60)))), closing(SerialCamera(str(link)).frames(Monitor())) as holder:
        next(holder)
        assert "held by another program" in first_trouble(SerialCamera(str(link)))


@needs_pty
@pytest.mark.parametrize(("data", "words"), [(b"\x13\x37" * 50, "garbled"), (b"", "sends nothing")])
def test_a_port_with_no_pictures_is_explained(tmp_path, monkeypatch, data, words):
    monkeypatch.setattr(serial_camera, "_QUIET_S", 0.5)
    with closing(Board(tmp_path / "port", data)):
        assert words in first_trouble(SerialCamera(str(tmp_path / "port")))
