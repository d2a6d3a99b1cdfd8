"""Small least-squares fits, for compiled loops."""

import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.compiled import compiled
from barefaced.face.pose import LEVER_MM


@compiled
def fill_motion(x_mm: float, y_mm: float, z_mm: float, terms: Floats) -> None:
    """Writes, as (2, 6) terms, how each part of a `Pose`'s step moves a point that is this far from its origin."""
    x, y, z = x_mm / LEVER_MM, y_mm / LEVER_MM, z_mm / LEVER_MM
    for i, (across, down) in enumerate(((0.0, -z), (-z, 0.0), (y, -x), (1.0, 0.0), (0.0, -1.0), (x, y))):
        terms[0, i], terms[1, i] = across, down


@compiled
def normal_equations(terms: Floats, moves: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The information and pull of (n, 2) moves, which are (n, 2, unknowns) terms times the unknowns."""
    count = terms.shape[2]
    information, pull = np.zeros((count, count)), np.zeros(count)
    for n in range(len(moves)):
        for axis in range(2):
            for i in range(count):
                weighted = weights[n] * terms[n, axis, i]
                pull[i] += weighted * moves[n, axis]
                for j in range(count):
                    information[i, j] += weighted * terms[n, axis, j]
    return information, pull


@compiled
def solve(information: Floats, pull: Floats, stiffness: Floats) -> Floats:
    """By elimination, which needs no pivots for a positive definite matrix. `stiffness` is added to its diagonal."""
    rows, step = information.copy(), pull.copy()
    for i in range(len(step)):
        rows[i, i] += stiffness[i]
    for i in range(len(step)):
        for other in range(len(step)):
            factor = rows[other, i] / rows[i, i] if other != i else 0.0
            step[other] -= factor * step[i]
            for j in range(len(step)):
                rows[other, j] -= factor * rows[i, j]
    for i in range(len(step)):
        step[i] /= rows[i, i]
    return step


@compiled
def misses(terms: Floats, moves: Floats, step: Floats) -> Floats:
    """How far each move is from what the step explains."""
    lengths = np.empty(len(moves))
    for n in range(len(moves)):
        x, y = moves[n, 0], moves[n, 1]
        for i in range(len(step)):
            x, y = x - terms[n, 0, i] * step[i], y - terms[n, 1, i] * step[i]
        lengths[n] = np.hypot(x, y)
    return lengths


@compiled
def quantile(values: Floats, share: float) -> float:
    """The nearest rank, of a few dozen values. It compiles in a twentieth of the time that a sort does."""
    best, rank = values.max(), int(share * len(values))
    for value in values:
        below = 0
        for other in values:
            below += other <= value
        best = min(best, value) if below > rank else best
    return float(best)
