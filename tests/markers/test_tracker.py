import cv2
import numpy as np
import pytest

from barefaced.face.lens import RigError
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.rig import Marker, Rig
from barefaced.simulation.headset import make_headset
from barefaced.simulation.markers import draw_prints, marker_prints, stick_markers
from barefaced.simulation.wearing import wear
from barefaced.tracking.markers.tracker import MarkerTracker


def test_the_pose_is_within_its_own_error_through_wide_turns(bench):
    tracker, ratios = MarkerTracker(bench.rig), []
    for place in bench.turning(10, 480):
        truth, image = bench.lens.pose_of(place), bench.headset(place)
        for near in (None, truth.nudged(np.array([5, -5, 5, 15, -15, 5]))):
            sighting = tracker.track(image, near)
            step = truth.step_to(sighting.pose)
            assert abs(step).max() < 1
            ratios.append(step / sighting.error_mm)
    assert 0.2 < np.sqrt(np.mean(np.square(ratios))) < 2


def test_markers_on_a_worn_headset_at_another_resolution(bench):
    headset, lens = make_headset(3), bench.lens.for_picture((480, 640))
    markers, pose = stick_markers(headset), Pose(rotation_from_angles(0.3, -0.15, 0.4), np.array([420.0, 200]), 1.1)
    worn = wear(np.full((480, 640, 3), 90, np.uint8), pose, headset)[0]
    image = draw_prints(worn, lens, lens.placement_of(pose), marker_prints(markers))
    assert abs(pose.step_to(MarkerTracker(Rig(bench.lens, markers)).track(image, pose).pose)).max() < 1


def test_a_marker_that_has_moved_is_left_out(bench):
    *others, last = bench.rig.markers
    place, moved = bench.turning(8)[0], Marker.at(last.id, np.add(last.corners_mm, [4, -3, 0]))
    sighting = MarkerTracker(bench.rig).track(bench.shoot(bench.lens, place, marker_prints([*others, moved])))
    assert sighting.ids == (0, 1, 2, 3, 4)
    assert abs(bench.lens.pose_of(place).step_to(sighting.pose) / sighting.error_mm).max() < 3


def test_two_markers_say_that_they_know_less_and_one_says_nothing(bench):
    tracker, prints = MarkerTracker(bench.rig), marker_prints(bench.rig.markers)
    for place in bench.turning(6, 600, 0.3):
        six, two, one = (tracker.track(bench.shoot(bench.lens, place, p)) for p in (prints, prints[2:4], prints[:1]))
        assert one is None
        assert (two.error_mm > six.error_mm).all()
        assert (abs(bench.lens.pose_of(place).step_to(two.pose)) < 4 * two.error_mm).all()


def test_nothing_is_found_where_there_is_nothing(bench):
    tracker, place = MarkerTracker(bench.rig), bench.turning(1)[0]
    image, pose = bench.headset(place), bench.lens.pose_of(place)
    assert tracker.track(image, Pose(pose.rotation, np.array([-900.0, 50]), 1)) is None
    for other in (np.zeros_like(image), cv2.flip(image, 1), next(bench.boards(1))):
        assert tracker.track(other) is None
        assert tracker.track(other, pose) is None


def test_a_rig_without_markers_is_refused(bench):
    with pytest.raises(RigError, match="no markers"):
        MarkerTracker(Rig(bench.lens))
