"""Decides which neutral is in force: the one set on command, the one given, the profile's, or the stream's."""

import threading
from dataclasses import replace

from barefaced.expression.default_model import DefaultModel
from barefaced.expression.neutral import Neutral, median_of, profile_features
from barefaced.expression.neutral_finder import NeutralFinder
from barefaced.face.head import head_prior
from barefaced.face.profile import Profile

_SET_FRAMES = 9


class RestingFace:
    def __init__(self, model: DefaultModel, profile: Profile | None, given: Neutral | None, features: bool) -> None:
        self.neutral = given or Neutral(profile.neutral if profile else head_prior().reading)
        if features and profile and self.neutral.features is None:
            self.neutral = replace(self.neutral, features=profile_features(profile))
        self._finder = None if given or profile else NeutralFinder(model)
        self._asked = threading.Event()
        self._held: list[Neutral] | None = None

    def ask(self) -> None:
        """The only method that another thread may call."""
        self._asked.set()

    def update(self, time_s: float, face: Neutral, angles: tuple[float, ...]) -> Neutral:
        if self._asked.is_set():
            self._asked.clear()
            self._finder, self._held = None, []
        if self._held is not None and len(self._held) < _SET_FRAMES:
            self._held.append(face)
            held = median_of(self._held)
            self.neutral = held if held.features is not None else replace(self.neutral, shape=held.shape)
        elif self._finder and self._finder.wants(time_s):
            self.neutral = self._finder.add(time_s, face, angles)
        return self.neutral
