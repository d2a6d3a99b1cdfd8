"""A live run that falls behind draws less finely, until it has kept up for a while."""

import threading
from itertools import groupby, repeat

import pytest

from barefaced import Arrays, Frame, Needs
from barefaced.runtime.thrift import Thrift
from fakes import PATIENCE_S, Collector, FakeStages, picture, runtime, wait_until


def spells(drops, seconds):
    """Whether it is on, and for how many seconds, on a machine that `drops(time_s, on)` frames before each drawn."""
    thrift, dropped, history = Thrift(), 0, []
    for index in range(seconds * 30):
        dropped += drops(index / 30, thrift.on)
        thrift.update(index / 30, dropped)
        history.append(thrift.on)
    return [(on, len(list(run)) / 30) for on, run in groupby(history)]


def test_a_stall_now_and_then_changes_nothing():
    assert spells(lambda time_s, on: 40 * (time_s % 2 == 0), 60) == [(False, 60)]


def test_it_lasts_a_little_longer_than_a_busy_spell():
    (_, before_s), (on, for_s), _ = spells(lambda time_s, on: 10 <= time_s < 20, 60)
    assert on and 10 < before_s < 10.5 and 15 < for_s < 22


def test_a_machine_that_is_always_too_slow_tries_ever_less_often():
    history = spells(lambda time_s, on: not on, 600)
    assert [for_s for on, for_s in history if on][:7] == pytest.approx([5, 10, 20, 40, 80, 160, 160], abs=1)
    assert max(for_s for on, for_s in history if not on) < 0.5


class Rushed(FakeStages):
    """A camera, and stages that draw nothing until it lets them: for two seconds it gives three frames for each."""

    live, fps, thrifty = True, 30, False

    def __init__(self) -> None:
        super().__init__()
        self.history, self._drawn, self.allowed = [], -1, threading.Event()

    def frames(self, monitor):
        for burst in [range(first, first + 3) for first in range(0, 60, 3)] + [[index] for index in range(60, 400)]:
            self.allowed.clear()
            for index in burst:
                yield Frame(picture(), index / 30, index)
            self.allowed.set()
            wait_until(lambda last=index: self._drawn == last)

    def restore(self, frame, state):
        self.allowed.wait(PATIENCE_S)
        self.history.append(self.thrifty)
        self._drawn = frame.index
        return frame.image


async def test_a_live_run_turns_it_on_and_off_again():
    rushed = Rushed()
    async with runtime(rushed, Collector(Needs.IMAGE, live=True), stages=rushed) as run:
        await run.wait()
    assert [on for on, _ in groupby(rushed.history)] == [False, True, False]


@pytest.mark.parametrize("chosen", [False, True])
async def test_a_file_run_leaves_it_as_it_was(chosen):
    stages = Rushed()
    stages.thrifty = chosen
    stages.allowed.set()
    async with runtime(Arrays(repeat(picture(), 200), fps=1000), Collector(), stages=stages) as run:
        await run.wait()
    assert stages.history == [chosen] * 200
