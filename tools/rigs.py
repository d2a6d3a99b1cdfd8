"""Two independent face rigs, dressed in London photographs and rendered with known ARKit weights."""

from dataclasses import dataclass, replace

import cv2
import numba
import numpy as np
from scipy.interpolate import RBFInterpolator

from barefaced.face import mesh
from barefaced.face.head import pose_of
from barefaced.face.names import BLENDSHAPES, SHAPE
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.raster import FAR, rasterise
from barefaced.simulation.wearing import in_perspective
from corpus import DATA
from puppets import spread
from train_head import arkit_shapes

SKIN, TEETH, GUMS, EYE = range(4)
SIZE = 256
FRONT = Pose(np.eye(3), np.array([192.0, 170.0]), 1.6)
"""The camera of a texture. The eye, the teeth and the gums are in a strip to its right."""
_PINS = np.unique(
    np.r_[
        mesh.OVAL[::2],
        mesh.UPPER_LID[:, ::2].ravel(),
        mesh.LOWER_LID[:, ::2].ravel(),
        mesh.BROW[:, ::2].ravel(),
        mesh.OUTER_LIPS,
        [13, 81, 311, 1, 2, 6, 98, 327, 129, 358, 50, 280],
    ]
)


@dataclass
class Rig:
    points: np.ndarray
    """In head space."""
    triangles: np.ndarray
    kinds: np.ndarray
    shapes: np.ndarray
    landmarks: np.ndarray | None = None
    texture: np.ndarray | None = None
    uv: np.ndarray | None = None
    shade: np.ndarray | None = None
    lips: tuple[np.ndarray, np.ndarray] | None = None
    """The vertices down the middle of the upper lip, and of the lower."""


def ict(read, raisers=False):
    """ICT has a second pair of cheek shapes, which `raisers` mixes in."""
    stored = dict(np.load(DATA / "heads" / "ict_head.npz"))
    kinds = np.full(len(stored["neutral"]), -1)
    for material, kind in {0: SKIN, 1: SKIN, 2: GUMS, 3: TEETH, 4: EYE, 6: EYE}.items():
        kinds[stored["faces"][stored["face_material"] == material]] = kind
    shapes, cheeks = arkit_shapes(stored), [SHAPE["CheekSquintLeft"], SHAPE["CheekSquintRight"]]
    if raisers:
        shapes[cheeks] = 0.4 * shapes[cheeks] + 0.8 * stored["extra"][:2]
    return _finished(stored["neutral"], stored["faces"], kinds, shapes, read)


def makehuman(read):
    folder, points, triangles, group = DATA / "heads" / "makehuman", [], {}, ""
    for word, *values in map(str.split, filter(str.strip, (folder / "base.obj").read_text().splitlines())):
        if word == "v":
            points.append([float(value) * 100 for value in values])
        elif word == "g":
            group = values[0]
        elif word == "f":
            corners = [int(value.split("/")[0]) - 1 for value in values]
            triangles.setdefault(group, []).extend([corners[:3], [corners[0], *corners[-2:]]])
    kinds, shapes = np.full(len(points), -1), np.zeros((len(BLENDSHAPES), len(points), 3), "f4")
    parts = {"body": SKIN, "helper-tongue": GUMS, "helper-l-eye": EYE, "helper-r-eye": EYE}
    for part, kind in (parts | {"helper-upper-teeth": TEETH, "helper-lower-teeth": TEETH}).items():
        kinds[triangles[part]] = kind
    for name, index in SHAPE.items():
        rows = np.loadtxt(folder / "faceunits" / f"{name[0].lower()}{name[1:]}.target", ndmin=2)
        shapes[index, rows[:, 0].astype(int)] = rows[:, 1:] * 100
    shapes[:, kinds == EYE] = 0
    return _finished(np.array(points), np.concatenate(list(triangles.values())), kinds, shapes, read)


def _finished(points, triangles, kinds, shapes, read):
    """Keeps the front of the head, and finds its landmarks by showing the network a clay render."""
    eyes = points[kinds == EYE]
    points = points - [0, (eyes[:, 1].min() + eyes[:, 1].max()) / 2, eyes[:, 2].max() - 6]
    kept = (kinds >= 0) & (points[:, 1] > -175) & (points[:, 2] > np.where(kinds == SKIN, -125, -22))
    triangles = (np.cumsum(kept) - 1)[triangles[kept[triangles].all(1)]].astype("i4")
    points, kinds, shapes = points[kept].astype("f4"), kinds[kept], shapes[:, kept]
    clay = _dressed(Rig(points, triangles, kinds, shapes), np.full((384, 384, 3), (140, 160, 205), "u1"), (40, 50, 70))
    shade = np.where(kinds == SKIN, 0.25 + 0.75 * (_normals(points, triangles) @ [0, 0.4, 0.92]).clip(0), 1)
    landmarks = FRONT.unproject(read(_draw(clay, FRONT.project(points), clay.uv, shade, 384)[0]))

    seen = FRONT.project(points)
    depth = rasterise(seen, triangles, seen[:, :0], (384, 384))[1]
    column, row = seen[:, :2].round().astype(int).clip(0, 383).T
    behind_mm = (seen[:, 2] - cv2.erode(depth, np.ones((3, 3)))[row, column]) / FRONT.px_per_mm
    offset = abs(points - landmarks[13])
    in_mouth = (offset[:, 0] < 34) & (offset[:, 1] < 22) & (points[:, 2] > -60)
    dark = np.where(kinds == SKIN, (behind_mm - 5) / 7, (behind_mm - 12) / 30)
    lip = (kinds == SKIN) & (offset[:, 0] < 2.5) & (offset[:, 1] < 9) & (behind_mm < 12)
    drop = -shapes[SHAPE["JawOpen"], :, 1]
    lower = drop > drop[lip].max() / 2
    shade = np.where(in_mouth, 1 - 0.8 * dark.clip(0, 1), 1)
    return replace(clay, landmarks=landmarks, shade=shade, lips=(lip & ~lower, lip & lower))


def _dressed(rig, skin, iris):
    strip = np.full((384, 128, 3), (185, 190, 205), "u1")
    for radius, colour in ((19, np.multiply(iris, 0.6)), (17, iris), (7, (12, 12, 12))):
        cv2.circle(strip, (64, 64), radius, tuple(map(float, colour)), -1, cv2.LINE_AA)
    strip[128:256], strip[256:] = (185, 205, 220), (75, 70, 150)
    strip[128:256, ::16] = (110, 125, 150)
    uv = FRONT.project(rig.points)[:, :2].clip(0, 382)
    for side in (-1, 1):
        eye = (rig.kinds == EYE) & (rig.points[:, 0] * side > 0)
        ball = rig.points[eye, :2]
        uv[eye] = (ball - (ball.min(0) + ball.max(0)) / 2) * [3.2, -3.2] + [448, 64]
    uv[rig.kinds == TEETH] = rig.points[rig.kinds == TEETH, :2] * [2, 0] + [448, 192]
    uv[rig.kinds == GUMS] = (448, 320)
    return replace(rig, texture=np.hstack([skin, strip]), uv=uv)


def as_person(rig, portrait):
    """The rig with this person's proportions and skin."""
    pose = pose_of(portrait.landmarks)
    to_texture = cv2.estimateAffinePartial2D(
        portrait.landmarks[_PINS, :2], FRONT.project(pose.unproject(portrait.landmarks))[_PINS, :2], method=cv2.LMEDS
    )[0]
    skin = cv2.warpAffine(portrait.image, to_texture, (384, 384), borderMode=cv2.BORDER_REPLICATE)
    face = portrait.landmarks[:, :2] @ to_texture[:, :2].T + to_texture[:, 2]
    iris = np.median(skin[tuple(((face[mesh.IRIS[:, 1:]] + face[mesh.IRIS[:, :1]]) / 2).astype(int).T[::-1])], (0, 1))
    known = cv2.fillPoly(np.zeros((384, 384), "u1"), [face[mesh.OVAL].astype("i4")], 1)
    known[:, 130:254] = 1
    known = cv2.erode(known, np.ones((7, 7)))
    for upper, lower in zip(mesh.UPPER_LID, mesh.LOWER_LID, strict=True):
        cv2.fillPoly(known, [face[np.r_[upper, lower[::-1]]].round().astype("i4")], 0)
    pixels = skin.astype("f4")
    near = cv2.dilate(known, np.ones((11, 11)))[..., None]
    filling = np.where(near, spread(pixels, known, 2), spread(pixels, known, 14) * 0.85)
    skin = np.where(known[..., None], skin, filling).astype("u1")

    pins, wanted = rig.landmarks[_PINS, :2], FRONT.unproject(np.c_[face, face[:, 0] * 0])[_PINS, :2]
    bend = RBFInterpolator(pins, wanted - pins, kernel="linear", smoothing=0.5, degree=1)
    points, shapes, bent = rig.points.copy(), rig.shapes.copy(), bend(rig.points[:, :2])
    for index in range(14):  # Lids must still meet on eyes of another size.
        moved = abs(shapes[index]).max(1) > 0.3
        shapes[index, moved, :2] += bend((points + shapes[index])[moved, :2]) - bent[moved]
    points[:, :2] += bent
    person = _dressed(replace(rig, points=points, shapes=shapes), skin, iris)
    person.uv[rig.kinds == EYE] = rig.uv[rig.kinds == EYE]
    return person


@numba.njit(fastmath=True)
def _normals(points, triangles):
    """`vertex_normals`, compiled: it would be half the cost of a render."""
    sums = np.zeros(points.shape, np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        for k, i, j in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            area = (points[b, i] - points[a, i]) * (points[c, j] - points[a, j])
            area -= (points[b, j] - points[a, j]) * (points[c, i] - points[a, i])
            sums[a, k] += area
            sums[b, k] += area
            sums[c, k] += area
    return sums / (np.sqrt(sums[:, :1] ** 2 + sums[:, 1:2] ** 2 + sums[:, 2:] ** 2) + np.float32(1e-9))


def _draw(rig, seen, uv, shade, size):
    drawn, depth = rasterise(seen, rig.triangles, np.column_stack([uv, shade]), (size, size))
    u, v, light = cv2.split(drawn)
    return cv2.multiply(cv2.remap(rig.texture, u, v, cv2.INTER_LINEAR), cv2.merge([light] * 3), dtype=cv2.CV_8U), depth


class Stage:
    """Renders one person."""

    def __init__(self, rig):
        self.rig, self._normals = rig, _normals(rig.points, rig.triangles)
        self._skin, self._eyes = rig.kinds == SKIN, np.flatnonzero(rig.kinds == EYE)

    def render(self, weights, gaze, angles, light, distance_mm=600, backdrop=(150, 150, 150)):
        """The picture, the head's pose in it, and the gap between the lips in millimetres."""
        rig, points, uv = self.rig, self.rig.points.copy(), self.rig.uv.copy()
        for index in np.flatnonzero(weights):
            points += np.float32(weights[index]) * rig.shapes[index]
        uv[self._eyes] -= np.sin(gaze) * [38, -38]
        rotation = rotation_from_angles(*angles)
        pose = Pose(rotation, np.zeros(2), 0.95)
        pose = Pose(rotation, SIZE / 2 - pose.project(np.array([0, -25, -15]))[:2], pose.px_per_mm)
        normals = _normals(points, rig.triangles)
        # The photograph holds the shading of the face at rest, so only the change is added.
        creases = (normals - self._normals) @ np.array([0, 0.35, 0.75], "f4") * self._skin
        shade = rig.shade * (1 + creases + normals @ (np.asarray(light) @ rotation).astype("f4")).clip(0.25)
        picture, depth = _draw(rig, in_perspective(pose, points, distance_mm), uv, shade, SIZE)
        cv2.copyTo(cv2.resize(np.array(backdrop, "u1", ndmin=3), (SIZE, SIZE)), (depth >= FAR).view("u1"), picture)
        return picture, pose, self._gap_mm(points) - self._gap_mm(rig.points)

    def _gap_mm(self, points):
        upper, lower = self.rig.lips
        return max(points[upper, 1].min() - points[lower, 1].max(), 0)
