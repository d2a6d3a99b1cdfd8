import itertools
import threading
import time
from contextlib import aclosing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from barefaced import Arrays, Camera, EyeCameras, EyePair, FaceState, Needs, Runtime, Side, Status, Stream, VideoFile
from barefaced.capture import devices
from barefaced.runtime import eye_feeds
from barefaced.simulation.eye_canvas import Gesture
from fakes import picture, pictures, write_clip

BOUNDARY = "123456789000000000000987654321"


class EyesOnly:
    def __init__(self) -> None:
        self._pair = EyePair()

    def track(self, frame) -> FaceState:
        return FaceState(frame.time_s, tracked=True, worn=True, eye_readings=self._pair.track(frame.eyes))


def start(face, eyes) -> Runtime:
    stages = EyesOnly()
    return Runtime(face, eyes=eyes, tracker=stages, estimator=stages, synthesiser=stages)


async def run(frames: int, eyes: EyeCameras):
    async with start(Arrays(pictures(frames)), eyes) as runtime:
        results = [result async for result in runtime.results(Needs.STATE)]
        return results, [event async for event in runtime.events() if event.status.startswith("eye")]


def numbered(count: int, fps: float) -> Arrays:
    """Each picture's left half holds its number, and its right half one more."""
    return Arrays([np.repeat([[k, k + 1]], 32, 0).repeat(32, 1).astype("u1") for k in range(count)], fps=fps)


@pytest.mark.parametrize(("fps", "offset_s", "expected"), [(90, 0, 18), (10, 0, 2), (90, 0.1, 27), (90, -0.1, 9)])
async def test_files_are_paired_by_time(fps, offset_s, expected):
    results, _ = await run(7, EyeCameras(side_by_side=numbered(60, fps), offset_s=offset_s))
    left, right = results[6].frame.eyes
    assert (left.image[0, 0], right.image[0, 0], left.image.shape) == (expected, expected + 1, (32, 32))
    assert left.time_s == pytest.approx(0.2)
    assert [eye.image[0, 0] for eye in left.skipped] == ([expected - 2, expected - 1] if fps == 90 else [])


async def test_a_blink_shorter_than_a_frame_is_neither_lost_nor_late(film):
    views = film(Side.LEFT, [Gesture(openness=0 if k in (31, 32) else 1) for k in range(45)])
    results, _ = await run(15, EyeCameras(Arrays([view.image for view in views], fps=90)))
    assert [result.frame.index for result in results if result.state.eye_readings[0].openness < 0.2] == [11]


async def test_faults_are_named_once_each_and_so_is_the_recovery(film, caplog):
    good = [view.image for view in film(Side.RIGHT, [Gesture()] * 45)]
    snow = [picture(k, 240, 240)[..., 0] for k in range(25)]
    stream = [*good, *[good[0] * 0] * 25, *snow, *[good[0]] * 35, *good]
    _, events = await run(len(stream), EyeCameras(right=Arrays(stream)))
    faults = [Status.EYE_BLACK, Status.EYE_GARBLED, Status.EYE_FROZEN]
    assert [event.status for event in events] == [Status.EYE_MOUNT_FOUND, *faults, Status.EYE_RECOVERED]
    assert "The right eye camera is frozen" in caplog.text


async def test_swapped_streams_are_named(film):
    left, right = (Arrays([view.image for view in film(side, [Gesture()] * 10)]) for side in Side)
    _, events = await run(10, EyeCameras(right, left))
    assert [event.status for event in events] == [Status.EYES_SWAPPED]


async def test_the_run_outlasts_an_eye_file(tmp_path):
    results, events = await run(30, EyeCameras(VideoFile(write_clip(tmp_path / "eye.mkv", 3))))
    assert len(results) == 30 and results[0].frame.eyes[0] and results[-1].frame.eyes == (None, None)
    assert any("has ended" in event.message for event in events)


async def test_no_thread_outlasts_the_run():
    await run(2, EyeCameras(numbered(200, 30)))
    assert not [thread for thread in threading.enumerate() if "eye camera" in thread.name]


def as_openiris(request, jpegs) -> None:
    def chunk(data: bytes) -> None:
        request.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    request.protocol_version = "HTTP/1.1"
    request.send_response(200)
    request.send_header("Content-Type", f"multipart/x-mixed-replace;boundary={BOUNDARY}")
    request.send_header("Transfer-Encoding", "chunked")
    request.end_headers()
    for index, jpeg in enumerate(jpegs):
        chunk(f"\r\n--{BOUNDARY}\r\n".encode())
        chunk(b"Content-Type: image/jpeg\r\nContent-Length: %d\r\nX-Timestamp: %d.000000\r\n\r\n" % (len(jpeg), index))
        chunk(jpeg)
        time.sleep(0.01)


def jpeg_of(level: int) -> bytes:
    return cv2.imencode(".jpg", np.full((240, 240), level, "u1"))[1].tobytes()


def live_face() -> Arrays:
    return Arrays((time.sleep(0.01) or picture() for _ in range(3000)), live=True)


async def test_a_wifi_camera_may_start_late_and_drop_out(serve, monkeypatch):
    monkeypatch.setattr(eye_feeds, "RETRY_S", 0.01)
    visits, drop = itertools.count(), threading.Event()

    def answer(request) -> None:
        if (visit := next(visits)) == 0:
            request.send_error(503)
        else:
            as_openiris(request, (jpeg_of(60 * visit) for _ in iter(lambda: visit == 1 and drop.is_set(), True)))

    async with start(live_face(), EyeCameras(Stream(serve(answer)))) as runtime:
        async with aclosing(runtime.results(Needs.STATE)) as results:
            async for result in results:
                if eye := result.frame.eyes[0]:
                    drop.set()
                    if eye.image.mean() > 100:
                        break
        runtime.stop()
        events = [event async for event in runtime.events() if "eye camera: " in event.message]
    assert eye.image.shape == (240, 240) and eye.image.mean() == pytest.approx(120, abs=2)
    assert [event.status for event in events] == [Status.EYE_TROUBLE, Status.EYE_RECOVERED] * 2


def test_damaged_jpegs_cost_no_reconnection_and_many_are_named(serve, caplog):
    visits = []

    def answer(request) -> None:
        visits.append(request)
        broken = [b"\xff\xd8 not a picture"]
        as_openiris(request, [jpeg_of(50)] * 5 + broken + [jpeg_of(100)] + broken * 30 + [jpeg_of(150)] * 99)

    levels = [round(frame.image.mean(), -1) for frame in itertools.islice(Stream(serve(answer)), 7)]
    assert levels == [50] * 5 + [100, 150] and len(visits) == 1
    assert caplog.text.count("garbled") == 1


async def test_a_camera_that_another_program_holds_is_named_and_the_run_goes_on(monkeypatch):
    held = SimpleNamespace(set=lambda *_: False, grab=lambda: False, release=lambda: None)
    monkeypatch.setattr(devices, "enumerate_cameras", lambda _: [SimpleNamespace(index=3, name="Bigeye", path="usb")])
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: held)
    async with start(live_face(), EyeCameras(side_by_side=Camera("Bigeye"))) as runtime:
        async with aclosing(runtime.events()) as events:
            event = await anext(event async for event in events if event.status is Status.EYE_TROUBLE)
        async with aclosing(runtime.results(Needs.STATE)) as results:
            assert (await anext(results)).frame.eyes == (None, None)
    assert event.message.startswith('The side-by-side eye camera: Camera 3 "Bigeye" is busy')
