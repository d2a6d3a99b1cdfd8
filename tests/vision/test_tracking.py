from itertools import islice

import cv2
import numpy as np
import pytest

from barefaced import BLENDSHAPES, FaceTracker, Frame, Origin, VideoFile
from barefaced.face.features import brow_heights_mm, lid_gaps_mm, mouth_of, with_eyes
from barefaced.face.head import pose_of
from barefaced.face.outside import OutsideReading
from barefaced.face.views import View
from barefaced.simulation.hands import draw_hand
from barefaced.synthesis.eyes import EyePainter
from barefaced.tracking.evidence import Evidence
from barefaced.tracking.fusion import PoseFilter
from barefaced.tracking.idle import IdleEyes


def test_a_bare_face_needs_no_profile_and_is_followed_between_runs_of_the_network(take, play):
    states, _ = play(take.bare, None)
    assert all(s.tracked and not s.worn and s.eyes.source is Origin.SEEN for s in states)
    assert max(take.eye_error_mm(state, index) for index, state in enumerate(states)) < 1.2


def test_a_blink_of_one_frame_is_not_missed(take, play):
    pose, image = pose_of(take.landmarks[0]), take.bare[0]
    view, shut = (
        View(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), pose, take.landmarks[0]),
        cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    )
    EyePainter([view]).paint(
        shut, pose.project(with_eyes(view.shape, view.shape, np.zeros(2), np.zeros((2, 2)))), pose, 0
    )
    shut = cv2.cvtColor(shut, cv2.COLOR_BGRA2BGR)
    (alone,), _ = play([shut], None)
    for at in (4, 5, 6, 7):
        states, _ = play([image] * at + [shut], None)
        assert states[at].lids.mean() < (alone.lids.mean() + states[0].lids.mean()) / 2 < states[0].lids.mean() - 0.05


@pytest.mark.parametrize("headset", [0, 3, 9, 23])
def test_hidden_eyes_are_placed_from_the_first_frame_under_any_headset(take, dress, play, headset):
    states, _ = play(dress(take.bare[:10], headset).worn)
    assert all(s.tracked and s.worn and s.eyes.source is Origin.INFERRED for s in states)
    assert max(take.eye_error_mm(state, index) for index, state in enumerate(states)) < 3


def test_a_small_wearer_in_a_corner_is_found(take, play):
    room = np.full((720, 1280, 3), 150, np.uint8)
    room[480:, 960:] = cv2.resize(take.worn[0], (320, 240), interpolation=cv2.INTER_AREA)
    (state,), _ = play([room])
    assert state.worn
    assert state.pose.origin_px == pytest.approx(pose_of(take.landmarks[0]).origin_px / 2 + (960, 480), abs=4)


def test_the_headset_goes_on_and_off_and_the_wearer_leaves_and_returns(take, play):
    empty = np.full_like(take.bare[0], 170)
    states, _ = play(take.bare[:4] + take.worn[4:8] + [empty] * 3 + take.worn[11:14] + take.bare[14:17])
    told = "".join("-" if not state.tracked else "W" if state.worn else "b" for state in states)
    assert told == "bbbbWWWW---WWWbbb"


def test_a_headset_with_no_profile_is_noticed_but_not_tracked(take, play):
    states, _ = play(take.worn[:3] + take.bare[3:4], None)
    assert [(state.worn, state.tracked) for state in states] == [(True, False)] * 3 + [(False, True)]


def test_the_visible_mouth_is_measured(take, play, models):
    states, _ = play(take.worn)
    read = [mouth_of(state.pose.unproject(state.landmarks))[1] for state in states]
    real = [mouth_of(pose_of(points).unproject(points))[1] for points in take.landmarks]
    assert np.corrcoef(read, real)[0, 1] > (0.8 if models.generation == "bundle" else 0.6)


def test_a_hand_over_the_mouth_does_not_lose_the_head(take, play):
    images = take.worn[:15]
    for index in range(5, 15):
        pose = pose_of(take.landmarks[index])
        palm = pose.project(np.array([0, -105, 40]))[:2]
        colours, alpha = draw_hand(images[0].shape[:2], palm, pose.px_per_mm, np.array([150.0, 170, 210]), 3)
        images[index] = cv2.convertScaleAbs(images[index] * (1 - alpha[..., None]) + colours)
    states, _ = play(images)
    assert max(take.eye_error_mm(state, index) for index, state in enumerate(states)) < 5


def test_a_wearer_is_preferred_to_a_larger_bystander(take, play):
    small = np.zeros_like(take.worn[0])
    small[60:420, 80:560] = cv2.resize(take.worn[0], (480, 360))
    (state,), _ = play([np.hstack([take.bare[0], small])])
    assert state.worn and state.pose.origin_px[0] > 640


@pytest.mark.parametrize(("rule", "on_the_left"), [("largest", False), ("leftmost", True), ("rightmost", False)])
def test_the_rule_chooses_among_faces(take, play, rule, on_the_left):
    small = cv2.copyMakeBorder(cv2.resize(take.bare[0], (512, 384)), 48, 48, 0, 0, cv2.BORDER_REPLICATE)
    (state,), _ = play([np.hstack([small[:, 60:], take.bare[0][:, :560]])], None, face=rule)
    assert (state.pose.origin_px[0] < 450) == on_the_left


@pytest.mark.parametrize("turns", range(4))
def test_a_head_mounted_camera_may_be_any_way_up(take, play, turns):
    (left, top), (right, bottom) = (
        take.landmarks[0][:, :2].min(0).astype(int),
        take.landmarks[0][:, :2].max(0).astype(int),
    )
    (state,), _ = play([np.rot90(take.bare[0][top:bottom, left:right], turns).copy()], None, head_mounted=True)
    assert np.cos(state.pose.angles[2] - turns * np.pi / 2) > 0.97


def test_the_owner_is_not_refused_in_the_dark_or_with_the_mouth_out_of_the_picture(take, play):
    lips = int(take.landmarks[0][0, 1])
    for spoil in (lambda image: image // 4, lambda image: image[:lips].copy()):
        assert all(state.tracked for state in play(map(spoil, take.worn[:12]))[0])


def test_someone_else_is_not_given_the_face(shared, play):
    images = [frame.image for frame in islice(VideoFile(shared / "data/scenes/s7/face.mp4"), 20)]
    assert all(state.stranger and not state.tracked for state in play(images)[0])
    assert all(state.tracked for state in play(images[:3], owner_only=False)[0])


def test_an_outside_tracker_moves_the_hidden_face_and_then_lets_go(take, play):
    weights = np.array([name in ("BrowInnerUp", "BrowOuterUpLeft") for name in BLENDSHAPES], float)
    said = OutsideReading(frozenset(["eyes", "brows"]), weights, np.array([0.0, 1.0]), np.full((2, 2), 0.2))
    states, _ = play([Frame(image, i / 30, outside=said if i < 4 else None) for i, image in enumerate(take.worn[:20])])
    driven, easing, idle = (state.pose.unproject(state.landmarks) for state in (states[3], states[4], states[-1]))
    assert (states[3].eyes.source, states[3].mouth.source) == (Origin.OUTSIDE_TRACKER, Origin.SEEN)
    assert lid_gaps_mm(driven)[0] < 1 < lid_gaps_mm(easing)[0] < lid_gaps_mm(idle)[0] - 1
    assert lid_gaps_mm(driven)[1] > 5
    assert brow_heights_mm(driven)[0] > brow_heights_mm(idle)[0] + 3


@pytest.mark.parametrize("enrolled", [True, False])
def test_recentring_makes_the_present_gaze_straight_ahead(take, profile, models, enrolled):
    tracker = FaceTracker(profile if enrolled else None, models=models)
    said = OutsideReading(frozenset(["eyes"]), np.zeros(52), np.ones(2), np.full((2, 2), 0.3))
    assert tracker.track(Frame(take.worn[0], 0, outside=said)).gaze == pytest.approx(said.gaze, abs=0.03)
    tracker.recentre_gaze()
    assert tracker.track(Frame(take.worn[1], 0.03, outside=said)).gaze == pytest.approx(0, abs=0.03)


def test_idle_eyes_blink_as_people_do():
    eyes = IdleEyes()
    shut = np.array([eyes.openness(frame / 30) < 0.3 for frame in range(30 * 120)])
    assert 20 <= (shut[1:] & ~shut[:-1]).sum() <= 45
    assert shut.mean() < 0.05


def test_the_seat_is_solved_and_solved_again_after_a_slip(take):
    head, seat = pose_of(take.landmarks[0]), np.array([5.0, 0, 0, 1, -6, 2])
    fused = PoseFilter(head.nudged(seat))
    for slipped in (seat, seat + np.array([0, 0, 0, 0, 8, 0])):
        for _ in range(45):
            fused.advance(Evidence.none(), 1 / 30)
            fused.see_headset(head.nudged(slipped), 3)
            fused = fused.after_seeing(Evidence.of_step(fused.pose.step_to(head), np.full(6, 2.0)), fused.pose)
        assert np.abs(fused.pose.step_to(head)).max() < 0.8
