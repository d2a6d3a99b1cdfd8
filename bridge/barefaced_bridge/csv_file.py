"""A table of measurements, one row for each frame. docs/formats.md lists the columns."""

import csv
from contextlib import ExitStack

from barefaced import ACTION_UNITS, CURVES, Needs, Result
from barefaced_bridge.recorder import Recorder

_REGIONS = ("eyes", "brows", "mouth")
COLUMNS = (
    *("frame", "time_s", "tracked", "worn", "confidence"),
    *(f"{region}_source" for region in _REGIONS),
    *ACTION_UNITS,
    *CURVES,
)


class CsvRecorder(Recorder):
    """Each row reaches the file at once. An action unit that was not measured is left blank."""

    needs = Needs.EXPRESSION

    def _create(self, first: Result, resources: ExitStack) -> None:
        self._rows = csv.writer(resources.enter_context(self.path.open("w", 1, "utf-8", newline="")))
        self._rows.writerow(COLUMNS)

    def _write(self, result: Result) -> None:
        frame, state, expression = result.frame, result.state, result.expression
        measured, curves = expression.measured if state.tracked else (), expression.curves
        self._rows.writerow(
            [
                *(frame.index, f"{frame.time_s:.6f}", int(state.tracked), int(state.worn), f"{state.confidence:.4f}"),
                *(getattr(state, region).source if state.tracked else "" for region in _REGIONS),
                *(f"{expression.action_units[name]:z.4f}" if name in measured else "" for name in ACTION_UNITS),
                *(f"{curves[name]:z.4f}" for name in CURVES),
            ]
        )
