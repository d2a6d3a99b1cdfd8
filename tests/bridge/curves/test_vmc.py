import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

from barefaced import BLENDSHAPES, SinkError
from barefaced_bridge.curves.vmc import Vmc
from fakes import result

FORWARD, UP = (0, 0, 1), (0, 1, 0)


def sent(sink, **values):
    frame = result(**values)
    datagrams = sink.datagrams(frame, frame.expression)
    assert max(map(len, datagrams)) <= 1200
    return [(timed.message.address, *timed.message.params) for data in datagrams for timed in OscPacket(data).messages]


@pytest.mark.parametrize("bundled", [True, False])
def test_every_perfect_sync_shape_goes_before_apply(bundled):
    messages = sent(Vmc(bundled=bundled), EyeBlinkLeft=0.5, JawOpen=np.nan)
    shapes = dict(rest for address, *rest in messages if address == "/VMC/Ext/Blend/Val")
    assert shapes == dict.fromkeys(BLENDSHAPES, 0) | {"EyeBlinkLeft": 0.5}
    assert (messages[0], messages[-1]) == (("/VMC/Ext/OK", 1), ("/VMC/Ext/Blend/Apply",))


def test_other_names_and_no_bones():
    for names, name in {"perfectSync": "eyeBlinkLeft", "vrm": "Blink_L"}.items():
        messages = sent(Vmc(names=names, bones=False), EyeBlinkLeft=1)
        assert ("/VMC/Ext/Blend/Val", name, 1) in messages
        assert not any("Bone" in address for address, *_ in messages)
    with pytest.raises(SinkError, match="Choose from"):
        Vmc(names="arkit")


@pytest.mark.parametrize(
    ("curve", "bone", "axis", "towards"),
    [
        ("HeadYaw", "Head", FORWARD, (-1, 0, 0)),
        ("HeadPitch", "Head", FORWARD, UP),
        ("HeadRoll", "Head", UP, (1, 0, 0)),
        ("LeftEyeYaw", "LeftEye", FORWARD, (1, 0, 0)),
        ("RightEyePitch", "RightEye", FORWARD, (0, -1, 0)),
    ],
)
def test_bones_turn_in_unitys_axes_where_x_is_the_avatars_right(curve, bone, axis, towards):
    [pose] = (rest[1:] for _, *rest in sent(Vmc(), **{curve: 0.3}) if rest[:1] == [bone])
    assert Rotation.from_quat(pose[3:]).apply(axis) @ towards == pytest.approx(np.sin(0.3), abs=1e-6)
