"""The real footage of tools/benchmark_expression.py: tracked once and kept, then read by either estimator."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

import barefaced
from barefaced.capture.eye_image import EyeImage
from barefaced.face.names import BLENDSHAPES
from corpus import DATA, SHARED, video_frames

NO_PICTURE = barefaced.Frame(np.zeros((1, 1, 3), "u1"), 0)


def tracked(cache, name, frames, profile=None):
    """The states of a video. `frames` is called only if they are not in the cache."""
    path = cache / f"{name}.npz"
    if not path.exists():
        tracker = barefaced.FaceTracker(profile)
        states = [tracker.track(frame) for frame in frames()]
        found = [state for state in states if state.tracked]
        columns = {key: [getattr(state, key) for state in found] for key in ("landmarks", "gaze", "worn")}
        times = {"times": [state.time_s for state in states], "tracked": [state.tracked for state in states]}
        np.savez(path, poses=[state.pose.matrix[:2] for state in found], **times, **columns)
    stored = dict(np.load(path))
    states = [barefaced.FaceState(time_s) for time_s in stored["times"]]
    for row, index in enumerate(np.flatnonzero(stored["tracked"])):
        fields = {key: stored[key][row] for key in ("landmarks", "gaze", "worn")}
        states[index] = replace(
            states[index], tracked=True, pose=barefaced.Pose.from_matrix(stored["poses"][row]), **fields
        )
    return states


def clip(cache, name, generation):
    return tracked(cache, f"{name}-{generation}", lambda: barefaced.VideoFile(DATA / "faces" / f"{name}.mp4"))


def scene(cache, name):
    """The wearer's profile, and the states of the bare truth and of the worn view with its eye cameras."""
    folder, path = DATA / "scenes" / name, cache / f"{name}.face"
    if not path.exists():
        barefaced.enrol(barefaced.VideoFile(folder / "enrol.mp4")).profile.save(path)
    profile = barefaced.Profile.load(path)

    def worn():
        eyes = (video_frames(folder / f"eye_{side}.mp4") for side in ("left", "right"))
        for frame, *pictures in zip(barefaced.VideoFile(folder / "face.mp4"), *eyes, strict=True):
            yield replace(frame, eyes=tuple(EyeImage(picture[..., 1].copy(), frame.time_s) for picture in pictures))

    bare = tracked(cache, f"{name}-bare", lambda: barefaced.VideoFile(folder / "truth.mp4"), profile)
    return profile, bare, tracked(cache, f"{name}-worn", worn, profile)


def ours(states, profile=None):
    """(frames, 52)"""
    estimator = barefaced.ExpressionEstimator(profile)
    return np.array([list(estimator.estimate(NO_PICTURE, state).blendshapes.values()) for state in states])


def peers(cache, name, python):
    """(frames, 52) from the `mediapipe` package, which is kept off the network."""
    path = cache / f"{name}.json"
    if not path.exists():
        script, bundle = Path(__file__).with_name("peer_blendshapes.py"), SHARED / "models" / "face_landmarker.task"
        command = ["unshare", "-n", python, script, bundle, cache, DATA / "faces" / f"{name}.mp4"]
        subprocess.run(command, check=True, capture_output=True)
    return np.array([[(row or {}).get(n.lower(), 0) for n in BLENDSHAPES] for row in json.loads(path.read_text())])
