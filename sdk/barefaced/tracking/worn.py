"""Follows a head in a headset, from the frame in which it is first seen until it is lost."""

import copy
from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, cut, invert, shifting, within
from barefaced.face.features import mouth_of
from barefaced.face.fields import blur, grow, ramp, sample
from barefaced.face.mesh import OUTER_LIPS
from barefaced.face.pose import Pose
from barefaced.face.profile import Profile
from barefaced.face.reposing import Reposing, preview
from barefaced.face.rig import Rig
from barefaced.face.state import Cover, Origin, Region
from barefaced.face.views import MAP_SIZE, Chooser, describe, emphasis
from barefaced.tracking.alignment import Aligner
from barefaced.tracking.fusion import PoseFilter
from barefaced.tracking.heads import Prediction, Wearer
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.motion import RigidPoints, warm_up_motion
from barefaced.tracking.mouth import read_lower_face
from barefaced.tracking.relay import Relay
from barefaced.tracking.wearer import WearerNetwork

_PIXEL_TRUST = 0.19  # Neighbouring pixels err together, so each counts for less than one.
_ALIGN_EVERY_S, _BRISK_MM, _SETTLED_MM, _FAR_DEG = 0.075, 1.5, 1.2, 10
_SOON_S, _NOSE_MM = 0.025, (0, -25, 20)
_NODS, _GOOD_FIT = np.outer([0, -1, 1], [14, 0, 0, 0, -7, 0]), 0.76
_FIRST_BLURS = (2.0, 1.4, 1.0, 0.8)  # The seat is unknown in the first frame, so alignment starts coarse.


@dataclass(frozen=True, eq=False)
class WornHead:
    pose: Pose
    lower: Floats
    """(478, 3): the landmarks as the picture shows them."""
    visible: Floats
    """(478,): how far each of them is really seen."""
    mouth: Floats
    fit: float
    """The correlation of the aligned references with the picture."""
    lips_shown: float
    busy: bool
    """Whether the landmark network ran, so that work which can wait should."""

    @property
    def mouth_region(self) -> Region:
        return Region(Origin.SEEN, self.lips_shown) if self.lips_shown > 0.5 else Region()


class WornTracker:
    def __init__(self, profile: Profile, landmarker: Landmarker, rig: Rig | None = None) -> None:
        self._profile, self._landmarker, self._markers = profile, landmarker, None
        if rig and rig.markers:
            from barefaced.tracking.markers.tracker import MarkerTracker  # It is slow to import, and few need it.

            self._markers = MarkerTracker(rig)
        self._chooser = Chooser(profile.views, emphasis(turn=1, roll=0.4, mouth=0.7), 3)
        self._filter = PoseFilter(profile.views[0].pose)
        self._points: RigidPoints | None = None
        self._relay: Relay | None = None
        self._crop = np.eye(2, 3)
        self._guess, self._guess_px = np.zeros((MAP_SIZE, MAP_SIZE, 4), np.uint8), np.zeros(2)
        self._mouth, self._shape = mouth_of(profile.neutral), profile.neutral
        self._aligned_s, self._elapsed_s, self._fit, self._present = -np.inf, 0.0, 0.0, False

    def warm_up(self, network: WearerNetwork) -> None:
        """Loads the compiled loops and makes the thumbnails, so that no frame waits for them."""
        _ = [view.thumbnail for view in self._profile.views]
        view, markers, self._markers = self._profile.views[0], self._markers, None
        image = cv2.cvtColor(view.image, cv2.COLOR_BGRA2BGR)
        self.update(Frame(image, 0.0), Wearer(network.look(image, view.pose), sighted=True, new=True))
        warm_up_motion()
        self._markers = markers

    def predict(self, image: Image, elapsed_s: float) -> Prediction | None:
        """Moves the head as the headset has moved, and gives the pose that the wearer network should then report."""
        if self._points is None:
            return None
        picture, self._elapsed_s = cut(image, self._crop, MAP_SIZE), elapsed_s
        self._filter.advance(self._points.follow(picture), elapsed_s)
        return Prediction(self._filter.headset_pose().moved(invert(self._crop)), picture, self._crop)

    def update(self, frame: Frame, wearer: Wearer) -> WornHead:
        """The landmark network and the alignment are the dear parts, so they take turns while the head is calm."""
        cover, sighting = wearer.look.cover, wearer.look.sighting
        crop, moved_mm = cover.map_from_image, 0.0
        if wearer.new:
            self._filter, self._relay = PoseFilter(sighting.pose.moved(crop)), None
            self._mouth = mouth_of(self._profile.neutral)
        elif self._points:
            moved_mm = abs(self._points.pose.step_to(self._filter.pose)).max()
            self._filter.pose = self._filter.pose.moved(chain(crop, invert(self._crop)))
        self._crop = crop
        if wearer.sighted:
            self._filter.see_headset(sighting.pose.moved(crop), sighting.error_mm)
        if self._markers and (markers := self._markers.track(frame.image, self._filter.pose.moved(invert(crop)))):
            self._filter.see_markers(markers.pose.moved(crop), markers.error_mm)

        lower = self._relay.follow(frame.image, frame.time_s) if self._relay else None
        read = lower is None
        can_wait = read and self._elapsed_s < _SOON_S  # The next frame is near, and this one has its share of work.
        due_s = self._aligned_s + _ALIGN_EVERY_S * (2 if can_wait else 1.3 if read else 0.7)
        if wearer.new:
            guess = self._align_afresh(cover, frame.time_s)
        elif (moved_mm > _BRISK_MM and not can_wait) or frame.time_s > due_s:
            guess = self._align(cover, _FIRST_BLURS[-1:], frame.time_s)
        elif read:
            guess = self._shifted_guess() if can_wait else self._expect(frame.time_s)[0]
        pose = self._filter.pose.moved(invert(crop))
        expected = pose.project(self._shape)
        if lower is None:
            lower, presence = read_lower_face(self._landmarker, frame.image, cover, guess, expected)
            self._present = presence > 0.5
        visible = sample(blur(ramp(grow(cover.in_the_way, 1), 0.4, 0.1), 1.2), carry(crop, lower)) * self._present
        visible *= within(lower, frame.image.shape)
        lower = np.column_stack([lower[:, :2], expected[:, 2]])
        if read:
            self._relay = Relay(frame.image, lower, pose, frame.time_s, visible)

        lips = float(visible[OUTER_LIPS].mean())
        self._mouth = lips * mouth_of(pose.unproject(lower)) + (1 - lips) * mouth_of(self._profile.neutral)
        self._points = RigidPoints(cover, pose)
        return WornHead(pose, lower, visible, self._mouth, self._fit, lips, busy=read)

    def fit_of(self, cover: Cover, pose: Pose, mouth: Floats) -> float:
        """How well the references fit a bare head. Only for frames in which no wearer is being followed."""
        self._crop, self._mouth = cover.map_from_image, mouth
        self._filter = PoseFilter(pose.moved(self._crop))
        return Aligner(cover).weigh(*self._expect(0), _FIRST_BLURS[-1])[1]

    def _align_afresh(self, cover: Cover, time_s: float) -> Image:
        """The network is least sure of a nod, so where its pose leads to a poor fit, the nods either side are tried."""
        first, tries = self._filter, []
        for nod in _NODS:
            self._filter = copy.copy(first)
            self._filter.pose = first.pose.nudged(nod)
            guess = self._align(cover, _FIRST_BLURS, time_s)
            tries.append((self._fit, self._filter, guess))
            if self._fit > _GOOD_FIT:
                break
        self._fit, self._filter, guess = max(tries, key=lambda attempt: attempt[0])
        return guess

    def _align(self, cover: Cover, blurs: tuple[float, ...], time_s: float) -> Image:
        """Goes from coarse to fine, and then on for as long as the pose keeps moving."""
        aligner, prior, self._aligned_s = Aligner(cover), self._filter, time_s
        for index, fine in enumerate(blurs + blurs[-1:]):
            tried = self._filter.pose
            guess, reposing = self._expect(time_s)
            evidence, self._fit = aligner.weigh(guess, reposing, fine)
            # A reference that has been turned far is a poor likeness of the head, however well it can be laid on it.
            trust = _PIXEL_TRUST * max(self._fit, 0) / (1 + (self._unseen_deg(tried) / _FAR_DEG) ** 4)
            self._filter = prior.after_seeing(evidence.scaled(trust), tried)
            if index >= len(blurs) - 1 and abs(tried.step_to(self._filter.pose)).max() < _SETTLED_MM:
                break
        return guess

    def _unseen_deg(self, pose: Pose) -> float:
        """How far the head is turned from the nearest reference."""
        return float(np.linalg.norm(self._chooser.descriptions[:, :2] - np.degrees(pose.angles[:2]), axis=1).min())

    def _expect(self, time_s: float) -> tuple[Image, Reposing]:
        """The bare head as the references say that it would look in this pose, with its mouth as last seen."""
        pose = self._filter.pose
        description = describe(pose.moved(invert(self._crop)), self._profile.neutral, self._mouth)
        chosen, shares = self._chooser.choose(description, time_s)
        views = [self._profile.views[index] for index in chosen]
        self._shape = np.tensordot(shares, [view.shape for view in views], 1)
        reposing = Reposing(self._profile.head, pose, pose.project(self._shape))
        self._guess, self._guess_px = preview(views, reposing.sources(views), shares), pose.pixel_of(*_NOSE_MM)
        return self._guess, reposing

    def _shifted_guess(self) -> Image:
        """The last one, moved to where the head now is."""
        return cut(self._guess, shifting(*self._filter.pose.pixel_of(*_NOSE_MM) - self._guess_px), MAP_SIZE)
