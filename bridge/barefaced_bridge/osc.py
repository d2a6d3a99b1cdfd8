"""Action units and curves as Open Sound Control. docs/osc.md lists the addresses."""

import re

from barefaced import ACTION_UNITS, CURVES, Expression, Result, SinkError
from barefaced_bridge.head_rotation import HeadRotation
from barefaced_bridge.osc_wire import bundles, message
from barefaced_bridge.ports import Target
from barefaced_bridge.udp import UdpSink


def check_prefix(prefix: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z0-9_.-]+)+", prefix) or len(prefix) > 64:
        raise SinkError(f"{prefix!r} cannot start an OSC address. Give a short one such as /barefaced.")
    return prefix


class Osc(UdpSink):
    """Sends each frame as a few bundles to HOST:PORT. `prefix` tells several performers apart."""

    def __init__(
        self,
        address: str | int = "",
        *,
        prefix: str = "/barefaced",
        mirror: bool = False,
        head: HeadRotation | None = None,
    ) -> None:
        advice = "Start the receiver, or check its port."
        super().__init__(Target.parse("OSC", address), mirror=mirror, head=head, advice=advice)
        self.prefix = check_prefix(prefix)

    def datagrams(self, result: Result, expression: Expression) -> list[bytes]:
        prefix, state, curves, units = self.prefix, result.state, expression.curves, expression.action_units
        groups = {"shape": expression.blendshapes, "rotation": expression.rotations}
        groups["au"] = {**units, **expression.sided_units}
        status = result.frame.index % 2**31, expression.time_s, bool(expression.tracked), bool(state.worn)
        return bundles(
            [
                *(
                    message(f"{prefix}/{group}/{name}", "f", value)
                    for group, values in groups.items()
                    for name, value in values.items()
                ),
                message(f"{prefix}/curves", "f" * len(CURVES), *(curves[name] for name in CURVES)),
                message(f"{prefix}/aus", "f" * len(ACTION_UNITS), *(units[name] for name in ACTION_UNITS)),
                message(f"{prefix}/frame", "ifiif", *status, state.confidence),
            ]
        )
