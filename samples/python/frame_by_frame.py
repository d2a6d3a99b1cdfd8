"""The three stages in a plain loop, with no runtime and no asyncio, as a notebook would use them.

python samples/python/frame_by_frame.py worn.mp4 restored/ --profile me.face
"""

import argparse
import sys
from pathlib import Path

import cv2

from barefaced import BarefacedError, ExpressionEstimator, FaceTracker, Profile, Restorer, open_source


def main(source: str, folder: Path, profile: str | None) -> None:
    frames, face = open_source(source), Profile.load(profile) if profile else None
    tracker, estimator, restorer = FaceTracker(face), ExpressionEstimator(face), Restorer(face)
    folder.mkdir()
    for frame in frames:
        state = tracker.track(frame)
        units = estimator.estimate(frame, state).action_units
        strongest = max(units, key=units.__getitem__)
        print(frame.index, f"{strongest} {units[strongest]:.2f}" if state.tracked else "no face")
        cv2.imencode(".png", restorer.restore(frame, state))[1].tofile(folder / f"{frame.index:06}.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints each frame's strongest action unit, and saves its picture.")
    parser.add_argument("source", help="a video, or a folder of its frames")
    parser.add_argument("folder", type=Path, help="a new folder for the restored pictures")
    parser.add_argument("--profile", help="from `barefaced enrol`; a bare face needs none")
    try:
        main(**vars(parser.parse_args()))
    except (BarefacedError, OSError) as error:
        sys.exit(str(error))
