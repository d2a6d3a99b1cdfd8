"""Scores headset removal away from the shared scenes: other people, headsets, days and poses.

    python tools/benchmark_conditions.py [--sheets FOLDER] [CASE...]

Each case enrols from one part of a clip, and draws a made-up headset on another. None of these people is in the wearer
network's training set, though the headsets come from the same generator as its headsets do.
"""

import argparse
import tempfile
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import skimage.data

from barefaced import Arrays, FaceTracker, Restorer, VideoFile, enrol, load_models
from barefaced.face.head import pose_of
from barefaced.face.pose import rotation_from_angles
from barefaced.simulation.another_day import Day, move_house
from barefaced.simulation.hands import draw_hand
from barefaced.simulation.headset import make_headset
from barefaced.simulation.wearing import wear
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.wearer import WearerNetwork
from corpus import DATA
from scoring import print_table, score, write_lossless

EVENING = Day(gain=(0.45, 0.58, 0.8), side_light=0.35, gamma=1.1, noise=3)
WINDOW = Day(gain=(1.3, 1.15, 1.0), side_light=-0.3, gamma=0.9, noise=2)


@dataclass
class Case:
    enrolled: tuple
    """A clip and a slice of its frames."""
    worn: tuple
    headset: int
    day: Day = field(default_factory=Day)
    moved: bool = False
    hand: bool = False


CASES = {
    "laughing": Case(("p01", 0, 330), ("p01", 335, 375), 21),
    "real hand": Case(("p01", 235, 470), ("p01", 190, 230), 19),
    "halo strap": Case(("p06", 0, 300), ("p06", 480, 520), 3),
    "earphones": Case(("p05", 0, 300), ("p05", 330, 370), 9),
    "cable, nearer": Case(("p07", 0, 140), ("p07", 190, 230), 20, Day(zoom=1.4)),
    "real other day": Case(("p02a", 0, 900), ("p02c", 60, 100), 14),
    "other room and clothes": Case(("p04a", 0, 200), ("p04b", 30, 70), 23, Day(zoom=0.75), moved=True),
    "hand in front": Case(("p06", 0, 300), ("p06", 380, 420), 5, hand=True),
    "turns of 45 degrees": Case(("scan", 0.3), ("scan", 0.8), 2),
    "evening light": Case(("p06", 0, 300), ("p06", 420, 460), 18, EVENING),
    "window light, other room": Case(("p05", 0, 300), ("p05", 440, 480), 11, WINDOW, moved=True),
}


def footage(name, *part):
    if name == "scan":
        from benchmark_head import FRONTAL, render, scan

        subject, phases = scan(), np.linspace(0, 2 * np.pi, 60)
        turns = [rotation_from_angles(part[0] * np.sin(p), 0.5 * part[0] * np.sin(2 * p + 1), 0) for p in phases]
        return [render(subject, replace(FRONTAL, rotation=turn))[0] for turn in turns]
    images = (frame.image for frame in islice(VideoFile(DATA / "faces" / f"{name}.mp4"), *part))
    return [_framed(image) for image in images]


def _framed(image):
    """Portrait video loses its lower half, and large video is halved."""
    image = image[100:1000] if image.shape[0] > image.shape[1] else image
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if len(image) > 800 else image


def staged(case, models):
    """For each frame: the truth, its landmarks, the worn picture, and where the headset is."""
    tracker, network, headset = BareTracker(models), WearerNetwork(), make_headset(case.headset)
    for index, image in enumerate(footage(*case.worn)):
        landmarks, _ = tracker.follow(image) or tracker.find(image)
        if case.moved:
            image = move_house(image, landmarks, skimage.data.coffee()[..., ::-1], network)
        truth, landmarks = case.day.film(image, landmarks, index)
        pose = pose_of(landmarks)
        worn, hidden = wear(truth, pose, headset)
        if case.hand:
            palm = pose.project(np.array([100 - 4 * index, -170 + 3.5 * index, 60]))[:2]
            skin = truth[int(landmarks[205, 1]), int(landmarks[205, 0])].astype(float)
            colours, alpha = draw_hand(truth.shape[:2], palm, pose.px_per_mm, skin, 1)
            truth, worn = (cv2.convertScaleAbs(picture * (1 - alpha[..., None]) + colours) for picture in (truth, worn))
            hidden = hidden * (1 - alpha)
        yield truth, landmarks, worn, np.dstack([cv2.convertScaleAbs(hidden, alpha=255)] * 3)


def measure(case, models, sheet):
    profile = enrol(Arrays(footage(*case.enrolled)[::2], fps=15), models=models).profile
    truths, landmarks, worn, masks = zip(*staged(case, models), strict=True)
    tracker, restorer, frames = FaceTracker(profile, models=models), Restorer(profile), list(Arrays(worn))
    states = [tracker.track(frame) for frame in frames]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "truth.npy", landmarks)
        made = map(restorer.restore, frames, states)
        for stem, images in {"face": worn, "truth": truths, "mask": masks, "made": made}.items():
            write_lossless(folder / f"{stem}.mp4", images)
        scores = score(folder, folder / "made.mp4", sheet)
    return scores | {"tracked": 100 * np.mean([state.tracked and state.worn for state in states])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="the start of a case's name")
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets")
    arguments, models = parser.parse_args(), load_models()
    cv2.setNumThreads(1)
    rows = {
        name: measure(case, models, arguments.sheets and arguments.sheets / f"{name}.png")
        for name, case in CASES.items()
        if name.startswith(tuple(arguments.cases) or "")
    }
    print_table("Case", rows, ["face", "mask", "rim", "leftover", "sharp", "outside", "tracked"])


if __name__ == "__main__":
    main()
