"""The stages of a run. Each default is imported and built when it is first needed, because that takes a while."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from barefaced.errors import SourceError
from barefaced.runtime.controls import Steering
from barefaced.runtime.options import Options
from barefaced.runtime.protocols import Estimator, Synthesiser, Tracker
from barefaced.runtime.result import Needs

if TYPE_CHECKING:
    from barefaced.capture.base import Capture
    from barefaced.capture.frame import Frame
    from barefaced.expression.neutral import Neutral
    from barefaced.face.profile import Profile
    from barefaced.face.state import FaceState
    from barefaced.tracking.models import Models


@dataclass
class Stages:
    """The `..._for` methods give the stage for a frame: new at each file of a batch, and under the controls."""

    profile: Profile | None
    options: Options
    steering: Steering
    given_tracker: Tracker | None
    given_estimator: Estimator | None
    given_synthesiser: Synthesiser | None
    with_eyes: bool = False
    _clips: dict[str, object] = field(default_factory=dict)
    _medians: WeakKeyDictionary[Capture, Neutral | None] = field(default_factory=WeakKeyDictionary)
    _median: Neutral | None = None

    def prepare(self, needs: Needs) -> None:
        if self.with_eyes:
            from barefaced.tracking.eyes.tracker import warm_up_eyes

            warm_up_eyes()
        _ = self.tracker, Needs.EXPRESSION in needs and self.estimator, Needs.IMAGE in needs and self.synthesiser

    def release(self) -> None:
        """They hold some 30 MB, which Python's collector does not count, and so is in no hurry to free."""
        for stage in ("tracker", "estimator", "synthesiser", "_models"):
            vars(self).pop(stage, None)

    def read_ahead(self, frame: Frame, stopping: threading.Event) -> bool:
        """Finds a clip's median before its first frame is let in, if that is wanted. Returns whether it did."""
        # A lone picture is its own median, against which it would show no expression at all.
        if self.options.neutral != "clip" or not (place := frame.place) or place.index or place.clip.frame_count == 1:
            return False
        from barefaced.expression.neutral import clip_neutral

        self._medians[place.clip] = clip_neutral(self._first_pass(place.clip, stopping))
        return True

    def tracker_for(self, frame: Frame) -> Tracker:
        self._enter("tracker", frame)
        self.steering.tracker(self.tracker)
        return self.tracker

    def estimator_for(self, frame: Frame) -> Estimator:
        if self._enter("estimator", frame) and frame.place and self.options.neutral == "clip":
            self._median = self._medians.get(frame.place.clip)
            vars(self).pop("estimator", None)
        self.steering.estimator(self.estimator)
        return self.estimator

    def synthesiser_for(self, frame: Frame) -> Synthesiser:
        self._enter("synthesiser", frame)
        self.steering.synthesiser(self.synthesiser)
        return self.synthesiser

    def _enter(self, stage: str, frame: Frame) -> bool:
        """Whether the frame is the stage's first of its clip. A stage that has seen another clip is let go."""
        clip = frame.place and frame.place.clip
        if self._clips.get(stage) is clip:
            return False
        if stage in self._clips:
            vars(self).pop(stage, None)
        self._clips[stage] = clip
        return True

    def _first_pass(self, clip: Capture, stopping: threading.Event) -> Iterator[tuple[Frame, FaceState]]:
        from barefaced.capture.monitor import Monitor

        tracker = self._new_tracker()
        with suppress(SourceError), closing(clip.frames(Monitor())) as frames:  # The second pass reports it.
            for frame in frames:
                if stopping.is_set():
                    return
                yield frame, tracker.track(frame)

    @cached_property
    def _models(self) -> Models:
        from barefaced.tracking.models import load_models

        return load_models()

    def _new_tracker(self) -> Tracker:
        from barefaced.tracking.tracker import FaceTracker

        options = self.options
        return FaceTracker(
            self.profile,
            models=self._models,
            rig=options.rig,
            head_mounted=options.head_mounted,
            face=options.face,
            owner_only=options.owner_only,
        )

    @cached_property
    def tracker(self) -> Tracker:
        return self._new_tracker() if self.given_tracker is None else self.given_tracker

    @cached_property
    def estimator(self) -> Estimator:
        if self.given_estimator is not None:
            return self.given_estimator
        from barefaced.expression.estimator import ExpressionEstimator

        options = self.options
        neutral = self._median if options.neutral == "clip" else options.neutral
        return ExpressionEstimator(
            self.profile, model=options.model, neutral=neutral, head_mounted=options.head_mounted
        )

    @cached_property
    def synthesiser(self) -> Synthesiser:
        if self.given_synthesiser is not None:
            return self.given_synthesiser
        from barefaced.synthesis.restorer import Restorer

        return Restorer(self.profile, in_place=self.options.in_place)
