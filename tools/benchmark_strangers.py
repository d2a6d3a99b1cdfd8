"""How often a profile's face is put on someone else, and how often its owner is refused.

    python tools/benchmark_strangers.py

The people are those of the scenes and nine GRID speakers, who share one studio. Each sits down with the headset already
on, which is the hardest case, and is watched for 0.8 s by the tracker of every profile. The likeness network was
trained on the first four speakers, and on none of the other twelve people.
"""

from itertools import islice

import cv2
import numpy as np

from barefaced import Arrays, FaceTracker, Frame, SimulatedHeadset, VideoFile, enrol, load_models
from corpus import DATA, GRID_SPEAKERS, video_frames

FPS, FRAMES = 12.5, 10


def people(models):
    """Each one's profile, and pictures of them in a headset."""
    for scene in sorted((DATA / "scenes").iterdir()):
        profile = enrol(islice(VideoFile(scene / "enrol.mp4"), 0, None, 3), models=models).profile
        yield profile, list(islice(video_frames(scene / "face.mp4"), 0, 2 * FRAMES, 2))
    for seed, speaker in enumerate(GRID_SPEAKERS):
        images, headset = (
            list(video_frames(DATA / "faces" / f"{speaker}.mp4"))[::2],
            SimulatedHeadset(seed, models=models),
        )
        yield enrol(Arrays(images[:19], fps=FPS), models=models).profile, [headset.draw(i) for i in images[-FRAMES:]]


def watch(tracker, images, start_s):
    return [tracker.track(Frame(image, start_s + index / FPS)).tracked for index, image in enumerate(images)]


def main():
    cv2.setNumThreads(1)
    models = load_models()
    profiles, clips = zip(*people(models), strict=True)
    own = np.eye(len(profiles), dtype=bool)
    for title, seen_first in (("At the start of a run", False), ("After the owner has been seen", True)):
        shown = np.zeros((*own.shape, FRAMES), bool)
        for owner, wearer in np.ndindex(own.shape):
            tracker = FaceTracker(profiles[owner], models=models)
            watch(tracker, clips[owner][: 2 * seen_first], 0)
            shown[owner, wearer] = watch(tracker, clips[wearer], 10)
        print(f"{title}: owners were refused in {(~shown[own]).sum()} of {shown[own].size} frames.", end=" ")
        print(f"Of {(~own).sum()} others, {shown[~own].any(1).sum()} got the face,", end=" ")
        print(f"and {shown[~own][:, -1].sum()} still had it at the end.")


if __name__ == "__main__":
    main()
