"""Decides which way up and which way round a camera is, from several pictures rather than one."""

from collections import defaultdict

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import Mount, Side
from barefaced.tracking.eyes.features import Pyramid
from barefaced.tracking.eyes.search import Candidate, search, search_around

_REVIEWS = 8
_AN_EYE = 1.5
"""The presence that a candidate needs."""
_WORST = -4.0
"""The merit of a way of lying that a search did not come up with."""

_Way = tuple[bool, bool, int]


class Bearings:
    """Each look at a picture is a vote on every way in which the eye may lie."""

    def __init__(self, side: Side, mount: Mount | None) -> None:
        self._side, self._expected = side, mount or Mount()
        self._fixed = mount is not None and not mount.found
        self._votes: defaultdict[_Way, float] = defaultdict(float)
        self._looks = 0
        self._first_turn: float | None = None
        self._contrary = 0.0

    @property
    def settled(self) -> bool:
        return self._looks >= _REVIEWS

    @property
    def contrary(self) -> float:
        """The log odds that the picture is of the other hand than expected: mirrored, or of the other eye."""
        return self._contrary / max(self._looks, 1)

    def find(self, pyramid: Pyramid) -> Candidate | None:
        turns = np.array([-20, 0, 20]) if self._fixed else np.arange(0, 360, 45)
        return self._vote(search(pyramid, list(self._expected.rotation_deg + turns), (False, True)))

    def review(self, pyramid: Pyramid, corners: Floats, flipped: bool, iris: Floats) -> Candidate | None:
        """Look again where the eye was found."""
        turn = Mount.from_corners(corners, flipped, self._side).rotation_deg
        width = float(np.linalg.norm(corners[1] - corners[0]))
        turns = [turn] if self._fixed else [turn, turn + 180]
        return self._vote(search_around(pyramid, [iris], [width, 1.4 * width], turns, (False, True)))

    def _vote(self, candidates: list[Candidate]) -> Candidate | None:
        allowed = [c for c in candidates if self._doubt(c) < np.inf]
        if not any(c.presence > _AN_EYE for c in allowed):
            return None
        self._looks += 1
        for sign, mirrored in ((1, not self._expected.mirrored), (-1, self._expected.mirrored)):
            merits = [c.merit for c in candidates if self._mount(c).mirrored == mirrored]
            self._contrary += sign * max([_WORST, *merits])
        allowed.sort(key=lambda c: self._doubt(c) - c.merit)
        best: dict[_Way, Candidate] = {}
        for candidate in allowed:
            best.setdefault(self._way(candidate), candidate)
        for way in self._votes:
            self._votes[way] *= 0.7  # the first pictures are often badly exposed
        for way, candidate in best.items():
            self._votes[way] += max(candidate.merit - self._doubt(candidate) - _WORST, 0)
        leader = best.get(max(self._votes, key=self._votes.__getitem__))
        return leader if leader and leader.presence > 0 else None

    def _mount(self, candidate: Candidate) -> Mount:
        return Mount.from_corners(candidate.corners, candidate.flipped, self._side)

    def _way(self, candidate: Candidate) -> _Way:
        turn = self._mount(candidate).rotation_deg
        if self._first_turn is None:
            self._first_turn = turn
        return candidate.cascade.oblique, candidate.flipped, round((turn - self._first_turn) / 90) % 4

    def _doubt(self, candidate: Candidate) -> float:
        """The log odds against an eye that lies like this, before looking."""
        mount = self._mount(candidate)
        turned, mirrored = mount.turn_from(self._expected) > 45, mount.mirrored != self._expected.mirrored
        # One picture can mislead about the hand, so the first looks are trusted less.
        doubt = 2.5 * turned + (0.6 + 1.6 / max(self._looks, 1)) * mirrored
        if self._fixed and doubt:
            return np.inf
        return doubt + 0.5 * candidate.cascade.oblique
