"""Measures the default expression model beside MediaPipe's blendshapes, on people that it never saw.

    python tools/benchmark_expression.py FOLDER --twin TWIN --peer PYTHON_WITH_MEDIAPIPE [--only rig london ...]

FOLDER is what tools/expression_samples.py made, and TWIN what `tools/train_expression.py --one-rig` made.
Tracked footage is kept in FOLDER/footage: delete that after a change to tracking.
"""

import argparse
import json
import time
from pathlib import Path

import cv2
import numpy as np

import barefaced
import expression_footage as footage
from barefaced.expression.appearance import appearance_of
from barefaced.expression.coding import LOOKS, UNIT, units_of
from barefaced.expression.default_model import DefaultModel
from barefaced.expression.hog import hog
from barefaced.expression.training.metrics import agreement
from barefaced.face.features import mouth_of
from barefaced.face.head import WEIGHTS
from barefaced.face.names import ACTION_UNITS, BLENDSHAPES, SHAPE
from barefaced.tracking.landmarker import Landmarker
from corpus import DATA
from expression_samples import left_out

DISFA = [UNIT[f"AU{number:02}"] for number in (1, 2, 4, 5, 6, 9, 12, 15, 17, 20, 25, 26)]
NOT_IN_A_SMILE = [UNIT[f"AU{number:02}"] for number in (1, 2, 4, 5, 9, 15, 17, 18, 20, 23, 24, 28)]
NOT_IN_A_SMILE_DISFA = sorted(set(NOT_IN_A_SMILE) & set(DISFA))
GENERATIONS = ("bundle", "legacy")


def read_rows(rows, calm, weights=WEIGHTS):
    """Shapes and units for ours, for MediaPipe's by name, and for MediaPipe's less the same neutral as ours."""
    model, read = DefaultModel(weights / "expression.npz"), {"ours": [], "MediaPipe": [], "MediaPipe less neutral": []}
    for index, shape in enumerate(rows["shape"]):
        rest = calm & (rows["sitting"] == rows["sitting"][index]) & (rows["generation"] == rows["generation"][index])
        shapes, gap_mm = model.read(shape, rows["shape"][rest].mean(0), tuple(rows["angles"][index]))
        scores, own_gap_mm = rows["scores"][index], mouth_of(shape)[1] - 1
        less = scores - rows["scores"][rest].mean(0)
        for results, values, gap in zip(
            read.values(), (shapes, scores, less), (gap_mm, own_gap_mm, gap_mm), strict=True
        ):
            results.append(np.r_[units_of(values.clip(0, 1), gap), values.clip(0, 1)])
    return {name: np.array(values) for name, values in read.items()}


def contenders(rows, read, wanted):
    """Each contender's values, and which rows they are."""
    for name, values in read.items():
        for generation, label in enumerate(GENERATIONS if name == "ours" else GENERATIONS[:1]):
            if (which := wanted & (rows["generation"] == generation)).any():
                yield f"{name}, {label}", values[which], which


def rig(arguments):
    for label, table, weights in (
        ("the twin, on MakeHuman, which it never saw", "other_rig", arguments.twin),
        ("the shipped model, on MakeHuman", "other_rig", WEIGHTS),
        ("the shipped model, on ICT", "same_rig", WEIGHTS),
    ):
        rows = dict(np.load(arguments.folder / f"{table}.npz"))
        truth = np.array([np.r_[units_of(w, gap), w] for w, gap in zip(rows["weights"], rows["gap_mm"], strict=True)])
        columns = {
            name: np.array([agreement(*pair).icc for pair in zip(truth[which].T, values.T, strict=True)])
            for name, values, which in contenders(rows, read_rows(rows, rows["calm"], weights), ~rows["calm"])
        }
        print(f"\nICC of {label}, {(~rows['calm']).sum() // 2} renders:", " | ".join(columns))
        print("  mean of DISFA's 12", *(f"{icc[DISFA].mean():.3f}" for icc in columns.values()))
        for index, name in enumerate(ACTION_UNITS + BLENDSHAPES):
            if not name.endswith("Right") and truth[:, index].any():
                print(f"  {name:20}", *(f"{icc[index]:5.2f}" for icc in columns.values()))


def london(arguments):
    rows = dict(np.load(arguments.folder / "real.npz"))
    rows = {name: values[[left_out(person) for person in rows["sitting"]]] for name, values in rows.items()}
    read = read_rows(rows, (rows["kind"] == "neutral") & (rows["copy"] == 0))
    for label, copies in (("as photographed", rows["copy"] == 0), ("degraded copies", rows["copy"] > 0)):
        print(f"\nLeft-out London smiles with a false AU above 0.2, {label}")
        for name, values, _ in contenders(rows, read, (rows["kind"] == "smiling") & copies):
            false, coded = ((values[:, units].max(1) > 0.2).sum() for units in (NOT_IN_A_SMILE, NOT_IN_A_SMILE_DISFA))
            print(f"  {name:32} {false} of {len(values)}; {coded} among DISFA's units")


def turns(arguments):
    rows = dict(np.load(arguments.folder / "turns.npz"))
    print("\nThe change in an AU when the head turns 25 degrees")
    frontal = rows["calm"] & (np.arange(len(rows["calm"])) % 3 == 0)
    for name, values in read_rows(rows, frontal).items():
        views = values[:, : len(ACTION_UNITS)].reshape(-1, 3, len(ACTION_UNITS))
        for label, which in (("at rest", rows["calm"][::3]), ("expressing", ~rows["calm"][::3])):
            moves = abs(views[which, 1:] - views[which, :1]).reshape(-1, len(ACTION_UNITS))
            print(
                f"  {name:24}{label:11} worst AU's mean {moves.mean(0).max():.3f}; greatest {moves.max():.2f}; "
                f"some AU over 0.15 in {(moves.max(1) > 0.15).sum()} of {len(moves)} turns"
            )


def misses(arguments):
    for path in (DATA / "faces" / "labels.json", Path(__file__).with_name("expression_labels.json")):
        missed, count = {"ours": [], "MediaPipe": []}, 0
        for clip, channels in json.loads(path.read_text())["clips"].items():
            read = footage.ours(footage.clip(arguments.cache, clip, arguments.generation))
            for values, found in zip(
                (read, footage.peers(arguments.cache, clip, arguments.peer)), missed.values(), strict=True
            ):
                for channel, frames in channels.items():
                    curve = values[:, SHAPE[channel]]
                    wrong = [f for f in frames["present"] if curve[f] < 0.3] + [
                        f for f in frames["absent"] if curve[f] > 0.2
                    ]
                    found += [f"{clip} {channel} {frame} {curve[frame]:.2f}" for frame in wrong]
            count += sum(len(frames) for kinds in channels.values() for frames in kinds.values())
        print(f"\nMisses in {count} labels of {path.name}, with no profile")
        for name, found in missed.items():
            print(f"  {name} {len(found)}:", ", ".join(found))


def worn(arguments):
    look = np.eye(len(BLENDSHAPES))[LOOKS]
    mixes = {
        stem: np.array([name.startswith(stem) for name in BLENDSHAPES])
        for stem in ("JawOpen", "MouthSmile", "EyeBlink")
    }
    mixes = {stem: mix / mix.sum() for stem, mix in mixes.items()}
    mixes |= {"gaze across": [0, -0.5, 0.5, 0, 0, 0.5, -0.5, 0] @ look, "gaze up": [-0.5, 0, 0, 0.5] * 2 @ look}
    print("\nWorn against bare: correlation (and the bare curve's deviation), where that is at least 0.05")
    for name in sorted(path.name for path in (DATA / "scenes").iterdir() if path.is_dir()):
        profile, *states = footage.scene(arguments.cache, name)
        both = [all(state.tracked for state in pair) for pair in zip(*states, strict=True)]
        bare, dressed = (footage.ours(run, profile)[both] for run in states)
        moving = {label: mix for label, mix in mixes.items() if (bare @ mix).std() >= 0.05}
        print(
            f"  {name}",
            *(f"{n} {agreement(bare @ m, dressed @ m).pcc:.2f} ({(bare @ m).std():.2f});" for n, m in moving.items()),
        )


def jitter(arguments):
    """p04a and p04b sit still. Frames near a blink are left out, by MediaPipe's reading."""
    print("\nJitter at rest: the mean change of a shape from one frame to the next")
    for clip in ("p04a", "p04b"):
        theirs = footage.peers(arguments.cache, clip, arguments.peer)
        blink = theirs[:, SHAPE["EyeBlinkLeft"]]
        calm = np.convolve(blink > np.median(blink) + 0.15, np.ones(11), "same")[1:] == 0
        read = footage.ours(footage.clip(arguments.cache, clip, arguments.generation))
        steps = [abs(np.diff(values, axis=0))[calm] for values in (read, theirs)]
        print(
            f"  {clip} ours {steps[0].mean():.5f}, MediaPipe {steps[1].mean():.5f}; gaze alone",
            *(f"{s[:, LOOKS].mean():.5f}" for s in steps),
        )
    states = footage.clip(arguments.cache, "p06", arguments.generation)
    gap = np.array([mouth_of(state.pose.unproject(state.landmarks))[1] if state.tracked else 0 for state in states])
    jaw, times, lags = footage.ours(states)[:, SHAPE["JawOpen"]], np.arange(len(gap)), np.arange(-2, 3, 0.05)
    lag = lags[np.argmax([agreement(np.interp(times - lag, times, gap), jaw).pcc for lag in lags])]
    print(f"  JawOpen lags the unfiltered gap between the lips by {lag:.2f} frames on p06")


def speed(arguments):
    """Between real tracking calls, which leave the caches cold."""
    tracker, estimator, spent = barefaced.FaceTracker(), barefaced.ExpressionEstimator(), []
    landmarker = Landmarker(barefaced.load_models())
    for frame in barefaced.VideoFile(DATA / "faces" / "p02b.mp4"):
        state, marks = tracker.track(frame), [time.thread_time()]
        estimator.estimate(frame, state)
        marks.append(time.thread_time())
        if state.tracked:
            face = appearance_of(frame.image, state).face
            marks.append(time.thread_time())
            hog(face)
            marks.append(time.thread_time())
            landmarker.score(state.landmarks)
            spent.append(np.diff([*marks, time.thread_time()]) * 1e3)
    print("\nMilliseconds of CPU a frame")
    for name, times in zip(
        ("the stage", "alignment and masking", "HOG", "MediaPipe's blendshape network"),
        np.transpose(spent[1:]),
        strict=True,
    ):
        print(f"  {name}: mean {times.mean():.3f}, p99 {np.percentile(times, 99):.3f}")


def main():
    parts = {part.__name__: part for part in (rig, london, turns, misses, worn, jitter, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--twin", type=Path, required=True)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    arguments.cache, arguments.generation = arguments.folder / "footage", barefaced.load_models().generation
    arguments.cache.mkdir(exist_ok=True)
    cv2.setNumThreads(1)
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
