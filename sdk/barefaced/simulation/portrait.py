"""Brings a still portrait to life: it turns, nods, talks and blinks."""

from collections.abc import Iterator

import cv2
import numpy as np

from barefaced.errors import SourceError
from barefaced.face.arrays import Image
from barefaced.face.crop import carry, chain, invert, view_of
from barefaced.face.features import gaze_of, with_eyes
from barefaced.face.fields import blur, grow, lattice, remap, times
from barefaced.face.head import head_prior, pose_of
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import SHAPE
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.reposing import GRID, GRID_FROM_MAP, STEP, Reposing
from barefaced.face.views import MAP_SIZE, View
from barefaced.synthesis.eyes import EyePainter
from barefaced.tracking.bare import BareTracker
from barefaced.tracking.idle import IdleEyes
from barefaced.tracking.models import Models, load_models

_INSIDE = np.clip((GRID / 2 - 1 - abs(lattice(GRID) - (GRID - 1) / 2).max(2)) / 4, 0, 1)


def astronaut() -> Image:
    """NASA's public-domain portrait of Eileen Collins, from scikit-image, framed as a webcam would frame it."""
    import skimage.data

    portrait: Image = skimage.data.astronaut()[:240, 65:385, ::-1]
    return cv2.resize(portrait, (640, 480), interpolation=cv2.INTER_CUBIC)


def animate(
    portrait: Image, *, seconds: float = 4, fps: float = 30, seed: int = 0, models: Models | None = None
) -> Iterator[Image]:
    """Each seed gives another performance. Raises `SourceError` if the picture shows no face."""
    found = BareTracker(models or load_models()).find(portrait)
    if found is None:
        raise SourceError("No face was found in the picture: use one in which a bare face looks at the camera.")
    rest = pose_of(found[0])
    view = View(cv2.cvtColor(portrait, cv2.COLOR_BGR2BGRA), rest, found[0])
    crop, shapes = view_of(rest, MAP_SIZE), head_prior().expression[:, :LANDMARKS]
    eyes, idle, (height, width) = EyePainter([view]), IdleEyes(), portrait.shape[:2]
    still = carry(invert(crop), lattice(GRID) * STEP).astype(np.float32)
    pixels = lattice(max(height, width))[:height, :width]
    chance = np.random.default_rng(seed)
    rates, phases = chance.uniform(0.7, 1.3, 7) * [1.6, 2.1, 1.2, 0.9, 9, 1.7, 2.5], chance.uniform(0, 2 * np.pi, 7)
    for index in range(round(seconds * fps)):
        yaw, pitch, roll, sway, jaw, brows, look = np.sin(rates * index / fps + phases)
        turned = rest.rotation @ rotation_from_angles(0.16 * yaw, 0.07 * pitch, 0.04 * roll)
        pose = Pose(
            turned, rest.origin_px + np.array([7 * yaw + 3 * sway, -3 * pitch]) * rest.px_per_mm, rest.px_per_mm
        )
        shape = (
            view.shape
            + 0.07 * (1 + jaw) * shapes[SHAPE["JawOpen"]]
            + 0.4 * max(brows, 0) * shapes[SHAPE["BrowInnerUp"]]
        )
        shape = with_eyes(
            shape, view.shape, np.full(2, idle.openness(index / fps)), gaze_of(view.shape) + np.array([0.15 * look, 0])
        )
        landmarks = pose.project(shape)
        reposing = Reposing(head_prior().mean, pose.moved(crop), carry(crop, landmarks))
        moves = times(
            cv2.merge(list(reposing.sources([view])[0])) - still, blur(grow(reposing.silhouette, 5), 2) * _INSIDE
        )
        frame = remap(view.image, pixels + cv2.warpAffine(moves, invert(chain(GRID_FROM_MAP, crop)), (width, height)))
        eyes.paint(frame, landmarks, pose, index / fps)
        yield cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR)
