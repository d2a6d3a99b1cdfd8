"""What can be changed during a run, and which outside tracker supplies which region."""

import math
from contextlib import contextmanager

import pytest

from barefaced import (
    BLENDSHAPES,
    Arrays,
    BarefacedError,
    Controls,
    FaceState,
    Frame,
    OutsideTracker,
    Runtime,
    Status,
    Tuning,
    outside_reading,
)
from barefaced.runtime.events import FaceWatcher
from barefaced.runtime.outside_feeds import OutsideFeeds
from fakes import FakeStages, picture, pictures


class Steered(FakeStages):
    paused, visor, fallback = False, 0.0, "card"

    def __init__(self) -> None:
        super().__init__()
        self.calls = []

    def set_neutral(self):
        self.calls.append("neutral")

    def recentre_gaze(self):
        self.calls.append("gaze")

    def tune(self, tuning):
        self.calls.append(dict(tuning))


async def test_each_change_reaches_its_stage_once_and_nothing_else_is_touched():
    stages, tuning = Steered(), {"JawOpen": Tuning(gain=2)}
    runtime = Runtime(Arrays(pictures(30)), tracker=stages, estimator=stages, synthesiser=stages)
    runtime.controls.recentre_gaze()
    async with runtime:
        async for result in runtime.results():
            if result.frame.index == 2:
                runtime.controls.set_neutral()
                runtime.controls.paused, runtime.controls.visor = True, 0.25
            if result.frame.index == 15:
                runtime.controls.tuning = tuning
    assert stages.calls == ["gaze", "neutral", tuning]
    assert (stages.paused, stages.visor, stages.fallback) == (True, 0.25, "card")


@pytest.mark.parametrize(
    ("name", "value"), [("visor", 1.5), ("visor", math.nan), ("fallback", "black"), ("tuning", {"Jaws": Tuning()})]
)
def test_a_senseless_value_is_refused_and_changes_nothing(name, value):
    controls = Controls()
    with pytest.raises(BarefacedError):
        setattr(controls, name, value)
    assert getattr(controls, name) == getattr(Controls(), name)


class Steady(OutsideTracker):
    def __init__(self, name: str, weight: float, *regions: str, in_headset: bool = True) -> None:
        self.name, self.weight, self.regions, self.in_headset = name, weight, regions, in_headset
        self.listened = []

    @contextmanager
    def listening(self, monitor):
        self.listened.append(True)
        yield
        self.listened.append(False)

    def reading(self, now_s):
        return outside_reading(self.regions, dict.fromkeys(BLENDSHAPES, self.weight)) if self.regions else None


def test_each_region_comes_from_the_chosen_tracker_or_falls_back():
    trackers = Steady("lips", 0.25, "mouth"), Steady("quest", 0.5, "eyes", "brows", "mouth")
    trackers += (Steady("phone", 0.75, "brows", in_headset=False),)
    controls, events = Controls(["lips", "quest", "phone"]), []
    feeds = OutsideFeeds(trackers, controls, events.append)

    def supplied(bare: bool = False) -> list[float | None]:
        reading = feeds.paired(Frame(picture(), 0), bare=bare).outside
        shapes = {"eyes": "EyeBlinkLeft", "brows": "BrowInnerUp", "mouth": "JawOpen"}
        return [reading.weights[BLENDSHAPES.index(s)] if r in reading.regions else None for r, s in shapes.items()]

    assert supplied() == supplied() == [0.5, 0.5, 0.25]
    assert [event.message for event in events] == ["Now using eyes: quest, brows: quest, mouth: lips."]
    assert supplied(bare=True) == [None, 0.75, None], "the headset is lying on the desk"
    trackers[0].regions = ()
    assert supplied() == [0.5, 0.5, 0.5]
    for region, source in {"eyes": "quest", "brows": "camera", "mouth": "lips"}.items():
        controls.set_source(region, source)
    assert supplied() == supplied(bare=True) == [0.5, None, None]


async def test_a_tracker_listens_for_the_run_and_its_reading_rides_the_frames():
    stages, quest = FakeStages(), Steady("quest", 0.5, "eyes")
    stages.track = lambda frame: FaceState(frame.time_s, tracked=True, worn=True)
    async with Runtime(
        Arrays(pictures(3)), outside=[quest], tracker=stages, estimator=stages, synthesiser=stages
    ) as run:
        regions = {result.frame.outside.regions async for result in run.results()}
        assert Status.SOURCES_CHANGED in [event.status async for event in run.events()]
    assert (regions, quest.listened) == ({frozenset({"eyes"})}, [True, False])


def test_a_stranger_is_explained_once_and_not_as_a_lost_face():
    watcher = FaceWatcher(enrolled=True)
    states = [FaceState(time_s, worn=True, stranger=True) for time_s in (0, 3, 4)]
    statuses = [event.status for state in states for event in watcher.changes(state)]
    assert statuses == [Status.HEADSET_ON, Status.STRANGER]
