"""With two people in view, the profile's face stays with its owner."""

import numpy as np
import pytest

from barefaced import Frame, VideoFile, letterbox


@pytest.fixture(scope="module")
def stranger(shared):
    return letterbox(next(iter(VideoFile(shared / "data/scenes/s7/face.mp4"))).image, 640, 480)


def side_by_side(pairs):
    return [Frame(np.hstack(pair), index / 8) for index, pair in enumerate(pairs)]


@pytest.mark.parametrize("kind", ["bare", "worn"])
def test_the_owners_welcome_does_not_pass_to_the_next_head(take, play, stranger, kind):
    owner, empty = getattr(take, kind)[0], np.full_like(stranger, 110)
    states, _ = play(side_by_side([(owner, empty)] * 3 + [(empty, stranger)] * 4))
    assert [state.tracked for state in states] == [True] * 3 + [False] * 4
    assert states[-1].stranger


def test_a_stranger_who_came_first_does_not_keep_the_owner_out(take, play, stranger):
    empty = np.full_like(stranger, 110)
    states, _ = play(side_by_side([(empty, stranger)] * 6 + [(take.worn[0], stranger)] * 14))
    assert states[5].stranger
    assert states[-1].tracked and take.eye_error_mm(states[-1], 0) < 4


def test_a_bare_owner_is_not_left_for_a_wearer_who_joins_them(take, play, stranger):
    empty = np.full_like(stranger, 110)
    states, _ = play(side_by_side([(take.bare[0], empty)] * 2 + [(take.bare[0], stranger)] * 10))
    assert all(state.tracked and not state.worn for state in states)
