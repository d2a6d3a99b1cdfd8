"""Frames in, `FaceState` out: decides whether there is a bare face, a worn one or none, and follows it."""

from dataclasses import replace

import cv2
import numpy as np

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import crop_at, cut
from barefaced.face.eye import EyeReading
from barefaced.face.features import gaze_of, lids_of
from barefaced.face.head import head_prior, pose_of
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.state import FaceState, Origin, Region
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.eyes.pair import EyePair
from barefaced.tracking.finder import FAR_SIDES, NEAR_SIDES, confirm_wearer, find_wearer
from barefaced.tracking.models import Models, load_models
from barefaced.tracking.upper_face import UpperFaceFiller
from barefaced.tracking.wearer import Look, WearerNetwork
from barefaced.tracking.weights import WeightFitter
from barefaced.tracking.worn import WornTracker

_BRIDGE_S = 0.5
_CHECK_S = 0.4  # How often a bare face is checked for a headset, unless its eyes change first.
_SIGHTED = 0.45


class FaceTracker:
    """Give it the frames of one source, in order. A headset with no profile is `worn`, but not `tracked`."""

    def __init__(self, profile: Profile | None = None, *, models: Models | None = None) -> None:
        self._bare, self._network, self._eyes = BareTracker(models or load_models()), WearerNetwork(), EyePair()
        self._neutral = profile.neutral if profile else head_prior().reading
        self._fitter = WeightFitter(self._neutral)
        self._enrolled = (WornTracker(profile, self._bare.landmarker), UpperFaceFiller(profile)) if profile else None
        self._last = FaceState(-np.inf)
        self._shape: tuple[int, ...] = ()
        self._wearer: Look | None = None
        self._sighted_s = self._checked_s = -np.inf
        self._checked_eyes: Image | None = None
        self._searches = 0

    def track(self, frame: Frame) -> FaceState:
        elapsed_s = frame.time_s - self._last.time_s
        if frame.image.shape != self._shape or not 0 <= elapsed_s < 1:
            self._shape, self._searches, elapsed_s = frame.image.shape, 0, 1 / 30
            self._forget()
        readings = self._eyes.track(frame.eyes)
        state = (
            self._follow_wearer(frame, readings, elapsed_s)
            or self._with_bare(frame, self._bare.follow(frame.image), readings)
            or self._search(frame, readings)
            or FaceState(frame.time_s, worn=self._last.worn)
        )
        self._last = replace(state, eye_readings=readings)
        return self._last

    def _forget(self) -> None:
        self._wearer, self._checked_eyes = None, None
        self._bare.forget()
        if self._enrolled:
            self._enrolled[0].forget()

    def _search(self, frame: Frame, readings: tuple[EyeReading | None, ...]) -> FaceState | None:
        """Small and very large heads cost more to look for, so after the first frame they take turns."""
        turn, self._searches = self._searches, self._searches + 1
        if self._enrolled and (look := find_wearer(self._network, frame.image, NEAR_SIDES)):
            return self._start_wearer(frame, look, readings)
        if state := self._with_bare(frame, self._bare.find(frame.image), readings):
            return state
        far = (
            FAR_SIDES
            if turn == 0
            else [side for side, every in zip(FAR_SIDES, (1, 4, 15), strict=True) if turn % every == 0]
        )
        look = find_wearer(self._network, frame.image, [*(() if self._enrolled else NEAR_SIDES), *far])
        return look and self._start_wearer(frame, look, readings)

    def _with_bare(
        self, frame: Frame, found: tuple[Floats, float] | None, readings: tuple[EyeReading | None, ...]
    ) -> FaceState | None:
        """The landmark network will find a face under a headset too, so the wearer network has the last word."""
        if found is None:
            self._checked_eyes = None
            return None
        landmarks, presence = found
        pose, cover = pose_of(landmarks, self._neutral), None
        eyes = cut(frame.image, crop_at(pose.origin_px, 110 * pose.px_per_mm, -pose.angles[2], 12), 12)
        changed = self._checked_eyes is None or cv2.absdiff(eyes, self._checked_eyes).mean() > 14
        if changed or frame.time_s - self._checked_s > _CHECK_S:
            self._checked_s, self._checked_eyes = frame.time_s, eyes
            look = self._network.look(frame.image, pose)
            if look.wears_headset and (wearer := confirm_wearer(self._network, frame.image, look.sighting.pose)):
                return self._start_wearer(frame, wearer, readings)
            cover = look.cover
        seen = Region(Origin.SEEN, presence)
        return replace(self._state(frame, pose, landmarks, presence), eyes=seen, brows=seen, mouth=seen, cover=cover)

    def _start_wearer(self, frame: Frame, look: Look, readings: tuple[EyeReading | None, ...]) -> FaceState:
        self._forget()
        return self._with_wearer(frame, look, True, readings, 1 / 30)

    def _follow_wearer(
        self, frame: Frame, readings: tuple[EyeReading | None, ...], elapsed_s: float
    ) -> FaceState | None:
        if self._wearer is None:
            return None
        expected = (self._enrolled and self._enrolled[0].predict(frame.image, elapsed_s)) or self._wearer.sighting.pose
        look = self._network.look(frame.image, expected)
        sighted = look.sighting.presence > _SIGHTED
        if sighted and not look.wears_headset:
            self._bare.expect(look.sighting.pose.project(self._neutral))
            if found := self._bare.follow(frame.image):
                self._forget()
                return self._with_bare(frame, found, readings)
            sighted = False
        if not sighted or abs(expected.step_to(look.sighting.pose)[3:]).max() > 15:
            # A cut, or a move too quick to follow.
            if again := (sighted and confirm_wearer(self._network, frame.image, look.sighting.pose)) or find_wearer(
                self._network, frame.image, NEAR_SIDES
            ):
                return self._start_wearer(frame, again, readings)
            still_there = look.cover.headset.sum() > 0.4 * self._wearer.cover.headset.sum()
            if not still_there or frame.time_s - self._sighted_s > _BRIDGE_S:
                self._forget()
                return None
            sighted = False
        return self._with_wearer(frame, look, sighted, readings, elapsed_s)

    def _with_wearer(
        self, frame: Frame, look: Look, sighted: bool, readings: tuple[EyeReading | None, ...], elapsed_s: float
    ) -> FaceState:
        if sighted:
            self._wearer, self._sighted_s = look, frame.time_s
        if self._enrolled is None:
            return FaceState(frame.time_s, worn=True)
        worn, filler = self._enrolled
        head = worn.update(frame, look, sighted)
        upper = filler.fill(head.pose, head.mouth, readings, frame.time_s, elapsed_s)
        landmarks = head.pose.project(upper.shape)
        landmarks[:, :2] += head.visible[:, None] * (head.lower - landmarks[:, :2])
        confidence = min(look.sighting.presence / 0.85, 1) * float(np.clip(0.5 + head.likeness, 0.25, 1))
        state = self._state(frame, head.pose, landmarks, confidence)
        return replace(state, worn=True, eyes=upper.eyes, brows=upper.brows, mouth=head.mouth_region, cover=look.cover)

    def _state(self, frame: Frame, pose: Pose, landmarks: Floats, confidence: float) -> FaceState:
        shape = pose.unproject(landmarks)
        return FaceState(
            frame.time_s,
            tracked=True,
            confidence=confidence,
            pose=pose,
            landmarks=landmarks,
            gaze=gaze_of(shape),
            lids=lids_of(shape, self._neutral),
            weights=self._fitter.fit(shape),
            scores=self._bare.landmarker.score(landmarks),
        )
