"""A table of measurements, one row for each frame. docs/formats.md lists the columns."""

import csv
from contextlib import ExitStack
from pathlib import Path

from barefaced import ACTION_UNITS, CURVES, SIDED_UNITS, Needs, Origin, Result
from barefaced_bridge.recorder import Recorder

_REGIONS = ("eyes", "brows", "mouth")
COLUMNS = (
    *("frame", "time_s", "tracked", "worn", "confidence"),
    *(f"{region}_source" for region in _REGIONS),
    *ACTION_UNITS,
    *CURVES,
    *SIDED_UNITS,
    "file",
)


class CsvRecorder(Recorder):
    """Each row reaches the file at once. An action unit that was not measured is left blank."""

    needs = Needs.EXPRESSION

    def _create(self, first: Result, resources: ExitStack) -> None:
        self._rows = csv.writer(
            resources.enter_context(self.path.open("w", 1, "utf-8", "backslashreplace", newline=""))
        )
        self._rows.writerow(COLUMNS)

    def _write(self, result: Result) -> None:
        frame, state, expression = result.frame.within_clip(), result.state, result.expression
        curves, units = expression.curves, {**expression.action_units, **expression.sided_units}
        sources = [getattr(state, region).source for region in _REGIONS]
        # An outside tracker goes on measuring while the camera has lost the face.
        measured = expression.measured if state.tracked or Origin.OUTSIDE_TRACKER in sources else ()
        cells = {name: f"{value:z.4f}" if name[:4] in measured else "" for name, value in units.items()}
        self._rows.writerow(
            [
                *(frame.index, f"{frame.time_s:.6f}", int(state.tracked), int(state.worn), f"{state.confidence:.4f}"),
                *(source if state.tracked or source is Origin.OUTSIDE_TRACKER else "" for source in sources),
                *(cells[name] for name in ACTION_UNITS),
                *(f"{curves[name]:z.4f}" for name in CURVES),
                *(cells[name] for name in SIDED_UNITS),
                _as_text(frame.place.file) if frame.place else "",
            ]
        )


def _as_text(path: Path) -> str:
    """Led by `./` if a spreadsheet could take it for a formula, a number or a date. It still names the same file."""
    text = path.as_posix()
    plain = (text[0].isalnum() or text[0] in "._") and path.suffix[1:2].isalpha() and path.suffix[1:2] not in "eE"
    return text if plain or path.anchor else f"./{text}"
