"""Adds what the chosen outside trackers say to the frames."""

import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.errors import ControlError
from barefaced.face.outside import REGION_SHAPES, OutsideReading, RegionName
from barefaced.runtime.controls import AUTO, Controls
from barefaced.runtime.events import Emit, Event, Status, monitor_for
from barefaced.runtime.protocols import OutsideTracker


def names_of(trackers: Iterable[OutsideTracker]) -> list[str]:
    names = [tracker.name for tracker in trackers]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ControlError(f"The tracker {twice[0]} is named twice. Remove one.")
    return names


class OutsideFeeds:
    """A tracker is never waited for. A region whose tracker is silent goes back to the cameras."""

    def __init__(self, trackers: tuple[OutsideTracker, ...], controls: Controls, emit: Emit) -> None:
        self.trackers, self._controls, self._emit = trackers, controls, emit
        self._in_use: dict[RegionName, OutsideTracker] = {}

    def listen(self, resources: ExitStack) -> None:
        for tracker in self.trackers:
            monitor = monitor_for(tracker, self._emit, Status.TRACKER_TROUBLE, Status.TRACKER_RECOVERED)
            resources.enter_context(tracker.listening(monitor))

    def paired(self, frame: Frame, *, bare: bool) -> Frame:
        """`bare` says that a face with no headset is in view: whatever a headset's tracker sees, it is not that."""
        if not self.trackers:
            return frame
        now_s, sources = time.perf_counter(), self._controls.sources
        heard = {tracker: reading for tracker in self.trackers if (reading := tracker.reading(now_s))}
        chosen: dict[RegionName, OutsideTracker] = {}
        for region in REGION_SHAPES:
            for tracker, reading in heard.items():
                by_default = sources[region] == AUTO and not (bare and tracker.in_headset)
                if region in reading.regions and (by_default or sources[region] == tracker.name):
                    chosen.setdefault(region, tracker)
        if chosen != self._in_use:
            self._in_use = chosen
            parts = (f"{region}: {chosen[region].name if region in chosen else 'camera'}" for region in REGION_SHAPES)
            self._emit(Event(Status.SOURCES_CHANGED, f"Now using {', '.join(parts)}."))
        if not chosen:
            return frame
        weights = np.sum([heard[tracker].weights * REGION_SHAPES[region] for region, tracker in chosen.items()], 0)
        eyes = heard[chosen.get("eyes") or next(iter(chosen.values()))]
        return replace(frame, outside=OutsideReading(frozenset(chosen), weights, eyes.lids, eyes.gaze))
