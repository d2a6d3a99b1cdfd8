"""Places rigid bodies from the rays to their points: one in one picture, or several in many (bundle adjustment)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
import scipy.sparse

from barefaced.face.arrays import Floats
from barefaced.face.lens import placed, placement

_T = TypeVar("_T")
_PINHOLE, _NO_DISTORTION = np.eye(3), np.zeros(4)
_TURNS = np.cross(np.eye(3)[:, None], np.eye(3)).transpose(1, 2, 0).reshape(3, 9)
_STEPS = 30


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One body in one picture."""

    picture: int
    body: int
    points_mm: Floats
    rays: Floats


def locate(points_mm: Floats, rays: Floats, guess: Floats | None = None) -> Floats:
    """Camera from body: the best of all placements, or the best one near a guess."""
    points_mm, rays = points_mm.reshape(-1, 3), rays.reshape(-1, 2)
    if guess is None:
        _, turn, shift = cv2.solvePnP(points_mm, rays, _PINHOLE, _NO_DISTORTION, flags=cv2.SOLVEPNP_SQPNP)
    else:
        turn, shift = cv2.Rodrigues(guess[:3, :3])[0], guess[:3, 3:].copy()
        cv2.solvePnP(points_mm, rays, _PINHOLE, _NO_DISTORTION, turn, shift, useExtrinsicGuess=True)
    return placement(turn, shift)


def misses(camera_from_body: Floats, points_mm: Floats, rays: Floats) -> Floats:
    seen = placed(camera_from_body, points_mm)
    return np.asarray(rays - seen[..., :2] / seen[..., 2:])


def rms(offsets: Floats) -> float:
    """Of the lengths of (..., 2) offsets."""
    return float(np.sqrt(2 * np.mean(offsets**2)))


def ray_motions(camera_mm: Floats, arms_mm: Floats) -> Floats:
    """(n, 2, 7): how the rays to points move as their body turns, shifts and grows. Arms start at its pivot."""
    moves = np.empty((len(arms_mm), 3, 7))
    moves[..., :3], moves[..., 3:6], moves[..., 6] = (arms_mm @ _TURNS).reshape(-1, 3, 3), np.eye(3), arms_mm
    depth = camera_mm[:, 2:, None]
    return np.asarray((moves[:, :2] - camera_mm[:, :2, None] / depth * moves[:, 2:]) / depth)


def adjust(
    glimpses: Sequence[Glimpse], cameras: Floats, bodies: Floats, tolerance: float, *, grow: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Refines each camera from world, and each world from body but the first. With `grow`, their sizes too.

    Rays that miss by much more than `tolerance` count for little. Also gives each glimpse's RMS miss.
    """
    counts = [len(glimpse.rays) for glimpse in glimpses]
    camera, body = np.repeat([(glimpse.picture, glimpse.body) for glimpse in glimpses], counts, axis=0).T
    points, rays = np.vstack([g.points_mm for g in glimpses]), np.vstack([g.rays for g in glimpses])
    matrices, body = np.concatenate([cameras, bodies]), body + len(cameras)
    free = np.ones((len(matrices), 7), bool)
    free[:, 6], free[len(cameras) :, 6], free[len(cameras)] = False, grow, False
    columns = (7 * np.column_stack([camera, body])[..., None] + np.arange(7)).reshape(-1, 14).repeat(2, 0)
    for _ in range(_STEPS):
        to_camera, to_world = matrices[camera], matrices[body]
        arms = np.einsum("nij,nj->ni", to_camera[:, :3, :3] @ to_world[:, :3, :3], points)
        seen = arms + (to_camera @ to_world)[:, :3, 3]
        error = rays - seen[:, :2] / seen[:, 2:]
        own = ray_motions(seen, arms)
        own[..., :3], own[..., 3:6] = own[..., :3] @ to_camera[:, :3, :3], own[..., 3:6] @ to_camera[:, :3, :3]
        weights = 1 / np.hypot(1, np.linalg.norm(error, axis=1, keepdims=True) / tolerance)
        values = np.concatenate([ray_motions(seen, seen - to_camera[:, :3, 3]), own], 2) * weights[..., None]
        jacobian = scipy.sparse.csr_array(
            (values.ravel(), columns.ravel(), 14 * np.arange(len(columns) + 1)), (len(columns), free.size)
        )[:, np.flatnonzero(free)]
        normal, steps = (jacobian.T @ jacobian).toarray(), np.zeros(free.shape)
        normal += np.diag(1e-6 * normal.diagonal() + 1e-15)
        steps[free] = np.linalg.solve(normal, jacobian.T @ (error * weights).ravel())
        for matrix, step in zip(matrices, steps, strict=True):
            matrix[:3, :3] = np.exp(np.clip(step[6], -0.1, 0.1)) * cv2.Rodrigues(step[:3])[0] @ matrix[:3, :3]
            matrix[:3, 3] += step[3:6]
        if abs(steps[:, 3:6]).max() < 0.005:
            break
    errors = np.array([rms(part) for part in np.split(error, np.cumsum(counts)[:-1])])
    return matrices[: len(cameras)], matrices[len(cameras) :], errors


def typical(placements: Floats) -> Floats:
    """The one that is nearest to all the others, so that a few which are quite wrong have no say."""
    flat = (placements[:, :3] * [50, 50, 50, 1]).reshape(len(placements), -1)
    return np.asarray(placements[np.linalg.norm(flat[:, None] - flat, axis=2).sum(1).argmin()])


def swing_deg(camera_from_body: Floats) -> float:
    """The widest angle between two of the directions from which a body was seen."""
    towards = np.linalg.inv(camera_from_body)[:, :3, 3]
    return widest_deg(towards / np.linalg.norm(towards, axis=1, keepdims=True))


def widest_deg(directions: Floats) -> float:
    return float(np.degrees(np.arccos(np.clip((directions @ directions.T).min(), -1, 1))))


def evenly(items: Sequence[_T], most: int) -> list[_T]:
    return [items[index] for index in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
