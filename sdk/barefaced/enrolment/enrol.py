"""A bare-face recording in, a profile out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.capture.frame import Frame
from barefaced.enrolment.extending import as_shot, check_same_person, resized
from barefaced.enrolment.guide import EnrolmentGuide, Guidance
from barefaced.enrolment.pool import Pool, Shot
from barefaced.enrolment.reconstruction import reconstruct_head, resting_shape
from barefaced.enrolment.screening import advice_for, most_varied, unspoilt
from barefaced.errors import EnrolmentError
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, cut, shifting
from barefaced.face.fields import blur, ramp
from barefaced.face.head import pose_of
from barefaced.face.mesh import OUTER_LIPS
from barefaced.face.profile import Profile
from barefaced.face.views import MAP_SIZE, View
from barefaced.synthesis.room import Room, clear_of_people
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.finder import NEAR_SIDES, find_wearer
from barefaced.tracking.matte import cut_out
from barefaced.tracking.models import Models, load_models
from barefaced.tracking.wearer import WearerNetwork

_FEWEST_FRAMES = 5
_SHORTEST_STEP_S = 1 / 35  # A faster camera shows nothing more.
_WEARER_STEP_S = 0.5
_ROOM_STEP = 4
_MARGIN_MM = 15
_VIEW_BYTES, _MOST_VIEWS = 150 << 20, 160


@dataclass(frozen=True)
class EnrolmentProgress:
    stage: str
    frames: int
    """How many have been read."""
    fraction: float | None
    """Of this stage; None while a recording is being read with no guide, for its length is unknown here."""
    guidance: Guidance | None = None
    """While a guide is leading the recording."""


@dataclass(frozen=True)
class Enrolment:
    profile: Profile
    advice: tuple[str, ...]
    """What the recording lacks, each as something to do in the next: "turn left", "blink"."""


def enrol(
    frames: Iterable[Frame],
    *,
    progress: Callable[[EnrolmentProgress], None] | None = None,
    models: Models | None = None,
    guide: EnrolmentGuide | None = None,
    extend: Profile | None = None,
) -> Enrolment:
    """Takes a second or more of one person's bare face. Raises `EnrolmentError` where there is none.

    With `extend`, a profile of the same person, the new one has the most varied views of both. To cancel, raise from
    `progress`.
    """
    report = progress or (lambda _: None)
    network = WearerNetwork()
    shots, room, count = _read(frames, _Reading(BareTracker(models or load_models()), network), guide, report)
    neutral = extend.neutral if extend else resting_shape([shot.landmarks for shot in shots])
    earlier = {as_shot(view): view for view in extend.views} if extend else {}
    if extend:
        check_same_person(extend, shots, network)
        shots = [*earlier, *(resized(shot, len(extend.views[0].image)) for shot in shots)]
    shots = most_varied(shots, min(_MOST_VIEWS, _VIEW_BYTES // (4 * len(shots[0].image) ** 2)))
    views = []
    while shots:  # Each shot goes as its view is made, or the two together would double the memory.
        shot = shots.pop(0)
        views.append(earlier.get(shot) or _view(shot, neutral, network, room))
        report(EnrolmentProgress("cutting out", count, len(views) / (len(views) + len(shots))))
    profile = Profile(
        head=reconstruct_head([view.landmarks for view in views], neutral),
        neutral=neutral,
        views=tuple(views),
        room=room,
    )
    return Enrolment(profile, advice_for(views, neutral))


class _Reading:
    """The pass through the recording."""

    def __init__(self, tracker: BareTracker, network: WearerNetwork) -> None:
        self._tracker, self._network = tracker, network
        self.pool, self.room = Pool(), Room()
        self.frames = self._bare = self._worn = 0
        self._last_s, self._looked_s = -np.inf, -np.inf
        self.landmarks: Floats | None = None
        """Of the bare face in the latest frame, if it had one."""
        self.wearing = False

    def add(self, frame: Frame) -> None:
        self.frames += 1
        if 0 < frame.time_s - self._last_s < _SHORTEST_STEP_S:
            return
        self._last_s, self.landmarks = frame.time_s, None
        found = self._tracker.follow(frame.image) or self._tracker.find(frame.image)
        if found is None:
            if abs(frame.time_s - self._looked_s) >= _WEARER_STEP_S:
                self._looked_s = frame.time_s
                self.wearing = find_wearer(self._network, frame.image, NEAR_SIDES) is not None
                self._worn += self.wearing
            return
        pose = pose_of(found[0])
        shot, rooms_turn = self.pool.wanted(frame.image, found[0], pose), self._bare % _ROOM_STEP == 0
        if shot or rooms_turn or self.wearing:  # A frame of which nothing is kept need not be searched for a headset.
            look = self._network.look(frame.image, pose)
            self.wearing = bool(look.wears_headset)
            if self.wearing:
                self._worn += 1
                return
            if shot:
                self.pool.add(shot)
            if rooms_turn:
                self.room.observe(frame.image, look.cover, clear_of_people(look.cover))
        self.landmarks = found[0]
        self._bare += 1

    def check(self) -> None:
        if self._bare >= _FEWEST_FRAMES and self._bare > self._worn / 10:
            return
        if self._worn:
            raise EnrolmentError("The face in the recording wears a headset: take it off, and record again.")
        if self._bare:
            raise EnrolmentError("The recording shows a face too briefly: record it for a second or more.")
        raise EnrolmentError("No face was found in the recording: face the camera in good light, and record again.")


def _read(
    frames: Iterable[Frame],
    reading: _Reading,
    guide: EnrolmentGuide | None,
    report: Callable[[EnrolmentProgress], None],
) -> tuple[list[Shot], Image, int]:
    """The shots that are fit to use, the room, and the number of frames."""
    for frame in frames:
        reading.add(frame)
        guidance = guide.observe(frame, reading.landmarks, worn=reading.wearing) if guide else None
        report(EnrolmentProgress("reading", reading.frames, guidance.fraction if guidance else None, guidance))
        if guide and guide.finished:
            break
    reading.check()
    return unspoilt(reading.pool.shots), cv2.merge([reading.room.plate, reading.room.known]), reading.frames


def _view(shot: Shot, neutral: Floats, network: WearerNetwork, room: Image) -> View:
    """Where the network takes part of the room for hair, the room's own picture puts it right."""
    cover = network.look(shot.image, pose_of(shot.landmarks)).cover
    rough = np.minimum(cover.person + cover.headset, 1)
    behind = cut(room, chain(cover.map_from_image, shot.crop), MAP_SIZE, cv2.BORDER_CONSTANT)
    unlike = blur(cv2.absdiff(behind[..., :3], cover.picture).max(2).astype(np.float32), 0.7)
    rough *= 1 - (behind[..., 3] == 255) * ramp(unlike, 14, 7) * ramp(rough, 0.995, 0.97)
    return _narrowed(View(cut_out(shot.image, rough), pose_of(shot.landmarks, neutral), shot.landmarks))


def _narrowed(view: View) -> View:
    """Without what lies to the sides of the head and its hair, which is a third of a run's largest use of memory."""
    face, margin = view.landmarks[:, :2].astype(int), round(_MARGIN_MM * view.pose.px_per_mm)
    down_to_mouth = view.image[: face[OUTER_LIPS, 1].max(), :, 3] > 127
    columns = np.r_[np.flatnonzero(down_to_mouth.any(0)), face[:, 0]]
    left, right = max(columns.min() - margin, 0), columns.max() + margin
    move = shifting(-left, 0)
    return View(view.image[:, left:right].copy(), view.pose.moved(move), carry(move, view.landmarks))
