"""Measures a worn head's pose by laying the references over what is still visible of it."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.fields import blur, grow, ramp, spread
from barefaced.face.pose import motions
from barefaced.face.reposing import GRID, STEP, Reposing
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.evidence import Evidence

_HAIR, _JAW, _LIPS = 0.17, 0.3, 0.3  # What each counts for, beside the cheeks and nose.
_NODES = np.arange(GRID, dtype=np.float32)
# How a step moves a point is linear in the point: these are the terms in 1, x, y and z.
_MOTIONS = np.concatenate([motions(np.zeros((1, 3))), motions(np.eye(3)) - motions(np.zeros((1, 3)))])


class Aligner:
    """One frame's visible head."""

    def __init__(self, cover: Cover) -> None:
        self._live = cv2.cvtColor(cover.picture, cv2.COLOR_BGR2GRAY).astype(np.float32) / np.maximum(cover.light, 0.3)
        self._visible = ramp(grow(cover.in_the_way, 1), 0.3, 0.05)
        self._person = cover.person * self._visible
        self._room = spread(self._live, grow((cover.person + cover.headset < 0.2).astype(np.float32), -1))

    def weigh(self, guess: Image, reposing: Reposing, fine: float) -> tuple[Evidence, float]:
        """`guess` is the re-posed references, as a BGRA map. Also gives its correlation with the picture.

        `fine` is the size, in the map's pixels, of the detail that is compared.
        """
        grey, alpha = cv2.cvtColor(guess, cv2.COLOR_BGRA2GRAY).astype(np.float32), guess[..., 3] * np.float32(1 / 255)
        pose = reposing.pose
        points = np.stack(
            np.broadcast_arrays(_NODES - pose.origin_px[0], _NODES[:, None] - pose.origin_px[1], reposing.depth),
            dtype=np.float32,
        ) / np.float32(pose.px_per_mm)
        head = (pose.matrix[:, :3].T / pose.px_per_mm).astype(np.float32) @ points.reshape(3, -1)
        steady = _steadiness(head.reshape(3, GRID, GRID), reposing.silhouette)
        weights = cv2.resize(steady[:-1, :-1], (MAP_SIZE, MAP_SIZE)) * self._visible * grow(alpha, 2)

        both = weights * alpha * self._person
        gain = np.float32((np.vdot(both, self._live) + 1) / (np.vdot(both, grey) + 1))
        seen, expected = self._details([self._live, self._room + alpha * (grey * gain - self._room)], fine)
        local = blur((expected - seen) ** 2, 1.5)
        usual = local[::2, ::2][weights[::2, ::2] > 0.05]
        if len(usual) < 15:
            return Evidence.none(), 0.0
        robust = weights / (local + np.float32(np.median(usual) + 1e-3))
        information, pull = _normal_equations(seen, expected, robust, points, _MOTIONS * pose.px_per_mm * STEP)
        # With the robust weights, so that a hand over part of the face does not hide the likeness of the rest.
        energies = np.vdot(robust * seen, seen) * np.vdot(robust * expected, expected)
        likeness = np.vdot(robust * seen, expected) / np.sqrt(energies + 1e-9)
        return Evidence(information, pull), float(likeness)

    def _details(self, greys: list[Floats], fine: float) -> list[Floats]:
        """Local contrast, which a change of light leaves much as it was."""
        sigmas = fine, 3 * fine
        near, far = (1 / (blur(self._visible, sigma) + np.float32(1e-4)) for sigma in sigmas)
        logs = [cv2.log(grey + 20) * self._visible for grey in greys]
        details = [blur(log, sigmas[0]) * near - blur(log, sigmas[1]) * far for log in logs]
        return [detail / np.sqrt(blur(detail**2 * self._visible, 3) + 0.05**2) for detail in details]


def _steadiness(head_mm: Floats, silhouette: Floats) -> Floats:
    """How well each place shows where the skull is: not the neck at all, and hair, lips and jaw only somewhat."""
    x, y, z = head_mm
    face = np.maximum(grow(silhouette, 2) * (y > -70), silhouette * (z > -190 - 1.5 * y))
    steady = np.where(y > 25, _HAIR * ramp(np.hypot(x, y), 165, 135), face)
    steady *= 1 - (1 - _JAW) * ramp(y, -62, -80)
    return np.asarray(steady * (1 - (1 - _LIPS) * ramp(np.hypot(x / 40, (y + 72) / 18), 1.1, 0.8)))


@compiled
def _normal_equations(
    seen: Floats, expected: Floats, weights: Floats, points: Floats, terms: Floats
) -> tuple[Floats, Floats]:
    information, pull, row = np.zeros((6, 6)), np.zeros(6), np.zeros(6)
    for y in range(1, MAP_SIZE - 1):
        for x in range(1, MAP_SIZE - 1):
            if weights[y, x] < 0.05:
                continue
            across = (seen[y, x + 1] - seen[y, x - 1] + expected[y, x + 1] - expected[y, x - 1]) / 4
            down = (seen[y + 1, x] - seen[y - 1, x] + expected[y + 1, x] - expected[y - 1, x]) / 4
            for i in range(6):
                row[i] = across * terms[0, 0, i] + down * terms[0, 1, i]
                for axis in range(3):
                    slope = across * terms[axis + 1, 0, i] + down * terms[axis + 1, 1, i]
                    row[i] += points[axis, y // STEP, x // STEP] * slope
            for i in range(6):
                pull[i] += weights[y, x] * row[i] * (expected[y, x] - seen[y, x])
                for j in range(6):
                    information[i, j] += weights[y, x] * row[i] * row[j]
    return information, pull
