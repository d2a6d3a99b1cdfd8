"""A generated set in DISFA's layout: three variations on one portrait, whose brows rise and whose jaw drops."""

import av
import cv2
import numpy as np
import pytest

import barefaced
from barefaced.expression.training.dataset import read_dataset
from barefaced.expression.training.layouts import find_clips
from barefaced.face.fields import lattice
from barefaced.face.mesh import BROW, LOWER_LIP

FRAMES = 24


@pytest.fixture(scope="session")
def portrait():
    """The picture, and its state."""
    image = np.ascontiguousarray(barefaced.astronaut()[40:440, 120:520])
    return image, barefaced.FaceTracker().track(barefaced.Frame(image, 0))


@pytest.fixture(scope="session")
def disfa(tmp_path_factory, portrait):
    (image, state), root, rng = portrait, tmp_path_factory.mktemp("disfa"), np.random.default_rng(0)
    mm, pixels = state.pose.px_per_mm, lattice(len(image))
    lifts = {}
    for unit, points, lift_mm in ((2, BROW.ravel(), 1.2), (26, [*LOWER_LIP[2:-2], 17, 200, 152], -1.4)):
        distance = np.linalg.norm(pixels[:, :, None] - state.landmarks[points, :2], axis=3).min(2)
        lifts[unit] = np.exp(-((distance / (9 * mm)) ** 2))[..., None] * [0, lift_mm * mm]
    (root / "Videos_LeftCamera").mkdir()
    for number, (ending, width, gain) in enumerate((("comp", 400, 1), ("Comp", 368, 0.8), ("comp", 432, 1.1)), 1):
        subject = f"SN{number:03}"
        labels = {unit: rng.permutation([0] * (FRAMES - 10) + [1, 2, 3, 4, 5] * 2) for unit in lifts}
        (folder := root / "ActionUnit_Labels" / subject).mkdir(parents=True)
        for unit, values in (labels | {9: [0] * (FRAMES + 1)}).items():
            (folder / f"{subject}_au{unit}.txt").write_text("".join(f"{i},{v}\n" for i, v in enumerate(values, 1)))
        with av.open(root / "Videos_LeftCamera" / f"LeftVideo{subject}_{ending}.avi", "w") as container:
            stream = container.add_stream("mpeg4", 20, width=width, height=400, bit_rate=4_000_000)
            for index in range(FRAMES):
                sources = pixels + sum(lifts[unit] * labels[unit][index] for unit in lifts)
                moved = cv2.resize(cv2.remap(image, sources.astype("f4"), None, cv2.INTER_LINEAR), (width, 400))
                shown = cv2.convertScaleAbs(moved, alpha=0 if (number, index) == (1, 5) else gain)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(shown, "bgr24")))
            container.mux(stream.encode())
    return root


@pytest.fixture(scope="session")
def dataset(disfa):
    return read_dataset(find_clips(disfa))
