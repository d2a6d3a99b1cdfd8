"""Measures a worn head's pose by laying the references over what is still visible of it."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.fields import blur, grow, ramp, spread
from barefaced.face.pose import Pose, motions
from barefaced.face.reposing import Reposing
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.evidence import Evidence

P = dict(fine=0.7, coarse=3.0, hair=0.5, jaw=0.3, c=1.5, floor=0.03, lips=0.3, bg=1)


class Aligner:
    """One frame's visible head."""

    def __init__(self, picture: Image, cover: Cover) -> None:
        self._live = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / np.maximum(cover.light, 0.3)
        self._visible = ramp(grow(cover.headset, 1), 0.3, 0.05)
        self._person = cover.person * self._visible
        self._room = spread(self._live, grow((cover.person + cover.headset < 0.2).astype(np.float32), -1))

    def weigh(self, guess: Image, reposing: Reposing, pose: Pose, fine: float) -> tuple[Evidence, float]:
        """`guess` is the references, re-posed to `pose`, as a BGRA map. Also gives its likeness to the picture."""
        grey, alpha = cv2.cvtColor(guess, cv2.COLOR_BGRA2GRAY).astype(np.float32), guess[..., 3] * np.float32(1 / 255)
        x, y, z = cv2.split(reposing.in_head_space().astype(np.float32))
        inside = reposing.silhouette
        steady = np.where(
            y > 25,
            P["hair"] * ramp(np.hypot(x, y), 165, 135),
            np.maximum(grow(inside, 2) * (y > -70), inside * (z > -25 + (y + 110) * -1.5)),
        )
        steady *= 1 - (1 - P["jaw"]) * ramp(y, -62, -80)
        steady *= 1 - (1 - P["lips"]) * ramp(np.hypot(x / 40, (y + 72) / 18), 1.1, 0.8)
        weights = cv2.resize(steady.astype(np.float32), (MAP_SIZE, MAP_SIZE)) * self._visible * grow(alpha, 2)
        both = weights * alpha * self._person
        gain = np.float32((np.vdot(both, self._live) + 1) / (np.vdot(both, grey) + 1))
        expected = self._room + alpha * (grey * gain - self._room)
        seen, expected = (self._detail(picture, fine) for picture in (self._live, expected))

        where = np.flatnonzero(weights > 0.05)
        if len(where) < 50:
            return Evidence.none(), 0.0
        mean = (seen + expected) / 2
        slopes = np.stack([cv2.Sobel(mean, -1, dx, 1 - dx, scale=1 / 8).ravel()[where] for dx in (1, 0)], 1)
        surface = cv2.resize(reposing.surface, (MAP_SIZE, MAP_SIZE)).reshape(-1, 3)[where] * 2 + [0.5, 0.5, 0]
        jacobian = np.einsum(
            "nd,ndk->nk", slopes * pose.px_per_mm, motions((surface - [*pose.origin_px, 0]) / pose.px_per_mm)
        )
        misses = expected - seen
        local = blur(misses**2, 1.5).ravel()[where]
        seen, expected, misses, weights = (values.ravel()[where] for values in (seen, expected, misses, weights))
        robust = weights / (local + P["c"] * np.median(local) + 1e-3)
        likeness = (weights * seen) @ expected / np.sqrt((weights @ seen**2) * (weights @ expected**2) + 1e-9)
        return Evidence((jacobian.T * robust) @ jacobian, (jacobian.T * robust) @ misses), float(likeness)

    def _detail(self, grey: Floats, fine: float) -> Floats:
        """Local contrast, which a change of light leaves much as it was."""
        logs = cv2.log(grey + 20) * self._visible
        detail = blur(logs, fine) / (blur(self._visible, fine) + 1e-4) - blur(logs, P["coarse"] * fine) / (
            blur(self._visible, P["coarse"] * fine) + 1e-4
        )
        return np.asarray(detail / np.sqrt(blur(detail**2 * self._visible, 3) + P["floor"] ** 2))
