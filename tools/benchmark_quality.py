"""Scores headset removal on the shared scenes, through the command line and the shared scorer.

    python tools/benchmark_quality.py [--modes plain,eyes,paper] [--sheets FOLDER] [SCENE...]

plain  the face camera alone
eyes   with the two eye cameras, and Mask-off's check of expressions (section 9.5)
paper  Mask-off's own protocol (section 9.2): the pose and the mask are known, and the mask has no shadow
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from barefaced import ExpressionEstimator, FaceTracker, Profile, Restorer, VideoFile
from barefaced.face.crop import cut
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.wearer import WearerNetwork
from corpus import DATA, video_frames
from scoring import print_table, score, write_lossless

MOVES = 0.05  # The spread from which an action unit counts as moving.


def barefaced(*arguments):
    subprocess.run([sys.executable, "-m", "barefaced_bridge", *map(str, arguments)], check=True, capture_output=True)


def through_the_command_line(scene, profile, made, eyes):
    table = made.with_suffix(".csv")
    cameras = ["--eye-left", scene / "eye_left.mp4", "--eye-right", scene / "eye_right.mp4"] if eyes else []
    barefaced("run", scene / "face.mp4", "--profile", profile, *cameras, "--out", made, "--csv", table)
    with table.open(newline="") as file:
        tracked = 100 * np.mean([row["tracked"] == row["worn"] == "1" for row in csv.DictReader(file)])
    return {"tracked": tracked} | (expressions_agree(scene, Profile.load(profile), made) if eyes else {})


def expressions_agree(scene, profile, made):
    """Action units read from the restored video against those read from the truth."""
    readings = []
    for video in (scene / "truth.mp4", made):
        tracker, estimator = FaceTracker(profile), ExpressionEstimator(profile)
        expressions = (estimator.estimate(frame, tracker.track(frame)) for frame in VideoFile(video))
        readings.append(np.array([list(expression.action_units.values()) for expression in expressions]).T)
    pairs = [(real, read) for real, read in zip(*readings, strict=True) if real.std() > MOVES]
    moving = [np.corrcoef(real, read)[0, 1] if read.std() else 0 for real, read in pairs]
    return {"au_error": np.abs(np.subtract(*readings)).mean(), "au_r": np.mean(moving) if moving else None}


def with_the_pose_known(scene, profile):
    """The tracker reads the bare face, and synthesis is shown it with the scene's mask blacked out."""
    tracker, restorer, network = FaceTracker(profile), Restorer(profile), WearerNetwork()
    for frame, mask in zip(VideoFile(scene / "truth.mp4"), video_frames(scene / "mask.mp4"), strict=True):
        state, masked = tracker.track(frame), np.where(mask > 127, 0, frame.image)
        cover = network.look(masked, state.pose).cover
        headset = cut(mask, cover.map_from_image, MAP_SIZE)[..., 0] / np.float32(255)
        cover = replace(cover, headset=headset, light=np.ones_like(headset))
        yield restorer.restore(replace(frame, image=masked), replace(state, worn=True, cover=cover))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=[f"s{number}" for number in range(1, 8)])
    parser.add_argument("--modes", default="plain,eyes,paper")
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    tables = {mode: {} for mode in arguments.modes.split(",")}
    for name in arguments.scenes:
        with tempfile.TemporaryDirectory() as folder:
            scene, profile, made = DATA / "scenes" / name, Path(folder, "me.face"), Path(folder, "made.mkv")
            barefaced("enrol", scene / "enrol.mp4", "-o", profile)
            for mode, rows in tables.items():
                if mode == "paper":
                    write_lossless(made, with_the_pose_known(scene, Profile.load(profile)))
                more = {} if mode == "paper" else through_the_command_line(scene, profile, made, mode == "eyes")
                rows[name] = score(scene, made, arguments.sheets and arguments.sheets / f"{name}-{mode}.png") | more
    for mode, rows in tables.items():
        print_table(mode, rows)


if __name__ == "__main__":
    main()
