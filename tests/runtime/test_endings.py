"""However a run ends, every waiter wakes and everything is closed."""

import asyncio
import threading
from itertools import repeat

import cv2
import pytest
import threadpoolctl

from barefaced import Arrays, ModelError, Needs, Runtime, SinkError, SourceError, Status, VideoFile
from barefaced.runtime import outlets
from barefaced.runtime.stages import Stages
from barefaced_bridge import CsvRecorder, VideoRecorder
from fakes import Collector, FakeStages, picture, pictures, runtime, until, write_clip


def endless() -> Arrays:
    return Arrays(repeat(picture()))


def fail(*arguments):
    raise ZeroDivisionError("on purpose")


async def drain(items) -> list:
    return [item async for item in items]


@pytest.fixture(autouse=True)
async def _nothing_is_left_running():
    before = set(threading.enumerate())
    yield
    assert [thread for thread in set(threading.enumerate()) - before if thread.name.startswith("barefaced")] == []
    assert len(asyncio.all_tasks()) == 1


async def test_a_source_error_comes_after_the_frames_before_it():
    def cut_short():
        yield from pictures(5)
        raise SourceError("cut short")

    with pytest.raises(SourceError, match="cut short"):
        async with runtime(Arrays(cut_short()), sink := Collector()) as run:
            await run.wait()
    assert (len(sink.results), sink.closed) == (5, 1)


@pytest.mark.parametrize("stage", ["track", "estimate", "restore"])
async def test_a_stages_error_wakes_every_waiter(stage):
    setattr(stages := FakeStages(), stage, fail)
    async with runtime(endless(), sink := Collector(), stages=stages) as run:
        waiters = run.wait(), drain(run.results()), drain(run.expressions()), drain(run.events())
        *errors, events = await asyncio.gather(*waiters, return_exceptions=True)
    assert [type(error) for error in errors] == [ZeroDivisionError] * 3
    assert isinstance(events, list) and sink.closed == 1


async def test_an_error_that_nobody_awaited_is_raised_on_leaving():
    (stages := FakeStages()).track = fail
    with pytest.raises(ZeroDivisionError):
        async with runtime(endless(), sink := Collector(), stages=stages):
            await until(lambda: sink.closed)


async def test_cancelling_closes_the_source_and_the_sinks():
    sink, closed = Collector(), threading.Event()

    class Custom:
        live, fps = False, 30

        def frames(self, monitor):
            try:
                yield from endless()
            finally:
                closed.set()

    async def main():
        async with runtime(Custom(), sink) as run:
            await drain(run.expressions())

    task = asyncio.create_task(main())
    await until(lambda: sink.results)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert closed.is_set()
    assert (sink.closed, sink.indices) == (1, list(range(len(sink.results))))


async def test_stopping_ends_readers_in_other_tasks():
    async with runtime(endless()) as run:
        reader = asyncio.create_task(drain(run.results()))
        await until(lambda: run.stats.frames > 3)
    assert len(await reader) == run.stats.frames


async def test_a_failed_start_leaves_older_outputs_alone(tmp_path, monkeypatch):
    def no_networks(self, needs):
        raise ModelError("no networks")

    monkeypatch.setattr(Stages, "prepare", no_networks)
    (tmp_path / "old.csv").write_text("yesterday")
    with pytest.raises(ModelError):
        async with Runtime(endless(), sinks=[CsvRecorder(tmp_path / "old.csv"), sink := Collector()]):
            pytest.fail("the block must not be entered")
    assert ((tmp_path / "old.csv").read_text(), sink.closed) == ("yesterday", 1)


async def test_an_output_never_overwrites_the_input(tmp_path):
    (tmp_path / "alias.mkv").hardlink_to(write_clip(tmp_path / "clip.mkv"))
    with pytest.raises(SinkError, match="is an input"):
        async with runtime(VideoFile(tmp_path / "clip.mkv"), VideoRecorder(tmp_path / "alias.mkv")):
            pytest.fail("the block must not be entered")


@pytest.mark.parametrize("method", ["open", "send", "close"])
async def test_a_failed_sink_is_reported_and_the_others_finish(method):
    good, bad = Collector(), Collector()
    setattr(bad, method, fail)
    with pytest.raises(SinkError, match=r"Collector failed.*on purpose"):
        async with runtime(Arrays(pictures(40)), bad, good) as run:
            await run.wait()
    assert len(good.results) == 40
    assert bad.closed == (method == "send")
    assert [event.subject async for event in run.events() if event.status is Status.SINK_FAILED] == [bad]


async def test_the_run_ends_with_its_last_sink():
    (bad := Collector()).send = fail
    with pytest.raises(SinkError):
        async with runtime(endless(), bad) as run:
            await run.wait()


async def test_a_sink_that_cannot_be_added_leaves_the_run_going():
    (bad := Collector()).open = fail
    async with runtime(endless(), good := Collector(Needs.STATE)) as run:
        for sink in (bad, good):
            with pytest.raises(SinkError):
                await run.add_sink(sink)
        seen = len(good.results)
        await until(lambda: len(good.results) > seen)
        assert run.sinks == (good,)


async def test_a_stuck_sink_is_abandoned(monkeypatch):
    monkeypatch.setitem(outlets.GRACE_S, True, 0.01)
    (stuck := Collector(live=True)).gate.clear()
    with pytest.raises(SinkError, match="stuck"):
        async with runtime(Arrays(pictures(2)), stuck) as run:
            await run.wait()
    stuck.gate.set()
    await until(lambda: not any(thread.name == "barefaced Collector" for thread in threading.enumerate()))


async def test_library_pools_are_idle_during_a_run_and_restored_after():
    def pools():
        return [cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())]

    before = pools()
    async with runtime(endless()):
        async with runtime(endless()):
            pass
        assert set(pools()) == {1}
    assert pools() == before


async def test_many_runs_leak_nothing():
    for _ in range(100):
        async with runtime(endless(), sink := Collector()) as run:
            async for _ in run.results():
                break
        assert sink.closed == 1
    await asyncio.sleep(0)
