from itertools import islice

import cv2
import numpy as np
import pytest

from barefaced import Arrays, EnrolmentError, VideoFile, enrol
from barefaced.enrolment import pool
from barefaced.enrolment.screening import unspoilt
from barefaced.face.head import pose_of
from barefaced.simulation.hands import draw_hand
from barefaced.tracking.bare import BareTracker


def shots_of(images, landmarks):
    kept = pool.Pool()
    for image, points in zip(images, landmarks, strict=True):
        if shot := kept.wanted(image, points, pose_of(points)):
            kept.add(shot)
    return kept.shots


def test_it_says_what_the_recording_lacks(enrolment):
    assert {"turn left", "turn right"} <= set(enrolment.advice)


def test_views_are_cut_out_of_the_room(profile):
    for view in profile.views:
        x, y = view.landmarks[4, :2].astype(int)
        assert view.image[y, x, 3] == 255
        assert view.image.shape[1] < 0.9 * len(view.image)
        assert view.image[len(view.image) // 3, -3, 3] == 0


def test_no_face_a_worn_face_and_a_glimpse_are_told_apart(take, models):
    for images, cause in (([take.bare[0] * 0] * 9, "No face"), (take.worn[:16], "headset"), (take.bare[:2], "briefly")):
        with pytest.raises(EnrolmentError, match=cause):
            enrol(Arrays(images), models=models)


def test_blurred_shots_and_hands_are_left_out(take):
    images, pose = list(take.bare), pose_of(take.landmarks[9])
    images[4] = cv2.blur(images[4], (11, 1))
    palm, skin = pose.project(np.array([10, -95, 40]))[:2], np.array([150.0, 170, 210])
    colours, alpha = draw_hand(images[9].shape[:2], palm, pose.px_per_mm, skin, 3)
    images[9] = cv2.convertScaleAbs(images[9] * (1 - alpha[..., None]) + colours)
    shots = shots_of(images, take.landmarks)
    assert [index for index, shot in enumerate(shots) if shot not in unspoilt(shots)] == [4, 9]


def test_a_real_hand_is_left_out(shared, models):
    frames, tracker = list(islice(VideoFile(shared / "data/faces/p01.mp4"), 0, 400, 10)), BareTracker(models)
    shots = shots_of([f.image for f in frames], [(tracker.follow(f.image) or tracker.find(f.image))[0] for f in frames])
    fit = unspoilt(shots)
    kept = [frame.index for frame, shot in zip(frames, shots, strict=True) if shot in fit]
    assert not [index for index in kept if 70 <= index <= 210]
    assert len(kept) >= 15


def test_a_long_recording_keeps_a_bounded_pool_that_still_spans_it(take, monkeypatch):
    monkeypatch.setattr(pool, "_MOST", 8)
    yaws = [shot.description[0] for shot in shots_of(take.bare * 3, take.landmarks * 3)]
    assert len(yaws) == 8
    assert np.ptp(yaws) > 0.7 * np.ptp([np.degrees(pose_of(points).angles[0]) for points in take.landmarks])
