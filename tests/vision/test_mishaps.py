"""What a working day does to a camera, put through the real stages."""

import asyncio
import gc
import threading
import weakref

import cv2
import numpy as np
import psutil
import pytest

from barefaced import Arrays, ExpressionEstimator, Frame, Options, Runtime
from barefaced_bridge import CsvRecorder, LiveLink
from fakes import Collector

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def moved(image, dx=0.0, dy=0.0, zoom=1.0):
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
    matrix[:, 2] += dx * width, dy * height
    return cv2.warpAffine(image, matrix, (width, height))


MISHAPS = {
    "lights off": lambda image: [cv2.convertScaleAbs(image, alpha=gain) for gain in (0.3, 0.1, 0.02, 0)],
    "dazzled": lambda image: [cv2.convertScaleAbs(image, beta=glare) for glare in (100, 200, 255)],
    "noise": lambda image: [np.random.default_rng(0).integers(0, 256, image.shape, np.uint8)],
    "torn": lambda image: [np.vstack([image[:row], np.full_like(image[row:], 128)]) for row in (300, 220, 140)],
    "frozen": lambda image: [image] * 5,
    "odd sizes": lambda image: [
        cv2.resize(image, size) for size in ((1, 1), (2, 900), (900, 2), (33, 25), (3841, 2161))
    ],
    "out at the side": lambda image: [moved(image, dx=step / 15) for step in range(10)],
    "out at the top": lambda image: [moved(image, dy=-step / 15) for step in range(10)],
    "up to the lens": lambda image: [moved(image, zoom=1.4**step) for step in range(7)],
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("kind", ["bare", "worn"])
def test_the_outputs_stay_sound_and_the_face_is_back_at_once(take, play, profile, kind, mishap):
    before, after = getattr(take, kind)[:2]
    frames = [Frame(image, i / 30) for i, image in enumerate([before, *MISHAPS[mishap](before), after, after])]
    (states, images), estimator = play(frames), ExpressionEstimator(profile)
    for frame, state, image in zip(frames, states, images, strict=True):
        expression = estimator.estimate(frame, state)
        assert np.isfinite([*expression.curves.values(), *expression.action_units.values(), state.confidence]).all()
        assert (image.shape, image.dtype) == (frame.image.shape, np.uint8)
    assert (states[-1].tracked, states[-1].worn) == (True, kind == "worn")
    assert take.eye_error_mm(states[-1], 1) < 5


@pytest.mark.parametrize(("start_s", "step"), [(0, 2), (0, 6), (86400, 1), (30 * 86400, 1)])
def test_a_low_rate_and_a_late_hour_cost_no_accuracy(take, play, start_s, step):
    indices = range(0, len(take.worn), step)[:8]
    states, _ = play([Frame(take.worn[index], start_s + index / 30) for index in indices])
    assert max(take.eye_error_mm(state, index) for state, index in zip(states, indices, strict=True)) < 4


async def test_a_head_mounted_camera_on_its_side_does_not_roll_the_head(take):
    (left, top), (right, bottom) = np.percentile(take.landmarks[0][:, :2], [0, 100], axis=0).astype(int)
    turns = []
    for quarters in range(4):
        source = Arrays([np.rot90(take.bare[0][top:bottom, left:right], quarters)])
        async with Runtime(source, options=Options(head_mounted=True)) as runtime:
            turns += [expression.rotations async for expression in runtime.expressions()]
    for name in ("HeadYaw", "HeadPitch", "HeadRoll"):
        assert [each[name] for each in turns] == pytest.approx([turns[0][name]] * 4, abs=0.1)


async def test_runs_leave_no_thread_task_socket_file_or_stage(take, profile, receiver, tmp_path):
    async def held_after_a_run():
        sinks = [
            pictures := Collector(),
            LiveLink(f"127.0.0.1:{receiver.getsockname()[1]}"),
            CsvRecorder(tmp_path / "a"),
        ]
        async with Runtime(Arrays(take.worn[:1]), profile=profile, sinks=sinks) as runtime:
            tracker = weakref.ref(runtime._stages.tracker)
            await runtime.wait()
        assert pictures.results[0].state.tracked and tracker() is None
        me = psutil.Process()
        return threading.active_count(), len(asyncio.all_tasks()), len(me.net_connections("all")), len(me.open_files())

    gc.collect()
    first, *later = [await held_after_a_run() for _ in range(4)]
    assert (np.array(later) <= first).all()
