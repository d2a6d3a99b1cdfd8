"""The stages of a run. Each default is imported and built when it is first needed, because that takes a while."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from barefaced.runtime.protocols import Estimator, Synthesiser, Tracker
from barefaced.runtime.result import Needs

if TYPE_CHECKING:
    from barefaced.face.profile import Profile


@dataclass
class Stages:
    profile: Profile | None
    fallback: str
    given_tracker: Tracker | None
    given_estimator: Estimator | None
    given_synthesiser: Synthesiser | None
    with_eyes: bool = False

    def prepare(self, needs: Needs) -> None:
        if self.with_eyes:
            from barefaced.tracking.eyes.tracker import warm_up_eyes

            warm_up_eyes()
        _ = self.tracker, Needs.EXPRESSION in needs and self.estimator, Needs.IMAGE in needs and self.synthesiser

    @cached_property
    def tracker(self) -> Tracker:
        if self.given_tracker is not None:
            return self.given_tracker
        from barefaced.tracking.tracker import FaceTracker

        return FaceTracker(self.profile)

    @cached_property
    def estimator(self) -> Estimator:
        if self.given_estimator is not None:
            return self.given_estimator
        from barefaced.expression.estimator import ExpressionEstimator

        return ExpressionEstimator(self.profile)

    @cached_property
    def synthesiser(self) -> Synthesiser:
        if self.given_synthesiser is not None:
            return self.given_synthesiser
        from barefaced.synthesis.fallback import Fallback
        from barefaced.synthesis.restorer import Restorer

        return Restorer(self.profile, fallback=Fallback(self.fallback))
