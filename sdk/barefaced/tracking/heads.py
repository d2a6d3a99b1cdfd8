"""Decides whether a picture holds a bare head, a worn one or none, and keeps hold of it from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.capture.frame import Frame
from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import chain, crop_at, cut, invert, view_of
from barefaced.face.head import pose_of
from barefaced.face.pose import Pose
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.finder import FAR_SIDES, NEAR_SIDES, confirm_wearer, find_wearer
from barefaced.tracking.relay import Relay
from barefaced.tracking.wearer import Look, WearerNetwork

_BRIDGE_S = 0.5
_CHECK_S = 0.5  # How often a bare face is checked for a headset, unless its eyes change first.
_CHANGED_LEVELS = 14
_SIGHTED = 0.45
_PASSED_OVER_S = 5.0
_JUMP_MM, _HEAD_MM, _BLANKED_MM = 15, 80, 130
_PLAIN = 0.82  # For a wearer to go before a bare face. Real ones score 0.84 and up, and a spacesuit's collar 0.78.
_PROBES = np.array([[0.25, 0.75], [0.5, 0.5], [1 / MAP_SIZE] * 2]) * MAP_SIZE  # Either side of the head.


@dataclass(frozen=True, eq=False)
class BareHead:
    pose: Pose
    landmarks: Floats
    presence: float
    cover: Cover | None


@dataclass(frozen=True, eq=False)
class Wearer:
    look: Look
    sighted: bool
    """False while the network has lost the head, but the headset is still there to be followed."""
    new: bool


@dataclass(frozen=True, eq=False)
class Prediction:
    """Where the last frame's wearer should now be, with this frame cut out as the last one was."""

    pose: Pose
    picture: Image
    crop: Floats

    def still_framed(self) -> bool:
        """A cut-out that is left where it is costs nothing, and adds no jitter."""
        return bool(abs(chain(view_of(self.pose, MAP_SIZE), invert(self.crop)) @ _PROBES - _PROBES[:2]).max() < 3)


class HeadFollower:
    def __init__(
        self, bare: BareTracker, network: WearerNetwork | None, neutral: Floats, *, wearers_first: bool
    ) -> None:
        """With no network, no headset is looked for. With `wearers_first`, a wearer is preferred to a bystander."""
        self._bare, self._network, self._neutral, self.wearers_first = bare, network, neutral, wearers_first
        self._wearer: Look | None = None
        self._relay: Relay | None = None
        self._checked_eyes: Image | None = None
        self._sighted_s = self._checked_s = self._doubted_s = self._passed_over_s = -np.inf
        self._presence, self._searches, self._checks = 0.0, 0, 0
        self._warm_up()

    def _warm_up(self) -> None:
        """Loads the compiled loops, so that no frame waits for them."""
        blank, pose = np.zeros((MAP_SIZE, MAP_SIZE, 3), np.uint8), pose_of(self._neutral * (1, -1, -1))
        Relay(blank, pose.project(self._neutral), pose, 0).follow(blank, 0.01)
        if self._network:
            self._network.look(blank, pose)

    def forget(self) -> None:
        self._wearer = self._relay = self._checked_eyes = None
        self._searches = 0
        self._bare.forget()

    def follow(self, frame: Frame, prediction: Prediction | None, *, stranger: bool) -> BareHead | Wearer | None:
        """A wearer who was found to be a `stranger` is followed only until there is another."""
        if self._network and self._wearer:
            other = self._find_another(frame, self._network, self._wearer) if stranger else None
            head = other or self._follow_wearer(frame, self._network, self._wearer, prediction)
        elif self._relay and (landmarks := self._relay.follow(frame.image, frame.time_s)) is not None:
            self._bare.expect(landmarks)
            head = self._checked(frame, landmarks, pose_of(landmarks, self._neutral))
        else:
            head = self._read(frame, self._bare.follow(frame.image))
        return head or self._search(frame)

    def bare_instead(self, frame: Frame) -> BareHead | None:
        """A wearer who cannot be tracked may be no wearer at all, so a bare face elsewhere is taken instead."""
        if self._network is None or self._wearer is None or 0 <= frame.time_s - self._doubted_s < _CHECK_S:
            return None
        self._doubted_s = frame.time_s
        if (found := self._bare.find(frame.image)) is None:
            return None
        pose = pose_of(found[0], self._neutral)
        look = self._network.look(frame.image, pose)
        if look.wears_headset or abs(self._wearer.sighting.pose.step_to(pose)[3:5]).max() < _HEAD_MM:
            return None
        self._wearer, self._presence, self._passed_over_s = None, found[1], frame.time_s
        return BareHead(pose, *found, look.cover)

    def _find_another(self, frame: Frame, network: WearerNetwork, last: Look) -> Wearer | None:
        if abs(frame.time_s - self._checked_s) < _CHECK_S:
            return None
        self._checked_s, self._checks, pose = frame.time_s, self._checks + 1, last.sighting.pose
        (x, y), reach = pose.origin_px.astype(int).tolist(), int(_BLANKED_MM * pose.px_per_mm)
        rest = cv2.circle(frame.image.copy(), (x, y), reach, (128, 128, 128), cv2.FILLED)
        look = find_wearer(network, rest, (NEAR_SIDES[self._checks % len(NEAR_SIDES)],))
        same = look and np.linalg.norm(look.sighting.pose.origin_px - pose.origin_px) < reach
        return None if same else self._start(frame, look)

    def _search(self, frame: Frame) -> BareHead | Wearer | None:
        """Small and very large heads cost more to look for, so after the first frame they take turns."""
        turn, self._searches = self._searches, self._searches + 1
        look = find_wearer(self._network, frame.image, NEAR_SIDES) if self._network and self.wearers_first else None
        if look and look.sighting.presence > _PLAIN:
            return self._start(frame, look)
        if head := self._read(frame, self._bare.find(frame.image)) or self._start(frame, look):
            return head
        far = [side for side, every in zip(FAR_SIDES, (1, 4, 15), strict=True) if turn % every == 0]
        return self._find(frame, (*(() if self.wearers_first else NEAR_SIDES), *far))

    def _find(self, frame: Frame, sides: tuple[int, ...]) -> Wearer | None:
        return self._start(frame, find_wearer(self._network, frame.image, sides) if self._network else None)

    def _start(self, frame: Frame, look: Look | None) -> Wearer | None:
        if look is None:
            return None
        self.forget()
        self._wearer, self._sighted_s, self._doubted_s = look, frame.time_s, -np.inf
        return Wearer(look, sighted=True, new=True)

    def _read(self, frame: Frame, found: tuple[Floats, float] | None) -> BareHead | Wearer | None:
        if found is None:
            self._relay = self._checked_eyes = None
            return None
        landmarks, self._presence = found
        pose = pose_of(landmarks, self._neutral)
        self._relay = Relay(frame.image, landmarks, pose, frame.time_s)
        return self._checked(frame, landmarks, pose)

    def _checked(self, frame: Frame, landmarks: Floats, pose: Pose) -> BareHead | Wearer:
        """The landmark network will find a face under a headset too, so the wearer network has the last word."""
        eyes = cut(frame.image, crop_at(pose.origin_px, 110 * pose.px_per_mm, -pose.angles[2], 12), 12)
        same = self._checked_eyes is not None and cv2.absdiff(eyes, self._checked_eyes).mean() < _CHANGED_LEVELS
        if self._network is None or (same and frame.time_s - self._checked_s < _CHECK_S):
            return BareHead(pose, landmarks, self._presence, None)
        self._checked_s, self._checked_eyes, self._checks = frame.time_s, eyes, self._checks + 1
        look, wearer = self._network.look(frame.image, pose), None
        if look.wears_headset:
            wearer = self._start(frame, confirm_wearer(self._network, frame.image, look.sighting.pose))
        elif self.wearers_first and abs(frame.time_s - self._passed_over_s) > _PASSED_OVER_S:
            other = find_wearer(self._network, frame.image, (NEAR_SIDES[self._checks % 2],))
            wearer = self._start(frame, other) if other and other.sighting.presence > _PLAIN else None
        return wearer or BareHead(pose, landmarks, self._presence, look.cover)

    def _follow_wearer(
        self, frame: Frame, network: WearerNetwork, last: Look, prediction: Prediction | None
    ) -> BareHead | Wearer | None:
        expected = prediction.pose if prediction else last.sighting.pose
        if prediction and prediction.still_framed():
            look = network.look_at(prediction.picture, prediction.crop)
        else:
            look = network.look(frame.image, expected)
        pose, there = look.sighting.pose, look.sighting.presence > _SIGHTED
        if there and look.wears_headset and abs(expected.step_to(pose)[3:]).max() < _JUMP_MM:
            self._wearer, self._sighted_s = look, frame.time_s
            return Wearer(look, sighted=True, new=False)
        if there and not look.wears_headset:
            self._bare.expect(pose.project(self._neutral))
            if found := self._bare.follow(frame.image):
                self.forget()
                return self._read(frame, found)
        # A cut, or a move too quick to follow.
        if wearer := self._start(frame, confirm_wearer(network, frame.image, pose)) or self._find(
            frame, NEAR_SIDES[:2]
        ):
            return wearer
        if look.cover.headset.sum() > 0.4 * last.cover.headset.sum() and frame.time_s - self._sighted_s < _BRIDGE_S:
            return Wearer(look, sighted=False, new=False)
        self.forget()
        self._searches = 1
        return None
