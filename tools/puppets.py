"""Frontal portraits as 3D puppets that can turn, nod and speak: the people in the wearer network's training set."""

import zipfile
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import Delaunay
from skimage.measure import points_in_poly

from barefaced.face import mesh
from barefaced.face.crop import carry, crop_at, cut
from barefaced.face.head import head_prior, pose_of
from barefaced.face.names import SHAPE
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.raster import FAR, rasterise, vertex_normals
from barefaced.simulation.solids import loft, squircle
from barefaced.simulation.wearing import in_perspective
from barefaced.tracking.network import Network, unit_rgb

TEXTURE, TEXTURE_MM = 320, 520
MOUTH_SHAPES = [
    ["JawOpen"],
    ["JawOpen", "MouthFunnel"],
    ["MouthSmileLeft", "MouthSmileRight"],
    ["MouthPucker"],
    ["MouthLowerDownLeft", "MouthLowerDownRight", "MouthUpperUpLeft", "MouthUpperUpRight"],
    ["MouthLeft"],
    ["MouthRight"],
]


@dataclass
class Puppet:
    texture: np.ndarray
    """BGRA"""
    uv: np.ndarray
    points: np.ndarray
    """In head space, landmarks first."""
    triangles: np.ndarray
    hair: np.ndarray
    skin: np.ndarray


class Matting:
    """Cuts a person out of a plain backdrop, starting from MediaPipe's selfie segmenter."""

    def __init__(self, wheel):
        name = "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite"
        self.network = Network(zipfile.ZipFile(wheel).read(name))

    def __call__(self, image):
        rough = cv2.resize(self.network.run(unit_rgb(cv2.resize(image, (256, 256))))[0][0], image.shape[1::-1])
        inside = cv2.erode((rough > 0.5).astype("u1"), np.ones((13, 13))) > 0
        outside = cv2.dilate((rough > 0.5).astype("u1"), np.ones((13, 13))) == 0
        pixels = image.astype("f4")
        behind, before = (spread(pixels, where, 7) for where in (outside, inside))
        contrast = ((before - behind) ** 2).sum(2)
        alpha = (((pixels - behind) * (before - behind)).sum(2) + 300 * rough) / (contrast + 300)
        alpha = np.where(inside, 1, np.where(outside, 0, np.clip(alpha * 1.5 - 0.25, 0, 1)))
        solid = cv2.erode((alpha > 0.9).astype("u1"), np.ones((3, 3))) > 0
        colours = np.where(solid[..., None], pixels, spread(pixels, solid, 2))
        return np.dstack([colours, 255 * alpha]).clip(0, 255).astype("u1")


def spread(pixels, where, sigma):
    weight = where.astype("f4")
    total = cv2.GaussianBlur(pixels * weight[..., None], (0, 0), sigma)
    return (total + 1e-5 * pixels) / (cv2.GaussianBlur(weight, (0, 0), sigma)[..., None] + 1e-5)


def make_puppet(portrait, matting):
    prior, pose = head_prior(), pose_of(portrait.landmarks)
    crop = crop_at(pose.project(np.array([0, -40, 0]))[:2], TEXTURE_MM * pose.px_per_mm, 0, TEXTURE)
    texture = matting(cut(portrait.image, crop, TEXTURE))
    pose, face = pose.moved(crop), carry(crop, portrait.landmarks)[: mesh.SURFACE]

    skull = pose.project(np.vstack([pose.unproject(carry(crop, portrait.landmarks)), prior.mean[mesh.LANDMARKS :]]))
    depth = rasterise(skull, prior.triangles, skull[:, :0], (TEXTURE, TEXTURE))[1] / pose.px_per_mm
    inward_mm = cv2.distanceTransform((texture[..., 3] > 127).astype("u1"), cv2.DIST_L2, 3) / pose.px_per_mm
    depth = cv2.GaussianBlur(np.minimum(depth, 88 - 6.5 * np.sqrt(np.minimum(inward_mm, 60))), (0, 0), 2.5)
    lattice = np.mgrid[0:TEXTURE:5, 0:TEXTURE:5].reshape(2, -1).T
    outline = face[mesh.OVAL, :2]
    near = cv2.dilate(texture[..., 3], np.ones((13, 13)))[lattice[:, 1], lattice[:, 0]] > 0
    lattice = lattice[near & ~points_in_poly(lattice, outline + 0.04 * (outline - outline.mean(0)))]
    points = np.vstack([face, np.column_stack([lattice, depth[lattice[:, 1], lattice[:, 0]] * pose.px_per_mm])])
    triangles = Delaunay(points[:, :2]).simplices
    triangles = triangles[np.ptp(points[triangles, :2], axis=1).max(1) < 24]
    hair, skin = (
        np.median(texture[tuple(pose.project(np.array(at))[:, 1::-1].astype(int).T)][:, :3], axis=0)
        for at in ([[x, 95, -30] for x in range(-30, 31, 5)], [[x, -35, 10] for x in (-45, -40, -35, 35, 40, 45)])
    )
    return Puppet(texture, points[:, :2], pose.unproject(points), triangles, hair, skin)


def groomed(puppet, rng):
    """The texture, now and then with a beard, a moustache or glasses."""
    texture, uv = puppet.texture, puppet.uv.round().astype("i4")
    if rng.random() < 0.15:
        beard = np.zeros(texture.shape[:2], "f4")
        if rng.random() < 0.8:
            cv2.fillPoly(beard, [uv[[*mesh.OVAL[9:28], 207, 165, 2, 391, 427]]], 1)
        cv2.fillPoly(beard, [uv[[57, 92, 2, 322, 287, 0]]], 1)
        cv2.fillPoly(beard, [uv[mesh.OUTER_LIPS]], 0)
        beard = cv2.GaussianBlur(beard, (0, 0), rng.uniform(1, 3)) * rng.uniform(0.3, 0.9)
        beard = (beard * (0.7 + 0.5 * rng.random(beard.shape, "f4"))).clip(0, 1)
        texture = cv2.blendLinear(np.full_like(texture, [*puppet.hair * 0.6, 255]), texture, beard, 1 - beard)
    if rng.random() < 0.15:
        texture, frame = texture.copy(), (*rng.uniform(0, 90, 3), 255)
        axes = (int(rng.uniform(14, 18)), int(rng.uniform(9, 15)))
        for corners in mesh.EYE_CORNERS:
            thickness = -1 if axes[1] == 12 else 1 + axes[0] % 2
            cv2.ellipse(texture, uv[corners].mean(0).astype(int).tolist(), axes, 0, 0, 360, frame, thickness)
    return texture


def render_puppet(puppet, pose, size, studio, rng):
    """Premultiplied BGR, and alpha from 0 to 1."""
    points = puppet.points.copy()
    shapes = head_prior().expression[:, : mesh.SURFACE]
    for choice in rng.choice(len(MOUTH_SHAPES), rng.integers(0, 3), p=[0.3, 0.1, 0.2, 0.1, 0.2, 0.05, 0.05]):
        points[: mesh.SURFACE] += shapes[[SHAPE[name] for name in MOUTH_SHAPES[choice]]].sum(0) * rng.uniform(0, 0.65)
    lower = np.clip(-points[:, 1:2] / 110, 0, 1)
    points *= 1 + lower * rng.normal(0, [0.04, 0.035, 0.05])

    body = rotation_from_angles(pose.angles[0] * rng.uniform(0, 0.7), 0, pose.angles[2] * rng.uniform(0.2, 1))
    neck = np.array([0, -90, -85])
    stays = np.clip((-points[:, 1:2] - 70) / 70, 0, 1)
    stays[: mesh.SURFACE] = 0
    points += stays * ((points - neck) @ body.T @ pose.rotation + neck - points)

    seen = in_perspective(pose, points, studio.distance_mm * 1.5)
    normals = vertex_normals(seen, puppet.triangles)
    normals *= np.where(normals[:, 2:] > 0, -1, 1)
    shade = 1 + rng.uniform(0, 0.6) * (normals @ np.array(studio.light) + studio.light[2])
    clothes = np.clip((-puppet.points[:, 1] - rng.uniform(135, 230) + abs(puppet.points[:, 0]) * 0.45) / 6, 0, 1)
    clothes[: mesh.SURFACE] = 0
    drawn, depth = rasterise(seen, puppet.triangles, np.column_stack([puppet.uv, shade, clothes]), (size, size))
    pixels = cv2.remap(groomed(puppet, rng), drawn[..., :2].copy(), None, cv2.INTER_LINEAR).astype("f4")
    colours, alpha = pixels[..., :3] * drawn[..., 2:3], pixels[..., 3] / 255 * (depth < FAR)
    dye = rng.random() ** 2 * rng.uniform(0.6, 1.2, 3) if rng.random() < 0.7 else rng.random(3)
    colours *= 1 + drawn[..., 3:] * (dye - 1).astype("f4")
    if np.linalg.norm(points[13] - points[14]) > np.linalg.norm(puppet.points[13] - puppet.points[14]) + 3:
        _open_mouth(colours, seen, rng)
    colours *= alpha[..., None]
    if rng.random() < 0.25:
        locks, covered = _long_hair(puppet.hair, pose, depth, rng)
        colours, alpha = colours * (1 - covered[..., None]) + locks, alpha * (1 - covered) + covered

    turns = np.linspace(0, np.pi, 8)
    rings = np.array([np.insert(squircle(2, 12) * np.sin(turn), 2, np.cos(turn), 1) for turn in turns])
    back = loft(rings * [70, 88, 85] + [0, 15, -95], puppet.hair)
    behind, _ = rasterise(pose.project(back.points), back.triangles, np.c_[back.colours, np.ones(96)], (size, size))
    colours += behind[..., :3] * (1 - alpha[..., None])
    return colours, alpha + behind[..., 3] * (1 - alpha)


def _long_hair(colour, pose, depth, rng):
    """A curtain of strands round the sides and back of the head: most of the portraits have their hair tied."""
    around = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    wide, length, parting = rng.uniform(82, 105), rng.uniform(70, 260), rng.uniform(0.65, 1.1)
    around = parting + around * (1 - parting / np.pi)
    levels = [(122, 0.15), (105, 0.6), (60, 0.92), (0, 1), (-length / 2, rng.uniform(0.85, 1.1)), (-length, 0.9)]
    rings = np.array(
        [np.c_[wide * r * np.sin(around), np.full(72, y), 100 * r * np.cos(around) - 85] for y, r in levels]
    )
    rings[3:] += rng.normal(0, [3, 8, 3], (3, 72, 3))
    curtain = loft(rings, colour * rng.choice([1, 0.5, 0.2]))
    open_front = curtain.triangles[np.ptp(curtain.triangles % 72, axis=1) < 71]
    strands = np.tile(rng.uniform(0.55, 1.3, 72), 6) * rng.uniform(0.8, 1.2, 6 * 72)
    values = np.c_[curtain.colours * strands[:, None], np.ones(6 * 72)]
    drawn = cv2.GaussianBlur(
        rasterise(pose.project(curtain.points), open_front, values, depth.shape, depth)[0], (3, 3), 0
    )
    return drawn[..., :3], drawn[..., 3]


def _open_mouth(colours, seen, rng):
    upper, lower = seen[mesh.UPPER_LIP, :2], seen[mesh.LOWER_LIP, :2]
    teeth = upper + (lower - upper) * rng.uniform(0, 0.7)
    for edge, colour in ((lower, np.array([30, 30, 70]) * rng.uniform(0.3, 1.4)), (teeth, np.array([170, 180, 200]))):
        cv2.fillPoly(colours, [np.vstack([upper, edge[::-1]]).round().astype("i4")], colour.tolist())


def random_pose(rng, size, px_per_mm):
    wide = rng.random() < 0.35
    yaw, pitch, roll = rng.normal(0, [0.5, 0.3, 0.1] if wide else [0.2, 0.17, 0.05])
    rotation = rotation_from_angles(np.clip(yaw, -1, 1), np.clip(pitch, -0.65, 0.65), roll)
    centred = Pose(rotation, np.zeros(2), px_per_mm).project(np.array([0, -5, -25]))[:2]
    return Pose(rotation, (size - 1) / 2 - centred, px_per_mm)
