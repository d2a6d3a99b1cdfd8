"""Measure eye tracking against the scenes' truth and on real infrared footage: about a minute on one core.

python tools/benchmark_eyes.py [SHARED_FOLDER]
"""

import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from barefaced.capture.eye_cameras import EyeCamera, open_eye_source
from barefaced.capture.eye_image import EyeImage
from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import EyeReading, Mount, Side
from barefaced.tracking.eyes.pair import EyePair
from barefaced.tracking.eyes.tracker import EyeTracker, warm_up_eyes

Clip = list[tuple[Image, float]]


def load(path: Path, sides: tuple[Side, ...]) -> list[Clip]:
    camera = EyeCamera(open_eye_source(path), sides)
    frames = [(camera.split(frame.image), frame.time_s) for frame in camera.source]
    return [[(images[k], time_s) for images, time_s in frames] for k in range(len(sides))]


def track_pair(left: Clip, right: Clip) -> list[list[EyeReading]]:
    pair = EyePair()
    return [list(filter(None, pair.track((EyeImage(*a), EyeImage(*b))))) for a, b in zip(left, right, strict=True)]


def correlation(truth: Floats, read: Floats) -> float:
    known = np.isfinite(truth)
    return float(np.corrcoef(truth[known], read[known])[0, 1])


def against_truth(scenes: dict[Path, list[Clip]], upper_face: Callable[[Floats], list[float]]) -> None:
    print("Correlation with the truth, where it moves\nscene   lid  gaze  brow")
    rows = []
    for scene, clips in scenes.items():
        truth = np.array([upper_face(points) for points in np.load(scene / "truth.npy").astype("f4")])
        read = np.mean([[(r.openness, r.gaze[0], r.brow or 0) for r in both] for both in track_pair(*clips)], axis=1)
        rows.append([correlation(a, b) if a.std() > 0.006 else np.nan for a, b in zip(truth.T, read.T, strict=True)])
        print(f"{scene.name:5}", *(f"{r:5.2f}" for r in rows[-1]))
    print("mean ", *(f"{r:5.2f}" for r in np.nanmean(rows, axis=0)))


def against_device(name: str, clips: list[Clip], table: Path) -> None:
    """The device's x and y are pixels of a camera that looks out with the wearer."""
    readings, device = track_pair(*clips), np.genfromtxt(table, delimiter=",", skip_header=1)
    device[:100, 2:] = np.nan  # Its exposure is still settling.
    gaze = -np.mean([[reading.gaze for reading in both] for both in readings], axis=1)
    found = np.mean([[reading.pupil is not None for reading in both] for both in readings], axis=0)
    x, y = (correlation(device[:, 2 + k], gaze[:, k]) for k in range(2))
    least = min(reading.openness for both in readings[100:] for reading in both)
    print(f"{name}: pupils in {found[0]:.1%} and {found[1]:.1%}; gaze r {x:.2f} across, {y:.2f} down; ", end="")
    print(f"the device's spread {np.nanstd(device[:, 2:], axis=0).round()} px; least openness {least:.2f}")


def blinks_and_cost(clip: Clip) -> None:
    tracker, costs_ms, openness = EyeTracker(Side.LEFT), [], []
    for image, time_s in clip:
        started_s = time.thread_time()
        openness.append(tracker.track(image, time_s).openness)
        costs_ms.append(1000 * (time.thread_time() - started_s))
    blinks = np.count_nonzero(np.diff((np.array(openness) < 0.3).astype(int)) > 0)
    print(f"e03: {blinks} blinks; ms a picture at 640x480: median {np.median(costs_ms):.2f}, ", end="")
    print(f"mean {np.mean(costs_ms):.2f}, first {costs_ms[0]:.0f}")


def mounts(name: str, clips: list[tuple[Side, Clip]]) -> None:
    """Each clip in the eight ways that quarter turns and a mirror give."""
    turns = hands = 0
    for side, clip in clips:
        for quarters, mirrored in np.ndindex(4, 2):
            tracker, due_s = EyeTracker(side), 0.0
            for image, time_s in clip:
                if time_s >= due_s and tracker.mount is None:
                    tracker.track(np.rot90(image[:, ::-1] if mirrored else image, -quarters), time_s)
                    due_s = time_s + 0.03
            if found := tracker.mount:
                turns += found.turn_from(Mount(90 * quarters)) < 35
                hands += found.mirrored == mirrored
    print(f"{name}: of {8 * len(clips)} mounts, the turn is found in {turns} and the mirroring in {hands}")


def main(shared: Path) -> None:
    cv2.setNumThreads(1)
    warm_up_eyes()
    scenes = {
        scene: [load(scene / f"eye_{side}.mp4", (side,))[0] for side in Side]
        for scene in sorted((shared / "data/scenes").iterdir())
    }
    against_truth(scenes, runpy.run_path(str(shared / "tools/score.py"))["upper_face"])
    real = shared / "data/eyes"
    oblique = {name: load(real / f"{name}.mp4", tuple(Side)) for name in ("e01a", "e01b")}
    for name, clips in oblique.items():
        against_device(name, clips, real / f"{name}.csv")
    (frontal,) = load(real / "e03.mp4", (Side.LEFT,))
    blinks_and_cost(frontal)
    long_enough = [clips for clips in scenes.values() if clips[0][-1][1] > 2]
    mounts("scenes", [each for clips in long_enough for each in zip(Side, clips, strict=True)])
    mounts("e03", [(Side.LEFT, frontal)])
    mounts("e01", [each for clips in oblique.values() for each in zip(Side, clips, strict=True)])
    pairs = [*scenes.values(), *oblique.values()]
    wrongly = sum(any(both[0].swapped for both in track_pair(left, right)) for left, right in pairs)
    rightly = sum(track_pair(right, left)[-1][0].swapped for left, right in pairs)
    print(f"Of {len(pairs)} pairs, {rightly} are called swapped when they are, and {wrongly} when they are not")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared")
