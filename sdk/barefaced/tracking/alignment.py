"""Measures a worn head's pose by laying the references over what is still visible of it."""

import math

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.compiled import compiled
from barefaced.face.fields import blur, grow, middle_of, ramp, rise, spread
from barefaced.face.reposing import GRID, STEP, Reposing
from barefaced.face.state import Cover
from barefaced.face.views import MAP_SIZE
from barefaced.tracking.evidence import Evidence
from barefaced.tracking.fitting import fill_motion

_HAIR, _JAW, _LIPS = 0.17, 0.3, 0.3  # What each counts for, beside the cheeks and nose.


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
        steady = _steadiness(reposing.pose.inverse, reposing.depth, reposing.silhouette, grow(reposing.silhouette, 2))
        weights = cv2.resize(steady, (MAP_SIZE, MAP_SIZE)) * self._visible * grow(alpha, 2)

        both = weights * alpha * self._person
        gain = np.float32((np.vdot(both, self._live) + 1) / (np.vdot(both, grey) + 1))
        seen, expected = self._details([self._live, self._room + alpha * (grey * gain - self._room)], fine)
        local = blur((expected - seen) ** 2, 1.5)
        usual = local[::2, ::2][weights[::2, ::2] > 0.05]
        if len(usual) < 15:
            return Evidence.none(), 0.0
        pose, robust = reposing.pose, weights / (local + middle_of(usual) + np.float32(1e-3))
        information, pull = _normal_equations(seen, expected, robust, reposing.depth, pose.origin_px, pose.px_per_mm)
        # With the robust weights, so that a hand over part of the face does not hide the likeness of the rest.
        energies = np.vdot(robust * seen, seen) * np.vdot(robust * expected, expected)
        fit = np.vdot(robust * seen, expected) / np.sqrt(energies + 1e-9)
        return Evidence(information, pull), float(fit)

    def _details(self, greys: list[Floats], fine: float) -> list[Floats]:
        """Local contrast, which a change of light leaves much as it was."""
        sigmas = fine, 3 * fine
        near, far = (1 / (blur(self._visible, sigma) + np.float32(1e-4)) for sigma in sigmas)
        logs = [cv2.log(grey + 20) * self._visible for grey in greys]
        details = [blur(log, sigmas[0]) * near - blur(log, sigmas[1]) * far for log in logs]
        return [detail / np.sqrt(blur(detail**2 * self._visible, 3) + 0.05**2) for detail in details]


@compiled
def _steadiness(head_from_grid: Floats, depth: Floats, silhouette: Floats, widened: Floats) -> Floats:
    """How well each node shows where the skull is: not the neck at all, and hair, lips and jaw only somewhat."""
    steady, (across, up, out) = np.empty((GRID - 1, GRID - 1), np.float32), head_from_grid
    for row in range(GRID - 1):
        for column in range(GRID - 1):
            x = across[0] * column + across[1] * row + across[2] * depth[row, column] + across[3]
            y = up[0] * column + up[1] * row + up[2] * depth[row, column] + up[3]
            z = out[0] * column + out[1] * row + out[2] * depth[row, column] + out[3]
            face = max(widened[row, column] * (y > -70), silhouette[row, column] * (z > -190 - 1.5 * y))
            share = _HAIR * rise(math.sqrt(x * x + y * y), 165, 135) if y > 25 else face
            lips = rise(math.sqrt((x / 40) ** 2 + ((y + 72) / 18) ** 2), 1.1, 0.8)
            steady[row, column] = share * (1 - (1 - _JAW) * rise(y, -62, -80)) * (1 - (1 - _LIPS) * lips)
    return steady


@compiled
def _normal_equations(
    seen: Floats, expected: Floats, weights: Floats, depth: Floats, origin: Floats, scale: float
) -> tuple[Floats, Floats]:
    """The origin and the scale are the pose's, in the nodes of `depth`."""
    # A row is six terms, the miss, and a spare place that rounds it up to one vector.
    sums, row, terms = np.zeros((6, 8)), np.zeros(8), np.zeros((2, 6))
    for y in range(1, MAP_SIZE - 1):
        for x in range(1, MAP_SIZE - 1):
            if weights[y, x] < 0.05:
                continue
            across = (seen[y, x + 1] - seen[y, x - 1] + expected[y, x + 1] - expected[y, x - 1]) / 4
            down = (seen[y + 1, x] - seen[y - 1, x] + expected[y + 1, x] - expected[y - 1, x]) / 4
            u, v = x // STEP, y // STEP
            fill_motion((u - origin[0]) / scale, (v - origin[1]) / scale, depth[v, u] / scale, terms)
            row[6] = expected[y, x] - seen[y, x]
            for i in range(6):
                row[i] = (across * terms[0, i] + down * terms[1, i]) * scale * STEP
            for i in range(6):
                weighted = weights[y, x] * row[i]
                for j in range(8):
                    sums[i, j] += weighted * row[j]
    return sums[:, :6], sums[:, 6]
