import sys
import time

import numpy as np
import pytest

from barefaced import Arrays, FaceState, Frame
from barefaced.runtime.stats import Meter
from fakes import Collector, FakeStages, picture, pictures, runtime, wait_until


def test_timings_agree_with_numpys():
    meter, ms = Meter(), np.random.default_rng(0).lognormal(2, 1, 5000)
    for each in ms:
        meter.time("tracking", each / 1000)
    stats = meter.snapshot().as_dict()
    p50, p99 = np.percentile(ms, [50, 99], method="inverted_cdf")
    assert stats["tracking_ms"] == pytest.approx({"mean": ms.mean(), "p50": p50, "p99": p99}, rel=0.006)
    assert (stats["frames"], stats["synthesis_ms"]["p99"]) == (5000, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="its clock for a thread is too coarse")
async def test_waiting_is_latency_but_not_work():
    stages = FakeStages()
    stages.restore = lambda frame, state: time.sleep(0.2) or frame.image
    async with runtime(Arrays(pictures(1)), Collector(), stages=stages) as run:
        await run.wait()
    assert run.stats.compute_ms.mean < 200 <= run.stats.latency_ms.mean


async def test_an_outputs_work_counts_for_the_process_and_not_for_the_stages():
    class Laborious(Collector):
        def send(self, result):
            until_s = time.thread_time() + 0.02
            while time.thread_time() < until_s:
                np.sort(np.arange(50_000))

    async with runtime(Arrays(pictures(20)), Laborious()) as run:
        await run.wait()
    assert run.stats.process_ms_per_frame > 10 + run.stats.compute_ms.p50


async def test_each_loss_of_a_tracked_face_is_one_dropout():
    seen, stages = "..##..#...###", FakeStages()
    stages.track = lambda frame: FaceState(frame.time_s, tracked=seen[frame.index] == "#")
    async with runtime(Arrays(pictures(len(seen)), fps=1), Collector(), stages=stages) as run:
        await run.wait()
    assert (run.stats.dropouts, run.stats.dropouts_per_minute) == (2, 10)


async def test_a_camera_that_falls_silent_is_a_dropout():
    class Stalling:
        live, fps = True, 30

        def frames(self, monitor):
            yield Frame(picture(), 0)
            wait_until(lambda: run.stats.dropouts)

    async with runtime(Stalling(), Collector()) as run:
        await run.wait()
    assert run.stats.dropouts == 1
