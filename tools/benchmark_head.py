"""Measures the reconstructed head against known ones, as Mask-off's section 9.1 does.

    python tools/benchmark_head.py [--ict N] [--seed S] [--sheet FILE]

Each head is rendered turning as in an enrolment, and enrolled. The result is laid on the truth by its landmarks and
then by ICP. Both include scale, which one camera cannot measure. Needs trimesh, to read the scan.
"""

import argparse
from dataclasses import dataclass, replace

import cv2
import numpy as np
import trimesh
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from barefaced import Frame, enrol
from barefaced.face import mesh
from barefaced.face.fields import remap, sample
from barefaced.face.head import head_prior
from barefaced.face.pose import Pose, rotation_from_angles
from barefaced.face.raster import FAR, rasterise, vertex_normals
from barefaced.simulation.wearing import in_perspective
from corpus import DATA, Reader, makehuman_mesh

PAPER_MM = 2.926
SIZE, PX_PER_MM, DISTANCE_MM, FRAMES = 480, 1.4, 650, 36
FRONTAL = Pose(np.eye(3), np.array([0.5, 0.45]) * SIZE, PX_PER_MM)
CLAY = np.full((1, 1, 3), [135, 160, 205], np.uint8)
FACE, SKULL = np.arange(mesh.SURFACE), np.arange(mesh.LANDMARKS, len(head_prior().mean))


@dataclass
class Subject:
    name: str
    points: np.ndarray
    """Roughly in head space."""
    triangles: np.ndarray
    uv: np.ndarray | None = None
    texture: np.ndarray | None = None


def scan():
    folder = DATA / "heads" / "lee_perry_smith"
    model = trimesh.load(folder / "LeePerrySmith.glb", force="mesh", process=False)
    texture = cv2.imread(str(folder / "Map-COL.jpg"))
    points = np.array(model.vertices) * 52
    nose = points[points[:, 2].argmax()]
    uv = model.visual.uv * texture.shape[1::-1] - 0.5
    return Subject("scan", points - nose + head_prior().mean[mesh.NOSE_TIP], np.array(model.faces), uv, texture)


def makehuman():
    points, groups = makehuman_mesh()
    eyes = groups["helper-l-eye"] + groups["helper-r-eye"]
    points -= points[eyes].mean((0, 1)) + np.array([0, 0, 10])
    triangles = np.array(groups["body"] + eyes)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Subject("MakeHuman", points, triangles[points[triangles[:, 0], 1] > -220])


def ict_identities(count, rng):
    ict = dict(np.load(DATA / "heads" / "ict_head.npz"))
    triangles = ict["faces"][np.isin(ict["face_material"], [0, 1, 4, 6])]
    triangles = triangles[~((triangles >= 11248) & (triangles < 14062)).any(1)]  # The mouth's and eyes' sockets.
    modes = ict["identity"].astype(np.float32)
    for number in range(count):
        points = ict["neutral"] + np.tensordot(rng.normal(size=len(modes)).astype(np.float32), modes, 1)
        yield Subject(f"ICT {number + 1}", points - points[ict["landmarks68"][[36, 39, 42, 45]]].mean(0), triangles)


def render(subject, pose):
    """The picture, and the point of the head at each pixel."""
    seen = in_perspective(pose, subject.points, DISTANCE_MM)
    normals = vertex_normals(subject.points, subject.triangles) @ pose.rotation.T
    light = 0.45 + 0.65 * np.clip(normals @ [0.25, 0.4, 0.88], 0, 1)
    uv, texture = (seen[:, :2], CLAY) if subject.texture is None else (subject.uv, subject.texture)
    drawn, depth = rasterise(seen, subject.triangles, np.column_stack([uv, light, subject.points]), (SIZE, SIZE))
    colours = np.where(depth[..., None] < FAR, remap(texture, drawn[..., :2].copy()) * drawn[..., 2:3], 95)
    return cv2.GaussianBlur(colours.clip(0, 255).astype(np.uint8), (3, 3), 0.6), drawn[..., 3:].copy()


def textured(subject, photograph, read):
    """A real face, laid from the front over a bare mesh so that their landmarks meet."""
    own, theirs = read(render(subject, FRONTAL)[0])[FACE, :2], read(photograph)[FACE, :2]
    warp = RBFInterpolator(own[::3], theirs[::3], smoothing=200)
    flat, outline = in_perspective(FRONTAL, subject.points, DISTANCE_MM)[:, :2], own[mesh.OVAL]
    middle, half = (outline.max(0) + outline.min(0)) / 2, np.ptp(outline, axis=0) / 2
    beyond = np.linalg.norm((flat - middle) / half, axis=1, keepdims=True)
    uv = warp(middle + (flat - middle) / np.maximum(beyond / 0.93, 1))
    return replace(subject, uv=uv, texture=photograph)


def enrolment(subject):
    for index, phase in enumerate(np.linspace(0, 1, FRAMES)):
        yaw = 0.6 * np.sin(np.clip(phase - 0.1, 0, 0.55) / 0.55 * 2 * np.pi)
        pitch = 0.3 * np.sin(np.clip(phase - 0.65, 0, 0.35) / 0.35 * 2 * np.pi)
        yield Frame(render(subject, replace(FRONTAL, rotation=rotation_from_angles(yaw, pitch, 0)))[0], index / 5)


class Truth:
    def __init__(self, subject, read):
        picture, surface = render(subject, FRONTAL)
        self.landmarks = sample(surface, read(picture)[FACE])
        self.corners = subject.points[subject.triangles].astype(float)
        normals = np.cross(self.corners[:, 1] - self.corners[:, 0], self.corners[:, 2] - self.corners[:, 0])
        self.normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
        self.tree = cKDTree(self.corners.mean(1))

    def nearest(self, points):
        """The nearest point of the surface, and its normal."""
        near = self.tree.query(points, 12)[1]
        feet = trimesh.triangles.closest_point(self.corners[near.ravel()], points.repeat(12, 0)).reshape(-1, 12, 3)
        best = np.arange(len(points)), np.nanargmin(np.linalg.norm(feet - points[:, None], axis=2), 1)
        return feet[best], self.normals[near[best]]

    def align(self, head):
        inner = np.setdiff1d(FACE, mesh.OVAL)
        matrix = trimesh.registration.procrustes(head[inner], self.landmarks[inner], reflection=False)[0]
        head = trimesh.transform_points(head, matrix)
        for _ in range(12):
            (feet, normals), middle = self.nearest(head[FACE]), head[FACE].mean(0)
            arms = head[FACE] - middle
            terms = np.column_stack([np.cross(arms, normals), normals, (arms * normals).sum(1)])
            step = np.linalg.lstsq(terms, ((feet - head[FACE]) * normals).sum(1), rcond=None)[0]
            head = middle + step[3:6] + Rotation.from_rotvec(step[:3]).apply(head - middle) * (1 + step[6])
        return head

    def along(self, points, normals):
        """The distance to the surface along each line, either way, by Plücker's test of the three edges."""
        lines, ends = np.hstack([np.cross(points, normals), normals]), np.roll(self.corners, 1, 1)
        edges = np.concatenate([ends - self.corners, np.cross(self.corners, ends)], 2)
        first, second, third = (lines @ edges[:, side].T > 0 for side in range(3))
        line, hit = np.nonzero((first == second) & (second == third))
        heights = ((self.corners[hit, 0] - points[line]) * self.normals[hit]).sum(1)
        distances = np.full(len(points), np.inf)
        np.fmin.at(distances, line, abs(heights / (normals[line] * self.normals[hit]).sum(1)))
        return distances

    def errors(self, head):
        """Means: the face along its normals (the paper's measure), then the face and the skull to the nearest point."""
        head = self.align(head)
        nearest = np.linalg.norm(self.nearest(head)[0] - head, axis=1)
        along = self.along(head[FACE], vertex_normals(head, head_prior().triangles)[FACE])
        return np.where(along < np.inf, along, nearest[FACE]).mean(), nearest[FACE].mean(), nearest[SKULL].mean()


def subjects(count, seed, read):
    rng = np.random.default_rng(seed)
    photographs = rng.permutation(sorted((DATA / "london" / "neutral").glob("*.jpg")))
    yield scan()
    for subject, path in zip([makehuman(), *ict_identities(count, rng)], photographs, strict=False):
        yield textured(subject, cv2.imread(str(path)), read)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ict", type=int, default=8, help="how many random identities")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", help="a picture of some of the renders to write")
    arguments, read, rows, sheet = parser.parse_args(), Reader(), [], []
    print(f"Mean distance in mm: reconstructed (unfitted mean head). The paper reports {PAPER_MM} along normals.")
    print(f"{'':12}{'face, normals':>16}{'face, nearest':>16}{'skull, nearest':>16}")

    def report(name, errors):
        print(f"{name:12}" + "".join(f"{own:9.2f} ({mean:.2f})" for own, mean in np.transpose(errors)), flush=True)

    for subject in subjects(arguments.ict, arguments.seed, read):
        frames, truth = list(enrolment(subject)), Truth(subject, read)
        rows.append([truth.errors(enrol(frames).profile.head), truth.errors(head_prior().mean)])
        report(subject.name, rows[-1])
        sheet.append(np.vstack([frames[index].image[::2, ::2] for index in (0, 8, 26)]))
    if arguments.ict:
        report("ICT, mean", np.mean(rows[2:], 0))
    if arguments.sheet:
        cv2.imwrite(arguments.sheet, np.hstack(sheet))


if __name__ == "__main__":
    main()
