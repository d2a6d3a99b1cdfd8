"""An iPhone's Live Link Face app, in its ARKit mode."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from barefaced import BLENDSHAPES, CURVES, Monitor
from barefaced_bridge.curves.livelink import LiveLinkPacket, PacketError
from barefaced_bridge.trackers.listener import GAZE, STALE_S, Listener, Values

_GAZE_AT = [CURVES.index(side + "Eye" + axis) for side in ("Left", "Right") for axis in ("Yaw", "Pitch")]


class LiveLinkFace(Listener):
    """Of several phones, it follows the first until that one has no face. The head's rotation stays the camera's."""

    name, title, rival = "iphone", "Live Link Face", "Unreal"
    in_headset = False

    def __init__(self, address: str | int = "") -> None:
        super().__init__(address)
        self._followed = "", -math.inf

    @property
    def advice(self) -> str:
        port = self.target.port
        app = f"this machine's IP address and port {port} as a target in the app, in ARKit mode"
        if self.target.on_loopback:
            return f"To let a phone in, give the tracker as iphone=0.0.0.0:{port}, and add {app}."
        return f"Add {app}, and allow UDP port {port} in the firewall."

    @contextmanager
    def listening(self, monitor: Monitor) -> Iterator[None]:
        if self.target.on_loopback:
            monitor.trouble(f"{self} is silent. {self.advice}")
        with super().listening(monitor):
            yield

    def _parse(self, packet: bytes, now_s: float) -> Values:
        try:
            face = LiveLinkPacket.decode(packet)
        except PacketError as error:
            raise ValueError(str(error)) from error
        device, heard_s = self._followed
        if face.values is None or (face.device_id != device and now_s - heard_s < STALE_S):
            return {}
        self._followed = face.device_id, now_s
        # On the wire, the eyes count right and down as positive.
        gaze = {key: -face.values[index] for key, index in zip(GAZE, _GAZE_AT, strict=True)}
        return dict(zip(BLENDSHAPES, face.values, strict=False)) | gaze
