"""The neutral that was set, kept for the runs that follow."""

import barefaced
from barefaced import FaceState, Frame, Neutral, Result
from barefaced_bridge import Settings

_FRAMES, _STEP = 3, 4
"""They span the nine from which the running estimator takes its own, at a third of the memory."""


class Resting:
    """A neutral is one person's as one camera sees them, so it holds only while the profile and the input do."""

    def __init__(self) -> None:
        self._seen: list[tuple[Frame, FaceState]] = []
        self._count, self._holds_for = _FRAMES * _STEP, _scene(Settings())

    def begin(self, settings: Settings) -> None:
        self._seen, self._count, self._holds_for = [], 0, _scene(settings)

    def see(self, result: Result) -> None:
        if self._count < _FRAMES * _STEP and result.state.tracked:
            if self._count % _STEP == 0:
                self._seen.append((result.frame, result.state))
            self._count += 1

    def neutral_for(self, settings: Settings) -> Neutral | None:
        """Slow, so call it on a thread."""
        return barefaced.clip_neutral(list(self._seen)) if _scene(settings) == self._holds_for else None


def _scene(settings: Settings) -> object:
    return settings.profile, settings.input, settings.mirror.input
