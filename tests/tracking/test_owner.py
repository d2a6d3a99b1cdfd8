"""The verdict on a wearer, from scores that come 25 times a second."""

import numpy as np

from barefaced.face.pose import Pose
from barefaced.tracking.owner import OwnerCheck

HERE = Pose(np.eye(3), np.zeros(2), 1.0)
OWNER, DOUBTFUL, STRANGER = 20, 6.5, -8


def refusals(check, scores, start_s=0, shown=1.0):
    refused = []
    for index, score in enumerate(scores):
        check.see(start_s + index / 25, HERE)
        if check.is_due(0.6, busy=False):
            check.weigh(score, 0.6, shown)
        refused.append(check.stranger)
    return refused


def test_the_first_picture_decides_a_plain_case():
    assert all(refusals(OwnerCheck(), [STRANGER] * 10))
    assert not any(refusals(OwnerCheck(), [OWNER] * 10))


def test_an_owner_recovers_quickly_from_a_bad_first_picture():
    assert refusals(OwnerCheck(), [0] + [OWNER] * 5) == [True, True] + [False] * 4


def test_a_covered_mouth_refuses_nobody_and_lets_no_known_stranger_in():
    assert not any(refusals(OwnerCheck(), [-1] * 50, shown=0))
    refusals(check := OwnerCheck(), [STRANGER] * 5)
    assert all(refusals(check, [0] * 50, 0.2, shown=0))


def test_a_known_owner_is_lost_only_to_several_pictures_of_another_face():
    assert not any(refusals(check := OwnerCheck(), [OWNER] * 5 + [-1] * 50 + [STRANGER] * 2 + [OWNER] * 18))
    assert refusals(check, [STRANGER] * 35, 3)[-1]


def test_whoever_comes_after_the_owner_must_do_better_than_at_the_start():
    assert not any(refusals(OwnerCheck(), [DOUBTFUL] * 25))
    refusals(check := OwnerCheck(), [OWNER] * 5)
    assert refusals(check, [DOUBTFUL] * 25, start_s=5)[-1]


def test_a_score_on_the_bar_does_not_make_the_face_flicker():
    assert sum(np.diff(refusals(OwnerCheck(), 5.5 + 0.8 * np.sin(np.arange(500) / 10)))) == 1
