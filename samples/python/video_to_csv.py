"""Measures the action units of a video against its median face, and writes a table and a plot.

python samples/python/video_to_csv.py interview.mp4 units.csv units.png
"""

import argparse
import asyncio
import csv
import sys
from pathlib import Path

from matplotlib.figure import Figure

from barefaced import BarefacedError, Options, Runtime, VideoFile, check_outputs
from barefaced_bridge import CsvRecorder

UNITS = {"AU01": "inner brow raiser", "AU04": "brow lowerer", "AU12": "lip corner puller", "AU26": "jaw drop"}


async def measure(video: Path, table: Path) -> None:
    async with Runtime(VideoFile(video), sinks=[CsvRecorder(table)], options=Options(neutral="clip")) as runtime:
        await runtime.wait()


def draw(table: Path, plot: Path) -> None:
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    figure = Figure((9, 4), layout="constrained")
    axes = figure.subplots()
    for unit, name in UNITS.items():
        # A blank was not measured, and leaves a gap in the line.
        values = [float(row[unit] or "nan") for row in rows]
        axes.plot([float(row["time_s"]) for row in rows], values, label=f"{unit} {name}")
    axes.set(xlabel="Seconds", ylabel="Intensity", ylim=(-0.02, 1.02))
    figure.legend(loc="outside upper center", ncols=len(UNITS))
    figure.savefig(plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes a video's action units as a table and a plot.")
    for argument in ("video", "table", "plot"):
        parser.add_argument(argument, type=Path)
    paths = parser.parse_args()
    try:
        check_outputs([paths.table, paths.plot], [paths.video])
        asyncio.run(measure(paths.video, paths.table))
    except BarefacedError as error:
        sys.exit(str(error))
    draw(paths.table, paths.plot)
