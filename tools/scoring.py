"""Runs the shared scorer, and prints its results as a table."""

import runpy

import av
import numpy as np

from corpus import SHARED

score = runpy.run_path(str(SHARED / "tools" / "score.py"))["score"]


def write_lossless(path, images):
    with av.open(str(path), "w", "nut") as container:
        stream = container.add_stream("rawvideo", 30, pix_fmt="bgr24")
        for index, image in enumerate(images):
            if index == 0:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())


def print_table(title, rows, columns=None):
    """`rows` maps each name to its measures, of which some may be None."""
    columns = columns or list(next(iter(rows.values())))
    known = {column: [row[column] for row in rows.values() if row[column] is not None] for column in columns}
    means = {column: np.mean(values) if values else None for column, values in known.items()}
    print(f"\n| {title} |", *(f"{column} |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for name, row in {**rows, "mean": means}.items():
        print(
            f"| {name} |", *("|" if row[column] is None else f"{row[column]:.2f} |" for column in columns), flush=True
        )
