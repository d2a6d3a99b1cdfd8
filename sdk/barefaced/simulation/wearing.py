"""Draws a headset, and its shadow, on a head in a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.head import head_prior
from barefaced.face.pose import Pose
from barefaced.face.raster import FAR, rasterise, vertex_normals
from barefaced.simulation.headset import DECAL_MM, Headset


@dataclass(frozen=True)
class Studio:
    """The light and the camera that a headset is seen under."""

    light: tuple[float, float, float] = (0.2, -0.5, -0.85)
    """Towards the lamp, in image space."""
    ambient: float = 0.45
    shadow: float = 0.35
    """The share of the light that the shadow takes."""
    shadow_mm: float = 14.0
    softness_mm: float = 4.0
    distance_mm: float = 700.0


def in_perspective(pose: Pose, head_mm: Floats, distance_mm: float) -> Floats:
    points = pose.project(head_mm)
    nearness = distance_mm / (distance_mm + points[:, 2:] / pose.px_per_mm)
    points[:, :2] = pose.origin_px + (points[:, :2] - pose.origin_px) * nearness
    return points


def render_headset(headset: Headset, pose: Pose, shape: tuple[int, int], studio: Studio) -> tuple[Floats, Floats]:
    """Its BGR colours from 0 to 255, and where it shows (0 or 1), in front of the mean head."""
    prior, solid = head_prior(), headset.solid
    head = in_perspective(pose, prior.mean * [0.97, 0.97, 1] - [0, 0, 3], studio.distance_mm)
    _, behind = rasterise(head, prior.triangles, head[:, :0], shape)
    points = in_perspective(pose, solid.points, studio.distance_mm)
    normals = vertex_normals(points, solid.triangles)
    normals *= np.where(normals[:, 2:] > 0, -1, 1)
    light = np.array(studio.light) / np.linalg.norm(studio.light)
    halfway = (light - [0, 0, 1]) / np.linalg.norm(light - [0, 0, 1])
    diffuse = studio.ambient + (1 - studio.ambient) * np.clip(normals @ light, 0, 1)
    shine = (0.03 + 0.6 * headset.gloss) * np.clip(normals @ halfway, 0, 1) ** (8 + 80 * headset.gloss)
    decal_at = solid.points * [1, -1, 1] + [DECAL_MM / 2, DECAL_MM / 2, -headset.decal_from_mm]
    values = np.column_stack([255 * solid.colours, diffuse, 255 * shine, decal_at])
    drawn, depth = rasterise(points, solid.triangles, values, shape, behind)
    shows = (depth < np.minimum(behind, FAR)).astype(np.float32)
    pixels = drawn[shows > 0]
    column, row = np.clip(pixels[:, 5:7], 0, DECAL_MM - 1).astype(int).T
    decal = headset.decal[row, column] * (pixels[:, 7:] > 0)
    colours = np.zeros((*shape, 3), np.float32)
    colours[shows > 0] = (pixels[:, :3] * (1 - decal[:, 3:] / 255) + decal[:, :3]) * pixels[:, 3:4] + pixels[:, 4:5]
    return colours, shows


def cast_shadow(shows: Floats, pose: Pose, studio: Studio) -> Floats:
    """The share of light that still reaches each pixel of the wearer."""
    x, y, _ = studio.light
    shift = -np.array([x, y]) / max(np.hypot(x, y), 1e-6) * studio.shadow_mm * pose.px_per_mm
    moved = cv2.warpAffine(shows, np.column_stack([np.eye(2), shift]), shows.shape[::-1])
    return np.asarray(1 - studio.shadow * cv2.GaussianBlur(moved, (0, 0), studio.softness_mm * pose.px_per_mm))


def wear(image: Image, pose: Pose, headset: Headset, studio: Studio | None = None) -> tuple[Image, Floats]:
    """The picture with the headset on, and how much of each pixel it hides."""
    studio = studio or Studio()
    shape, prior = image.shape[:2], head_prior()
    colours, shows = render_headset(headset, pose, shape, studio)
    head = pose.project(prior.mean)
    skin = cv2.blur((rasterise(head, prior.triangles, head[:, :0], shape)[1] < FAR).astype(np.float32), (5, 5))
    light = 1 - skin * (1 - cast_shadow(shows, pose, studio))
    colours, shows = cv2.GaussianBlur(colours, (3, 3), 0.6), cv2.GaussianBlur(shows, (3, 3), 0.6)
    worn = image * (light * (1 - shows))[..., None] + colours
    return np.clip(worn + 0.5, 0, 255).astype(np.uint8), shows
