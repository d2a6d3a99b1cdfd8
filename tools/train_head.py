"""Trains the head prior: a mean, identity modes and expression shapes on the landmarks and a skull.

    python tools/train_head.py

The landmarks' places on ICT-FaceKit's surface come from where the landmark network puts them on the London faces.
The identity modes are the principal components of ICT's population at those places.
"""

from itertools import pairwise

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import Delaunay, cKDTree
from skimage.measure import points_in_poly

from barefaced.face import mesh
from barefaced.face.names import BLENDSHAPES, SHAPE
from barefaced.face.pose import Pose
from corpus import DATA, WEIGHTS, london

MODES = 40
RINGS = 6
SKIN = 11248
# The mesh's landmark for each of the inner 51 of the usual 68: brows, nose, eyes, outer lips, inner lips.
# fmt: off
MESH_OF_68 = dict(zip(range(17, 68), [
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
], strict=True))
# fmt: on
PINNED = {8: mesh.CHIN} | {key: index for key, index in MESH_OF_68.items() if key in (27, 30, 33) or key >= 36}


def mean_reading(targets):
    """The landmark network's mean neutral face, made symmetric and laid over the pinned points of ICT's head."""
    pinned = list(PINNED.values())
    shapes = [
        Pose.from_points(targets, portrait.landmarks[pinned], np.ones(len(pinned))).unproject(portrait.landmarks)
        for portrait in london("neutral")
    ]
    shape = np.mean(shapes, axis=0)
    mirrored = shape * [-1, 1, 1]
    twin = cKDTree(shape).query(mirrored)[1]
    mutual = twin[twin] == np.arange(len(twin))
    shape[mutual] = (shape + mirrored[twin])[mutual] / 2
    return shape


def dense_surface(ict):
    """Points all over the skin, each as three vertices and their weights."""
    faces = ict["faces"][(ict["faces"] < SKIN).all(1)]
    blends = np.array([[a, b, 4 - a - b] for a in range(5) for b in range(5 - a)]) / 4
    return faces.repeat(len(blends), 0), np.tile(blends, (len(faces), 1))


def arkit_shapes(ict):
    shapes = np.zeros((len(BLENDSHAPES), *ict["neutral"].shape), np.float32)
    for name, delta in zip(ict["expression_names"], ict["expression"], strict=True):
        stem = name[0].upper() + name[1:].split("_")[0]
        sided = stem + {"L": "Left", "R": "Right"}.get(name.split("_")[-1], "")
        shapes[SHAPE[sided if sided in SHAPE else stem]] += delta
    return shapes


def skull_directions(face, centre):
    """Rings that run from the face's outline round to the back of the head."""
    outline = face[mesh.OVAL] - centre
    around = np.arctan2(outline[:, 1], outline[:, 0])
    start = np.arctan2(np.hypot(outline[:, 0], outline[:, 1]), outline[:, 2])
    back = np.concatenate([start + (np.pi - start) * ring / (RINGS + 1) for ring in range(1, RINGS + 1)] + [[np.pi]])
    around = np.append(np.tile(around, RINGS), 0)
    return np.column_stack([np.sin(back) * np.cos(around), np.sin(back) * np.sin(around), np.cos(back)])


def triangulate(face):
    flat = Delaunay(face[: mesh.SURFACE, :2]).simplices
    triangles = list(flat[points_in_poly(face[flat, :2].mean(1), face[mesh.OVAL, :2])])
    count = len(mesh.OVAL)
    rings = [mesh.OVAL, *(mesh.LANDMARKS + np.arange(RINGS * count).reshape(RINGS, count))]
    for inner, outer in pairwise(rings):
        for i in range(count):
            triangles += [(inner[i], outer[i], outer[i - 1]), (inner[i], outer[i - 1], inner[i - 1])]
    triangles += [(rings[-1][i], mesh.LANDMARKS + RINGS * count, rings[-1][i - 1]) for i in range(count)]
    return np.array(triangles, np.int16)


def main():
    ict = dict(np.load(DATA / "heads" / "ict_head.npz"))
    shapes = arkit_shapes(ict)
    corners = ict["neutral"][ict["landmarks68"][[36, 39, 42, 45]]]
    neutral = ict["neutral"] - corners.mean(0)
    targets = neutral[ict["landmarks68"][list(PINNED)]]
    reading = mean_reading(targets)
    pinned = reading[list(PINNED.values())]
    offsets = RBFInterpolator(pinned, targets - pinned, kernel="gaussian", epsilon=0.06, smoothing=0.05, degree=-1)
    face = reading + offsets(reading)

    vertices, blends = dense_surface(ict)

    def at(values, which=slice(None)):
        return np.einsum("...nkd,nk->...nd", values[..., vertices[which], :].astype(np.float32), blends[which])

    surface = at(neutral)
    # Shut lips touch, so how far a point moves with the jaw tells which lip it is on.
    drop = np.linalg.norm(at(shapes[SHAPE["JawOpen"]]), axis=1)
    chosen = cKDTree(surface * [1, 1, 0.4]).query(face * [1, 1, 0.4])[1]
    for lip, outer in (
        (mesh.UPPER_LIP, mesh.OUTER_LIPS[:11]),
        (mesh.LOWER_LIP, mesh.OUTER_LIPS[[0, *range(19, 9, -1)]]),
    ):
        for index, guide in zip(lip[1:-1], outer[1:-1], strict=True):
            cost = np.linalg.norm((surface - face[index]) * [1, 1, 0.4], axis=1) + abs(drop - drop[chosen[guide]]) / 2
            chosen[index] = cost.argmin()

    centre = np.array([0.0, -5.0, -65.0])
    rays = surface - centre
    ears = (abs(surface[:, 0]) > 75) & (surface[:, 1] < 25)
    skull = (surface[:, 1] > -120) & ~ears
    nearest = cKDTree(rays[skull] / np.linalg.norm(rays[skull], axis=1, keepdims=True))
    chosen = np.append(chosen, np.flatnonzero(skull)[nearest.query(skull_directions(face, centre))[1]])

    mean, identity, expression = at(neutral, chosen), at(ict["identity"], chosen), at(shapes, chosen)
    for side in range(2):
        iris, eye = mesh.IRIS[side], mesh.EYE_CORNERS[side]
        mean[iris] = face[iris]
        mean[iris, 2] = mean[mesh.LOWER_LID[side, 4], 2]
        identity[:, iris] = identity[:, eye].mean(1, keepdims=True)
        expression[:, iris] = 0
    identity -= identity[:, mesh.EYE_CORNERS.ravel()].mean(1, keepdims=True)
    _, spread, modes = np.linalg.svd(identity.reshape(len(identity), -1), full_matrices=False)
    identity = (spread[:MODES, None] * modes[:MODES]).reshape(MODES, -1, 3)

    WEIGHTS.mkdir(exist_ok=True)
    np.savez_compressed(
        WEIGHTS / "head.npz",
        mean=mean.astype(np.float32),
        identity=identity.astype(np.float16),
        expression=expression.astype(np.float16),
        triangles=triangulate(mean + 0.3 * expression[SHAPE["JawOpen"]]),
        reading=reading.astype(np.float32),
    )
    print(
        f"The network's mean face is {np.linalg.norm(reading - mean[: len(reading)], axis=1).mean():.1f} mm from ours"
    )


if __name__ == "__main__":
    main()
