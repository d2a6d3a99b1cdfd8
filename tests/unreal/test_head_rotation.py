import math
from dataclasses import replace

import pytest
from scipy.spatial.transform import Rotation

from barefaced import SinkError
from barefaced_bridge import LiveLink, LiveLinkPacket
from barefaced_bridge.curves.head_rotation import HEAD, HeadRotation
from barefaced_bridge.curves.mirror import mirrored
from fakes import expression, record, result


def angles(head, *turned, **changes):
    seen = replace(expression(**dict(zip(HEAD, turned, strict=True))), **changes)
    return [head.applied(seen).rotations[name] for name in HEAD]


def test_subjects_share_a_port_each_with_its_own_head(receiver):
    for subject, scale in {"Off": 0, "Half": 0.5, "Nod": (0, 1, -1)}.items():
        sink = LiveLink(receiver.getsockname()[1], subject=subject, head=HeadRotation(scale))
        record(sink, [result(HeadYaw=0.5, HeadPitch=0.25, HeadRoll=0.125, LeftEyeYaw=1)])
    packets = [LiveLinkPacket.decode(receiver.recv(2000)) for _ in range(3)]
    assert {each.subject: each.values[52:56] for each in packets} == {
        "Off": (0, 0, 0, 1),
        "Half": (0.25, 0.125, 0.0625, 1),
        "Nod": (0, 0.25, -0.125, 1),
    }


def test_from_a_camera_to_one_side_a_nod_is_still_a_nod():
    head, camera = HeadRotation(), (0.5, -0.3, 0.1)
    head.zero()
    angles(head, 1, 1, 1, tracked=False)
    assert angles(head, *camera) == pytest.approx([0, 0, 0], abs=1e-9)
    roll, yaw, down = (
        Rotation.from_euler("ZYX", [0.1, 0.5, 0.3]) * Rotation.from_euler("ZYX", [0, 0.2, -0.3])
    ).as_euler("ZYX")
    assert angles(head, yaw, -down, roll) == pytest.approx([0.2, 0.3, 0], abs=1e-9)
    assert angles(head, 0, 0, 0, tracked=False, time_s=3) == pytest.approx([0, 0, 0], abs=1e-6)
    head.reset()
    assert angles(head, *camera) == list(camera)


@pytest.mark.parametrize("scale", [math.nan, 100, (1, 1)])
def test_a_bad_scale_is_refused(scale):
    with pytest.raises(SinkError, match="one number or three"):
        HeadRotation(scale)


def test_a_mirror_swaps_the_sides_of_action_units():
    seen = replace(expression(), sided_units={"AU12Left": 1, "AU12Right": 0})
    assert mirrored(seen).sided_units == {"AU12Left": 0, "AU12Right": 1}
