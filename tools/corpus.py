"""The real faces that shipped weights may be trained on: the London set and nine GRID speakers."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from barefaced.tracking.detector import Detector
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import load_models

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
WEIGHTS = Path(__file__).resolve().parents[1] / "sdk" / "barefaced" / "weights"
# The tenth speaker is in a scored scene, and so is left out.
GRID_SPEAKERS = [f"g{number:02}" for number in range(1, 10)]


@dataclass
class Portrait:
    person: str
    image: np.ndarray
    landmarks: np.ndarray


class Reader:
    """Landmarks of a still picture."""

    def __init__(self):
        models = load_models()
        self.detector, self.landmarker = Detector(models), Landmarker(models)

    def __call__(self, image):
        crop = self.detector.find(image, self.landmarker.size)[0]
        for _ in range(2):
            landmarks, _ = self.landmarker.read(image, crop)
            crop = self.landmarker.crop_around(landmarks)
        return landmarks


def video_frames(path):
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            yield frame.to_ndarray(format="bgr24")


def london(kind):
    """`kind` is "neutral" or "smiling"."""
    read = Reader()
    for path in sorted((DATA / "london" / kind).glob("*.jpg")):
        image = cv2.imread(str(path))
        yield Portrait(path.stem[:3], image, read(image))


def grid(step):
    read = Reader()
    for speaker in GRID_SPEAKERS:
        for image in list(video_frames(DATA / "faces" / f"{speaker}.mp4"))[5::step]:
            yield Portrait(speaker, image, read(image))


def makehuman_mesh():
    """Its vertices in millimetres, and the quadrilaterals of each group."""
    points, groups = [], {}
    for kind, *words in filter(None, map(str.split, (DATA / "heads/makehuman/base.obj").read_text().splitlines())):
        if kind == "v":
            points.append(words)
        elif kind == "g":
            quads = groups.setdefault(words[0], [])
        elif kind == "f":
            quads.append([int(word.split("/")[0]) - 1 for word in words])
    return np.array(points, float) * 100, groups
