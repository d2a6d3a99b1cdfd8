"""Pairs an eye camera's pictures with the face camera's by time, whatever their rates."""

from collections import deque
from dataclasses import dataclass

from barefaced.face.arrays import Image

STALE_S = 0.25
"""A picture further than this from a frame is not paired with it."""
KEPT = 256
"""Over a second of the fastest cameras, which bounds how far back a clock offset can reach."""
_SKIPPED = 32


@dataclass(frozen=True, eq=False)
class Shot:
    time_s: float
    images: list[Image]
    """One for each eye in the stream."""


class EyeTimeline:
    def __init__(self) -> None:
        self._shots: deque[Shot] = deque(maxlen=KEPT)
        self._handed: Shot | None = None

    def add(self, shot: Shot) -> None:
        self._shots.append(shot)

    def reaches(self, time_s: float) -> bool:
        """Whether no later picture could be nearer to this time."""
        return bool(self._shots) and self._shots[-1].time_s >= time_s

    def at(self, time_s: float) -> list[Shot]:
        """The pictures not yet handed out, up to the nearest, which is last. It never steps back.

        With no new one, the nearest is given again. With none near enough, the list is empty.
        """
        shots: list[Shot] = []
        while len(self._shots) > 1 and abs(self._shots[1].time_s - time_s) <= abs(self._shots[0].time_s - time_s):
            shots.append(self._shots.popleft())
        if not self._shots or abs(self._shots[0].time_s - time_s) > STALE_S:
            return []
        skipped = [shot for shot in shots if shot is not self._handed and time_s - shot.time_s <= STALE_S]
        self._handed = self._shots[0]
        return [*skipped[-_SKIPPED:], self._handed]
