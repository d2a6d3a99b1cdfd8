"""Follows a headset by its markers."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.crop import carry, invert
from barefaced.face.lens import Lens, RigError, along_sight, placed, placement
from barefaced.face.pose import LEVER_MM, Pose
from barefaced.face.rig import Rig
from barefaced.tracking.markers.detection import MarkerFinder, sharpen
from barefaced.tracking.markers.patterns import grey
from barefaced.tracking.markers.solving import locate, misses, ray_motions, rms

_SEARCH_MM = 30  # How far beyond where `near` puts them the markers are looked for.
_SEARCH_PX_PER_MM = 1.0
_LEAST_NOISE_PX, _STRAY_PX, _STRAY_MM = 0.15, 1.0, 0.8
_LAYOUT_MM = 0.1


@dataclass(frozen=True, eq=False)
class MarkerSighting:
    pose: Pose
    """Of headset space, which is only nominally the head's."""
    covariance: Floats
    """(6, 6), of a step from `pose`."""
    ids: tuple[int, ...]
    camera_from_headset: Floats
    points_mm: Floats
    """The corners that were used, in headset space, and the rays on which they were seen."""
    rays: Floats

    @property
    def error_mm(self) -> Floats:
        """(6,): the standard error of each part of a step."""
        return np.asarray(np.sqrt(self.covariance.diagonal()))


class MarkerTracker:
    """It keeps nothing from frame to frame. Use each from one thread."""

    def __init__(self, rig: Rig) -> None:
        if rig.face_lens is None or len(rig.markers) < 2:
            raise RigError("The rig has no markers yet: run `barefaced calibrate camera`, then `markers`.")
        self._lens = rig.face_lens
        self._corners = {marker.id: np.array(marker.corners_mm) for marker in rig.markers}
        self._all_corners = np.vstack(list(self._corners.values()))
        self._anywhere, self._nearby = MarkerFinder(), MarkerFinder(range(11, 12))

    def track(self, image: Image, near: Pose | None = None) -> MarkerSighting | None:
        """None unless two or more markers agree. Raises `RigError` if the picture is not of the calibrated shape."""
        lens = self._lens.for_picture(image.shape)
        ids, corners = self._anywhere.find(image) if near is None else self._find_near(image, near)
        known = [index for index, number in enumerate(ids) if number in self._corners]
        if len(known) < 2:
            return None
        ids, rays = ids[known], lens.rays(corners[known])
        points = np.array([self._corners[number] for number in ids])
        while True:
            place = locate(points, rays)
            worst = np.linalg.norm(misses(place, points, rays), axis=2).mean(1).max()
            if place[2, 3] > 0 and worst < max(_STRAY_PX / lens.focal_px[1], _STRAY_MM / place[2, 3]):
                return _sighting(lens, place, ids, points.reshape(-1, 3), rays.reshape(-1, 2))
            if len(ids) <= 3:  # Any two markers come near to agreeing, so they cannot outvote a third.
                return None
            # One has peeled or is half hidden, or is a spare. It drags the fit, and need not be what misses most.
            rests = [np.delete(np.arange(len(ids)), index) for index in range(len(ids))]
            rest = min(rests, key=lambda k: rms(misses(locate(points[k], rays[k]), points[k], rays[k])))
            ids, points, rays = ids[rest], points[rest], rays[rest]

    def _find_near(self, image: Image, near: Pose) -> tuple[Integers, Floats]:
        expected, margin = near.project(self._all_corners)[:, :2], _SEARCH_MM * near.px_per_mm
        low, high = np.clip([expected.min(0) - margin, expected.max(0) + margin], 0, image.shape[1::-1])
        zoom = min(_SEARCH_PX_PER_MM / near.px_per_mm, 2)
        width, height = ((high - low) * zoom).astype(int).tolist()
        if min(width, height) < 16:
            return np.zeros(0, int), np.zeros((0, 4, 2))
        crop_from_image = np.column_stack([np.eye(2), -low]) * zoom
        ids, corners = self._nearby.outline(grey(cv2.warpAffine(image, crop_from_image, (width, height))))
        return ids, sharpen(image, sharpen(image, carry(invert(crop_from_image), corners)))


def _sighting(lens: Lens, place: Floats, ids: Integers, points: Floats, rays: Floats) -> MarkerSighting:
    origin, error = place[:3, 3], misses(place, points, rays)
    distance, axes = float(np.linalg.norm(origin)), along_sight(origin)
    seen = placed(place, points)
    motions = ray_motions(seen, seen - origin)
    shifts = axes * [1, 1, distance / LEVER_MM]
    jacobian = np.concatenate([motions[..., :3] @ axes / LEVER_MM, motions[..., 3:6] @ shifts], 2).reshape(-1, 6)
    variance = (error**2).sum() / (error.size - 6) + (_LEAST_NOISE_PX / lens.focal_px[1]) ** 2
    variance += (_LAYOUT_MM / distance) ** 2
    covariance, pose = variance * np.linalg.inv(jacobian.T @ jacobian + 1e-12 * np.eye(6)), lens.pose_of(place)
    if len(ids) == 2:
        # A small flat patch looks much the same tilted the opposite way. Where it does, that is part of the doubt.
        other = locate(points, rays, _tilted_back(place, points))
        if (misses(other, points, rays) ** 2).sum() - (error**2).sum() < 9 * variance:
            step = pose.step_to(lens.pose_of(other))
            covariance += np.outer(step, step)
    return MarkerSighting(pose, covariance, tuple(sorted(ids.tolist())), place, points, rays)


def _tilted_back(place: Floats, points: Floats) -> Floats:
    middle = points.mean(0)
    normal, at = np.linalg.svd(points - middle)[2][2], placed(place, middle)
    sight = at / np.linalg.norm(at)
    rotation = (np.eye(3) - 2 * np.outer(sight, sight)) @ place[:3, :3] @ (np.eye(3) - 2 * np.outer(normal, normal))
    return placement(rotation, at - rotation @ middle)
