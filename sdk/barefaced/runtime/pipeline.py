"""The three loops of a run, one for each thread: capture, tracking with expression, and synthesis.

Expression follows tracking on the same thread because it is short: a hop would only add to the curves' delay.
"""

import time
from collections.abc import Generator
from dataclasses import dataclass, replace

from barefaced.capture.eye_cameras import EyeCameras
from barefaced.capture.frame import Frame
from barefaced.capture.pacer import Pacer
from barefaced.runtime.events import Emit, FaceWatcher, Status, monitor_for
from barefaced.runtime.eye_feeds import EyeFeeds
from barefaced.runtime.eye_watcher import EyeWatcher
from barefaced.runtime.mailbox import Mailbox
from barefaced.runtime.outlets import Outlet
from barefaced.runtime.outside_feeds import OutsideFeeds
from barefaced.runtime.protocols import Source
from barefaced.runtime.result import Needs, Result
from barefaced.runtime.silence import SILENCE_S, STEP_S, easing_to_rest
from barefaced.runtime.stages import Stages
from barefaced.runtime.stats import Meter, work_clock
from barefaced.runtime.thrift import Thrift

_HEAD_START_S = 0.001
"""For tracking, which would otherwise often wait for its core while a file's next frame is decoded."""


@dataclass(frozen=True)
class _Job:
    result: Result
    outlets: list[Outlet]
    compute_s: float


class Pipeline:
    def __init__(
        self, source: Source, stages: Stages, meter: Meter, emit: Emit, eyes: EyeCameras | None, outside: OutsideFeeds
    ) -> None:
        self.outlets: tuple[Outlet, ...] = ()
        """Replaced on the event loop and never changed, so that the threads need no lock."""
        self._source, self._stages, self._meter, self._emit = source, stages, meter, emit
        self._monitor = monitor_for(source, emit, Status.SOURCE_TROUBLE, Status.SOURCE_RECOVERED)
        self._silence = monitor_for(source, emit, Status.SOURCE_TROUBLE, Status.SOURCE_RECOVERED)
        self.stopping = self._monitor.stopping
        self.source_error: Exception | None = None
        self.eye_feeds, self._eye_watcher = EyeFeeds(eyes, emit), EyeWatcher(eyes)
        self.outside = outside
        self._frames: Mailbox[Frame] = Mailbox(1)
        self._jobs: Mailbox[_Job] = Mailbox(1)

    @property
    def _whole(self) -> bool:
        """Whether every frame is processed, by waiting where a live run would drop."""
        return not (self._source.live or any(outlet.live for outlet in self.outlets))

    def attach(self, outlet: Outlet) -> None:
        self.outlets = (*self.outlets, outlet)

    def detach(self, outlet: Outlet) -> None:
        self.outlets = tuple(other for other in self.outlets if other is not outlet)
        outlet.mailbox.close()

    def stop(self) -> None:
        """Ends the input. What was captured still flows to the end."""
        self.stopping.set()
        self._frames.close()
        for outlet in self.outlets:
            outlet.mailbox.release()

    def capture(self) -> None:
        pacer, frames = Pacer(self.stopping), None
        try:
            frames = self._source.frames(self._monitor)
            for frame in frames:
                if self._stages.read_ahead(frame, self.stopping):
                    pacer.reset()
                    frame = replace(frame, arrived_s=time.perf_counter())
                if (whole := self._whole) and not self.outside.trackers:  # Those speak of the present.
                    pacer.reset()
                elif not self._source.live:
                    pacer.wait(frame.time_s)
                    frame = replace(frame, arrived_s=time.perf_counter())
                if self.stopping.is_set():
                    break
                self._meter.drop("tracking", self._frames.put(frame, wait=whole))
                if not (whole or self._source.live):
                    time.sleep(_HEAD_START_S)
        except Exception as error:
            self.source_error = error
        finally:
            self._frames.close()
            if isinstance(frames, Generator):
                frames.close()

    def track(self) -> None:
        watcher, last = FaceWatcher(enrolled=self._stages.profile is not None), None
        try:
            while (frame := self._next_frame(last)) is not None:
                bare = last is not None and last.state.tracked and not last.state.worn
                frame, outlets = self.outside.paired(self.eye_feeds.paired(frame), bare=bare), self.outlets
                last, compute_s = self._analyse(frame, any(Needs.EXPRESSION in outlet.needs for outlet in outlets))
                self._offer(last, [outlet for outlet in outlets if Needs.IMAGE not in outlet.needs])
                if viewers := [outlet for outlet in outlets if Needs.IMAGE in outlet.needs]:
                    self._meter.drop("synthesis", self._jobs.put(_Job(last, viewers, compute_s), wait=self._whole))
                else:
                    self._finished(frame, compute_s)
                for event in watcher.changes(last.state):
                    self._emit(event)
                for event in self._eye_watcher.changes(last.state.eye_readings, worn=last.state.worn):
                    self._emit(event)
        except BaseException:
            self.stop()
            raise
        finally:
            self._jobs.close()

    def synthesise(self) -> None:
        thrift = Thrift()
        try:
            for job in self._jobs:
                synthesiser = self._stages.synthesiser_for(job.result.frame)
                thrift.update(job.result.frame.time_s, self._meter.dropped_at("tracking", "synthesis"))
                thrift.steer(synthesiser)
                started_s = work_clock()
                image = synthesiser.restore(job.result.frame.within_clip(), job.result.state)
                self._finished(job.result.frame, job.compute_s + self._time("synthesis", started_s))
                self._offer(job.result.with_image(image), job.outlets)
        except BaseException:
            self._jobs.close()
            self.stop()
            raise

    def _analyse(self, frame: Frame, with_expression: bool) -> tuple[Result, float]:
        own, tracker, started_s = frame.within_clip(), self._stages.tracker_for(frame), work_clock()
        state = tracker.track(own)
        compute_s = self._time("tracking", started_s)
        self._meter.saw(frame.time_s, tracked=state.tracked, new_clip=bool(frame.place and not frame.place.index))
        if not with_expression:
            return Result(frame, state), compute_s
        estimator, started_s = self._stages.estimator_for(frame), work_clock()
        return Result(frame, state, estimator.estimate(own, state)), compute_s + self._time("expression", started_s)

    def _next_frame(self, last: Result | None) -> Frame | None:
        """While a live source is silent, live outputs of curves are eased to rest instead of left frozen."""
        if last is None or not self._source.live:
            return self._frames.get()
        fillers, timeout_s = easing_to_rest(last), SILENCE_S
        while True:
            try:
                frame = self._frames.get(timeout_s)
            except TimeoutError:
                self._meter.saw(last.frame.time_s + time.perf_counter() - last.frame.arrived_s, tracked=False)
                if (filler := next(fillers, None)) is not None:
                    self._offer(filler, [out for out in self.outlets if out.live and out.needs == Needs.EXPRESSION])
                elif not self._monitor.troubled:
                    self._silence.trouble(f"{self._source} has stopped sending pictures. Check its cable or network.")
                timeout_s = STEP_S if filler else SILENCE_S
                continue
            if frame is not None:
                self._silence.recovered(f"{self._source} is sending pictures again.")
            return frame

    def _offer(self, result: Result, outlets: list[Outlet]) -> None:
        for outlet in outlets:
            outlet.offer(result, wait=self._whole)

    def _time(self, stage: str, started_s: float) -> float:
        self._meter.time(stage, seconds := work_clock() - started_s)
        return seconds

    def _finished(self, frame: Frame, compute_s: float) -> None:
        self._meter.time("compute", compute_s)
        self._meter.time("latency", time.perf_counter() - frame.arrived_s)
