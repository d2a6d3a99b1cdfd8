"""What the eye cameras measured, one row for each frame and eye. docs/eye-cameras.md lists the columns."""

import csv
from contextlib import ExitStack

from barefaced import EyeReading, Needs, Result
from barefaced_bridge.recorder import Recorder

COLUMNS = (
    *("frame", "time_s", "eye", "health", "confidence", "pupil_x", "pupil_y", "pupil_radius"),
    *("openness", "gaze_yaw", "gaze_pitch", "brow_mm", "frontal"),
)


class EyeCsvRecorder(Recorder):
    needs = Needs.STATE

    def _create(self, first: Result, resources: ExitStack) -> None:
        self._rows = csv.writer(resources.enter_context(self.path.open("w", 1, "utf-8", newline="")))
        self._rows.writerow(COLUMNS)

    def _write(self, result: Result) -> None:
        self._rows.writerows(_row(result.frame.index, reading) for reading in result.state.eye_readings if reading)


def _row(index: int, reading: EyeReading) -> list[object]:
    pupil = (None,) * 3 if reading.pupil is None else (*reading.pupil, reading.pupil_radius)
    gaze = reading.gaze if reading.ok else (None, None)
    numbers = (reading.confidence, *pupil, reading.openness, *gaze, reading.brow, reading.frontal)
    cells = ("" if number is None else f"{number:z.4f}" for number in numbers)
    return [index, f"{reading.time_s:.6f}", reading.side, reading.health, *cells]
