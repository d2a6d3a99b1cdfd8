"""Frames in, `FaceState` out: the one place where all that is known of the face is put together."""

from dataclasses import replace

import numpy as np

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Floats
from barefaced.face.eye import EyeReading, Side
from barefaced.face.features import gaze_of, lids_of, mouth_of
from barefaced.face.head import head_prior
from barefaced.face.outside import REGION_SHAPES, OutsideReading
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.rig import Rig
from barefaced.face.state import FaceState, Origin, Region
from barefaced.tracking.bare import BareTracker, FaceRule
from barefaced.tracking.eyes.pair import EyePair
from barefaced.tracking.heads import BareHead, HeadFollower, Wearer
from barefaced.tracking.likeness import Comparer
from barefaced.tracking.models import Models, load_models
from barefaced.tracking.owner import OwnerCheck
from barefaced.tracking.rectifier import Rectifier
from barefaced.tracking.upper_face import UpperFaceFiller
from barefaced.tracking.wearer import WearerNetwork
from barefaced.tracking.weights import WeightFitter
from barefaced.tracking.worn import WornTracker

_LONGEST_GAP_S = 1.0


class FaceTracker:
    """Give it the frames of one source, in order. A headset with no profile is `worn`, but not `tracked`.

    `rig` adds markers and calibrated eye cameras. `head_mounted` is for a camera whose picture a bare face fills, any
    way up. `face` chooses among several bare faces. Unless `owner_only` is False, a wearer who does not look
    like the profile is a `stranger`, and is not tracked.
    """

    def __init__(
        self,
        profile: Profile | None = None,
        *,
        models: Models | None = None,
        rig: Rig | None = None,
        head_mounted: bool = False,
        face: FaceRule = "largest",
        owner_only: bool = True,
    ) -> None:
        bare = BareTracker(models or load_models(), face=face, head_mounted=head_mounted)
        network = None if head_mounted else WearerNetwork()
        self._neutral = profile.neutral if profile else head_prior().reading
        self._heads = HeadFollower(bare, network, self._neutral, wearers_first=profile is not None)
        self._fitter, self._owner = WeightFitter(self._neutral), OwnerCheck()
        self._rectifier, self._eyes = Rectifier(rig), EyePair()
        self._worn: WornTracker | None = None
        self._upper: UpperFaceFiller | None = None
        if profile and network:
            self._worn = WornTracker(profile, bare.landmarker, rig)
            self._worn.warm_up(network)
            self._upper = UpperFaceFiller(profile)
        self._comparer = Comparer(profile) if profile and network and owner_only else None
        self._recentring = False
        self._ahead: dict[str, Floats] = {source: np.zeros(2) for source in ("outside", *Side)}
        self._last = FaceState(-np.inf)
        self._shape: tuple[int, ...] = ()

    def recentre_gaze(self) -> None:
        """Takes the gaze that eye cameras or outside trackers next report as straight ahead. Call from any thread."""
        self._recentring = True

    def track(self, frame: Frame) -> FaceState:
        elapsed_s = frame.time_s - self._last.time_s
        if frame.image.shape != self._shape or not 0 <= elapsed_s < _LONGEST_GAP_S:
            self._shape, elapsed_s, self._last = frame.image.shape, 1 / 30, FaceState(0, worn=self._last.worn)
            self._heads.forget()
        readings = self._eyes.track(self._rectifier(frame.eyes))
        frame, looking = self._recentred(frame, readings)
        following = self._last.worn and (self._last.tracked or self._last.stranger)
        prediction = self._worn.predict(frame.image, elapsed_s) if self._worn and following else None
        head = self._heads.follow(frame, prediction, stranger=self._last.stranger)
        state = FaceState(frame.time_s, worn=self._last.worn)
        if isinstance(head, Wearer):
            state = self._worn_state(frame, head, looking, elapsed_s)
            head = None if state.tracked else self._heads.bare_instead(frame)
        if head:
            self._recognise(frame, head)
            seen = Region(Origin.SEEN, head.presence)
            state = self._state(frame, head.pose, head.landmarks, head.presence)
            state = replace(state, eyes=seen, brows=seen, mouth=seen, cover=head.cover)
        if self._comparer:  # With the owner's own face in view, nobody else is looked for.
            self._heads.wearers_first = not (head and self._owner.confirmed)
        self._last = replace(state, eye_readings=readings)
        return _overruled(self._last, frame.outside) if frame.outside else self._last

    def _recentred(self, frame: Frame, readings: tuple[EyeReading | None, ...]) -> tuple[Frame, tuple[EyeReading, ...]]:
        """The frame, and the eye cameras that see an eye, with each gaze measured from its own straight ahead."""
        outside, seeing = frame.outside, [reading for reading in readings if reading and reading.ok]
        gazes: dict[str, Floats] = {eye.side: eye.gaze for eye in seeing}
        if outside and "eyes" in outside.regions:
            gazes["outside"] = outside.gaze
        if gazes and self._recentring:
            self._ahead, self._recentring = self._ahead | gazes, False
        if outside:
            frame = replace(frame, outside=replace(outside, gaze=outside.gaze - self._ahead["outside"]))
        return frame, tuple(replace(eye, gaze=eye.gaze - self._ahead[eye.side]) for eye in seeing)

    def _recognise(self, frame: Frame, head: BareHead) -> None:
        """A whole face is easier to recognise than half of one, so the owner is looked for before the headset is on."""
        if self._comparer and self._worn:
            self._owner.see(frame.time_s, head.pose)
            if head.cover and not self._owner.confirmed:
                mouth = mouth_of(head.pose.unproject(head.landmarks))
                log_odds = self._comparer.log_odds(frame.image, head.cover, head.pose, mouth)
                self._owner.weigh(log_odds, self._worn.fit_of(head.cover, head.pose, mouth))

    def _worn_state(self, frame: Frame, wearer: Wearer, seeing: tuple[EyeReading, ...], elapsed_s: float) -> FaceState:
        if self._worn is None or self._upper is None:
            return FaceState(frame.time_s, worn=True)
        head = self._worn.update(frame, wearer)
        if self._comparer:
            self._owner.see(frame.time_s, head.pose)
            if self._owner.is_due(head.fit, head.busy):
                log_odds = self._comparer.log_odds(frame.image, wearer.look.cover, head.pose, head.mouth)
                self._owner.weigh(log_odds, head.fit, head.lips_shown)
            if self._owner.stranger:
                return FaceState(frame.time_s, worn=True, stranger=True)
        upper = self._upper.fill(head.pose, head.mouth, seeing, frame.outside, frame.time_s, elapsed_s)
        landmarks = head.pose.project(upper.shape)
        landmarks[:, :2] += head.visible[:, None] * (head.lower[:, :2] - landmarks[:, :2])
        confidence = min(wearer.look.sighting.presence / 0.85, 1) * float(np.clip(0.2 + head.fit, 0.25, 1))
        state = self._state(frame, head.pose, landmarks, confidence)
        return replace(
            state, worn=True, eyes=upper.eyes, brows=upper.brows, mouth=head.mouth_region, cover=wearer.look.cover
        )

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
        )


def _overruled(state: FaceState, outside: OutsideReading) -> FaceState:
    """An outside tracker keeps reporting while the camera has lost the face, so this holds for such frames too."""
    weights, region = state.weights.copy(), Region(Origin.OUTSIDE_TRACKER, 1.0)
    for name in outside.regions:
        weights[REGION_SHAPES[name]] = outside.weights[REGION_SHAPES[name]]
    if "eyes" in outside.regions:
        state = replace(state, eyes=region, lids=outside.lids, gaze=outside.gaze)
    brows, mouth = (region if name in outside.regions else getattr(state, name) for name in ("brows", "mouth"))
    return replace(state, weights=weights, brows=brows, mouth=mouth)
