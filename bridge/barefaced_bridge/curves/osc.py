"""Action units and curves as Open Sound Control. docs/osc.md lists the addresses."""

from barefaced import ACTION_UNITS, CURVES, Expression, Result
from barefaced_bridge.curves.head_rotation import HeadRotation
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.osc_wire import bundles, check_prefix, message
from barefaced_bridge.network.ports import Target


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
