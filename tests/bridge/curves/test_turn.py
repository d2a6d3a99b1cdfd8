import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from barefaced_bridge.curves.turn import Turn

poses = st.tuples(st.floats(-1.5, 1.5), st.floats(-3, 3), st.floats(-3, 3))


@given(poses, poses, st.floats(0, 1))
def test_it_agrees_with_scipy(pose, zero, share):
    theirs, their_zero = (Rotation.from_euler("ZYX", [roll, yaw, -pitch]) for yaw, pitch, roll in (pose, zero))
    expected = (their_zero**share).inv() * theirs
    found = Turn.of(*pose).seen_from(Turn.of(*zero).scaled(share))
    assert (Rotation.from_quat(found) * expected.inv()).magnitude() < 1e-9
    assert Turn.of(*pose).angles == pytest.approx(pose, abs=1e-9)
