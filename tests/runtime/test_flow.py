"""Who gets which frames."""

import asyncio
import queue
import threading
import time

import numpy as np
import pytest

from barefaced import Arrays, FaceState, Needs, Status
from barefaced.runtime import pipeline
from fakes import PATIENCE_S, Collector, FakeStages, picture, pictures, runtime, until


class Feed(Arrays):
    """A live source that the test feeds by hand."""

    def __init__(self) -> None:
        self._queue = queue.SimpleQueue()
        super().__init__((picture() for _ in iter(self._queue.get, None)), live=True)

    async def step(self, until_seen_by: Collector) -> None:
        seen = len(until_seen_by.results)
        self._queue.put(True)
        await until(lambda: len(until_seen_by.results) > seen)

    def push(self, count: int) -> None:
        for _ in range(count):
            self._queue.put(True)

    def end(self) -> None:
        self._queue.put(None)


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(pipeline, "SILENCE_S", PATIENCE_S)


async def test_a_file_is_processed_whole_however_slow_its_sink():
    sink, images = Collector(), pictures(60)
    sink.gate.clear()
    async with runtime(Arrays(images, fps=0.001), sink) as run:  # At its own rate it would take hours.
        await until(lambda: run.stats.frames > 3)
        await asyncio.sleep(0.05)
        assert run.stats.frames < 10, "the queues are bounded"
        sink.gate.set()
        await run.wait()
    assert (sink.indices, sink.closed, run.stats.dropped) == (list(range(60)), 1, 0)
    assert all((each.image == 255 - image).all() for each, image in zip(sink.results, images, strict=True))


async def test_live_curves_go_out_before_the_picture_is_begun(monkeypatch):
    class Dawdling(Collector):
        def send(self, result):
            time.sleep(0.02)
            super().send(result)

    monkeypatch.setattr("barefaced.runtime.outlets._HEAD_START_S", PATIENCE_S)
    feed, curves, viewer, stages = Feed(), Dawdling(Needs.EXPRESSION, live=True), Collector(), FakeStages()
    stages.restore = lambda frame, state: np.array(len(curves.results))
    async with runtime(feed, curves, viewer, stages=stages):
        await asyncio.sleep(0.05)
        await feed.step(viewer)
        feed.end()
    assert viewer.results[0].image == 1


async def test_readers_in_new_tasks_all_get_the_first_frame():
    async def read(items):
        return [item async for item in items]

    async with runtime(Arrays(pictures(30)), Collector()) as run:
        results, expressions = await asyncio.gather(read(run.results()), read(run.expressions()))
    assert [each.frame.index for each in results] == list(range(30))
    assert [each.expression for each in results] == expressions


async def test_a_reader_that_leaves_does_not_stall_a_file():
    async with runtime(Arrays(pictures(30)), sink := Collector()) as run:
        async for _ in run.expressions():
            break
        await run.wait()
    assert len(sink.results) == 30


@pytest.mark.parametrize(
    ("needs", "ran"), [(Needs.STATE, (0, 0)), (Needs.EXPRESSION, (5, 0)), (Needs.IMAGE, (0, 5)), (Needs.ALL, (5, 5))]
)
async def test_a_stage_with_no_consumer_does_not_run(needs, ran):
    async with runtime(Arrays(pictures(5)), Collector(needs), stages=(stages := FakeStages())) as run:
        await run.wait()
    assert (stages.estimated, stages.restored) == ran


async def test_a_file_that_feeds_a_live_sink_never_runs_ahead_of_its_clock():
    sink, before_s = Collector(live=True), time.perf_counter()
    async with runtime(Arrays(pictures(6), fps=30), sink) as run:
        await run.wait()
    assert sink.indices[-1] == 5
    assert all(each.frame.arrived_s - before_s >= each.frame.time_s for each in sink.results)


async def test_live_input_keeps_the_newest_frame_and_counts_the_rest(patient):
    busy, free = threading.Event(), threading.Event()

    class Slow(FakeStages):
        def track(self, frame):
            busy.set()
            free.wait(PATIENCE_S)
            return super().track(frame)

    async with runtime(feed := Feed(), sink := Collector(Needs.STATE), stages=Slow()) as run:
        feed.push(1)
        await until(busy.is_set)
        feed.push(9)
        await until(lambda: run.stats.dropped == 8)
        free.set()
        feed.end()
        await run.wait()
    assert (sink.indices, run.stats.frames, run.stats.dropped_at) == ([0, 9], 2, {"tracking": 8})


async def test_curves_never_wait_for_pixels(patient):
    free = threading.Event()

    class Slow(FakeStages):
        def restore(self, frame, state):
            free.wait(PATIENCE_S)
            return frame.image

    curves, video = Collector(Needs.EXPRESSION, live=True), Collector(Needs.IMAGE)
    async with runtime(feed := Feed(), curves, video, stages=Slow()) as run:
        for _ in range(6):
            await feed.step(curves)
        assert (curves.indices, video.indices) == (list(range(6)), [])
        free.set()
        feed.end()
        await run.wait()
    assert video.indices[-1] == 5
    assert len(video.indices) + run.stats.dropped_at["synthesis"] == 6


async def test_blocked_sinks_hold_up_no_other(patient):
    viewer, recorder, quick = Collector(live=True), Collector(), Collector()
    viewer.gate.clear()
    recorder.gate.clear()
    async with runtime(feed := Feed(), viewer, recorder, quick) as run:
        for _ in range(25):
            await feed.step(quick)
        viewer.gate.set()
        recorder.gate.set()
        feed.end()
        await run.wait()
    assert quick.indices == list(range(25))
    assert viewer.indices[-1] == recorder.indices[-1] == 24
    assert len(viewer.indices) <= 2 and len(recorder.indices) <= 17
    assert [event.subject async for event in run.events() if event.status is Status.SINK_TROUBLE] == [recorder]


async def test_sinks_come_and_go_while_it_runs(patient):
    async with runtime(feed := Feed(), steady := Collector(Needs.STATE)) as run:
        await feed.step(steady)
        await run.add_sink(guest := Collector())
        await feed.step(guest)
        assert run.sinks == (steady, guest)
        await run.remove_sink(guest)
        await feed.step(steady)
        feed.end()
    assert (guest.indices, guest.closed, steady.indices) == ([1], 1, [0, 1, 2])


async def test_when_a_camera_goes_silent_the_avatar_eases_to_rest(monkeypatch):
    monkeypatch.setattr(pipeline, "SILENCE_S", 0.01)
    monkeypatch.setattr(pipeline, "STEP_S", 0.002)
    avatar, table = Collector(Needs.EXPRESSION, live=True), Collector(Needs.EXPRESSION)
    async with runtime(feed := Feed(), avatar, table) as run:
        await feed.step(table)
        async for event in run.events():
            if event.status is Status.SOURCE_TROUBLE:
                break
        feed.end()
    jaw = [each.expression.blendshapes["JawOpen"] for each in avatar.results]
    assert jaw[-1] == 0 and (np.diff(jaw) < 0).all() and not avatar.results[-1].expression.tracked
    assert (table.indices, run.stats.frames) == ([0], 1), "nothing that was made up is recorded"


@pytest.mark.parametrize(
    ("story", "statuses"),
    [
        ("..bb..b", ["face_found", "face_lost", "face_found"]),
        ("bhhhb", ["face_found", "headset_on", "enrol_first", "headset_off", "face_found"]),
        ("......", ["face_lost"]),
    ],
)
async def test_changes_become_events(story, statuses):
    class Scripted(FakeStages):
        def track(self, frame):
            return FaceState(frame.time_s, tracked=story[frame.index] == "b", worn=story[frame.index] == "h")

    async with runtime(Arrays(pictures(len(story)), fps=1), stages=Scripted()) as run:
        assert [event.status async for event in run.events()] == statuses
