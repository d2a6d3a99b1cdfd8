"""The Virtual Motion Capture protocol, which VRM avatar programs receive. docs/osc.md lists what is sent."""

from typing import Literal, TypeAlias

from barefaced import BLENDSHAPES, Expression, Result, SinkError
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.curves.turn import Turn
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.osc_wire import bundles, message
from barefaced_bridge.network.ports import Target

VmcNames: TypeAlias = Literal["PerfectSync", "perfectSync", "vrm"]

_SHAPES: dict[str, dict[str, str]] = {
    "PerfectSync": {name: name for name in BLENDSHAPES},
    "perfectSync": {name[0].lower() + name[1:]: name for name in BLENDSHAPES},
    "vrm": {"A": "JawOpen", "U": "MouthPucker", "O": "MouthFunnel"}
    | {"Blink_L": "EyeBlinkLeft", "Blink_R": "EyeBlinkRight"},
}
_BONES = {"Head": 1, "LeftEye": -1, "RightEye": -1}
"""With the sign that makes each one's yaw and pitch positive to the left and up."""


class Vmc(UdpSink):
    """Sends the face, head and eyes to HOST:PORT, by default a renderer's port on this machine.

    `names` spells the 52 Perfect Sync shapes as `EyeBlinkLeft` or `eyeBlinkLeft`, or is `vrm` for a model with only
    the standard presets. Turn off `bones` if something else moves the head, and `bundled` if the receiver needs it.
    """

    def __init__(
        self,
        address: str | int = "",
        *,
        names: VmcNames = "PerfectSync",
        bones: bool = True,
        bundled: bool = True,
        mirror: bool = False,
        head: HeadRotation | None = None,
    ) -> None:
        advice = "Turn on the VMC receiver in the avatar program, and check its port."
        super().__init__(Target.parse("VMC", address), mirror=mirror, head=head, advice=advice)
        if names not in _SHAPES:
            raise SinkError(f"{names!r} is not a set of VMC shape names. Choose from {', '.join(_SHAPES)}.")
        self._shapes, self._bones, self._bundled = _SHAPES[names], _BONES if bones else {}, bundled

    def datagrams(self, result: Result, expression: Expression) -> list[bytes]:
        messages = [message("/VMC/Ext/OK", "i", 1), message("/VMC/Ext/T", "f", expression.time_s)]
        for bone, sign in self._bones.items():
            yaw, pitch, roll = (expression.rotations[bone + axis] for axis in ("Yaw", "Pitch", "Roll"))
            x, y, z, w = Turn.of(sign * yaw, sign * pitch, roll)
            # Unity's axes are head space with x reversed.
            messages.append(message("/VMC/Ext/Bone/Pos", "f" * 7, 0, 0, 0, x, -y, -z, w, name=bone))
        for name, shape in self._shapes.items():
            messages.append(message("/VMC/Ext/Blend/Val", "f", expression.blendshapes[shape], name=name))
        messages.append(message("/VMC/Ext/Blend/Apply"))
        return bundles(messages) if self._bundled else messages
