"""The verdict on a wearer, from scores that come 25 times a second."""

import numpy as np

from barefaced.face.pose import Pose
from barefaced.tracking.owner import OwnerCheck

HERE = Pose(np.eye(3), np.zeros(2), 1.0)
OWNER, DOUBTFUL, STRANGER = 20, 6.5, -8


def refusals(check, scores, start_s=0, telling=True):
    refused = []
    for index, score in enumerate(scores):
        check.see(start_s + index / 25, HERE)
        if check.is_due(busy=False):
            check.weigh(score, telling)
        refused.append(check.stranger)
    return refused


def test_the_first_picture_decides_a_plain_case():
    assert all(refusals(OwnerCheck(), [STRANGER] * 10))
    assert not any(refusals(OwnerCheck(), [OWNER] * 10))


def test_an_owner_recovers_quickly_from_a_bad_first_picture():
    assert refusals(OwnerCheck(), [0] + [OWNER] * 5) == [True, True] + [False] * 4


def test_a_covered_mouth_does_not_count_against_a_known_owner():
    refusals(check := OwnerCheck(), [OWNER] * 5)
    assert not any(refusals(check, [STRANGER] * 100, 0.2, telling=False))
    assert refusals(check, [STRANGER] * 30, 4.2)[-1]


def test_whoever_comes_after_the_owner_must_do_better_than_at_the_start():
    assert not any(refusals(OwnerCheck(), [DOUBTFUL] * 25))
    refusals(check := OwnerCheck(), [OWNER] * 5)
    assert refusals(check, [DOUBTFUL] * 25, start_s=5)[-1]


def test_a_score_on_the_bar_does_not_make_the_face_flicker():
    assert sum(np.diff(refusals(OwnerCheck(), 5.5 + 0.8 * np.sin(np.arange(500) / 10)))) == 1
