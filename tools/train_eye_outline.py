"""Train the eye tracker's outline cascade: about a minute on one core.

    python tools/train_eye_outline.py PICTURES_AND_VIDEOS... [--cache faces.pickle]

Faces are landmarked by MediaPipe's mesh network, so the labels are model-labelled, and are then redrawn as eye
cameras would see them. The shipped weights come from the Face Research Lab London Set (DeBruine and Jones 2017) and
nine speakers of the GRID corpus (Cooke, Barker, Cunningham and Shao), both CC BY 4.0.
"""

import argparse
import pickle
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.linalg import solve
from sklearn.linear_model import LogisticRegression

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, crop_at, cut, invert
from barefaced.face.eye import Side
from barefaced.simulation.eye_camera import SimulatedEyeCamera
from barefaced.simulation.eye_canvas import Gesture, Look
from barefaced.tracking.detector import Detector
from barefaced.tracking.eyes import cascade
from barefaced.tracking.eyes import outline as eye
from barefaced.tracking.eyes.features import Pyramid, describe, pyramid_of
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import load_models

Face = tuple[Image, Floats]
View = tuple[Pyramid, Floats]
STARTS = 4
rng = np.random.default_rng(0)


def read_faces(paths: list[Path]) -> list[list[Face]]:
    """The red channel and the landmarks of every frame of each file."""
    models = load_models(upgrade=True)
    detector, landmarker = Detector(models), Landmarker(models)
    files = []
    for path in paths:
        faces: list[Face] = []
        with av.open(str(path)) as container:
            for frame in container.decode(video=0):
                image = frame.to_ndarray(format="bgr24")
                if faces:
                    landmarks = faces[-1][1]
                else:
                    landmarks, _ = landmarker.read(image, detector.find(image, landmarker.size)[0])
                landmarks, _ = landmarker.read(image, landmarker.crop_around(landmarks))
                faces.append((image[..., 2].copy(), landmarks))
        files.append(faces)
    return files


def chance(probability: float) -> bool:
    return bool(rng.random() < probability)


def random_camera(side: Side, repainted: float, sharp: bool, beside_nose: bool) -> SimulatedEyeCamera:
    u = rng.uniform
    oblique, close = beside_nose or chance(0.25), chance(0.3)
    iris = u(0.2, 0.85)
    look = Look(
        iris=iris,
        sclera=u(max(iris + 0.1, 0.6), 1.25),
        pupil=iris * u(0.03, 0.65),
        pupil_mm=u(1.1, 3.3),
        repainted=repainted,
        lashes=int(u(10, 140)) if sharp and chance(0.6) else 0,
        lash_brightness=u(0.1, 0.5) if chance(0.8) else u(0.7, 1.2),
        sheen=u(0.2, 1.5) if sharp and chance(0.5) else 0,
        glints_mm=rng.normal(0, 2.8, (rng.integers(0, 5), 2)),
    )
    return SimulatedEyeCamera(
        side,
        size=(160, int(rng.choice([120, 160]))),
        field_mm=u(32, 46) if close or oblique else u(46, 68),
        aim_mm=(rng.normal(0, 3), rng.normal(-2 if close else -4, 2.5)),
        rotation_deg=rng.normal(0, 10),
        mirrored=side is Side.RIGHT,
        below_deg=u(-55 if beside_nose else -25, 45) if oblique else rng.normal(5, 12),
        inward_deg=u(30, 50) if beside_nose else u(-35, 30) if oblique else rng.normal(0, 8),
        exposure=u(0.9, 1.7) if chance(0.12) else u(0.35, 0.9),
        falloff=(rng.normal(0, 0.3), rng.normal(0, 0.3)),
        blur_mm=0 if sharp else u(0.2, 1.0),
        noise=u(0, 4),
        look=look,
        seed=int(rng.integers(1 << 30)),
    )


def random_view(files: list[list[Face]], beside_nose: bool) -> View:
    """A view that looks like a left eye, and its outline."""
    shares = np.array([7.0 if len(faces) > 1 else 1.0 for faces in files])  # only videos hold real blinks
    faces = files[rng.choice(len(files), p=shares / shares.sum())]
    side = Side.LEFT if chance(0.5) else Side.RIGHT
    tries = [faces[i] for i in rng.integers(len(faces), size=8 if len(faces) > 1 and chance(0.3) else 1)]
    image, landmarks = min(tries, key=lambda face: eye.opening_of(eye.outline_from_landmarks(face[1], side)[0]))
    roving = chance(0.5) and len(tries) == 1
    openness = float(rng.choice([1, rng.uniform(0.8, 1.6), rng.uniform(0, 0.9), 0], p=[0.25, 0.38, 0.25, 0.12]))
    gesture = Gesture(
        openness=openness,
        yaw=np.clip(rng.normal(0, 0.32 if roving else 0.08), -0.7, 0.7),
        pitch=rng.normal(-0.03, 0.15 if roving else 0.03),
        brow_mm=rng.normal(1, 3.5),
        squint_mm=rng.normal(0, 0.8) if openness else rng.normal(-0.7, 1.5),
    )
    repainted = rng.uniform(0.6, 1) if roving else rng.uniform(0, 0.6)
    view = random_camera(side, repainted, chance(0.65), beside_nose).draw(image, landmarks, gesture)
    return pyramid_of(view.image), view.outline


def eyeless_view(files: list[list[Face]]) -> Pyramid:
    """Hair, a mouth, clothes or a wall, sometimes with dark spots: what a camera sees off the head."""
    image, landmarks = files[rng.integers(len(files))][0]
    image = image.copy()
    low, high = landmarks[[70, 346], :2]
    far = high + (high - low) * [0.4, 0]
    cv2.rectangle(image, low.astype(int).tolist(), far.astype(int).tolist(), 128, cv2.FILLED)  # over the eyes
    crop = crop_at(rng.uniform(0.2, 0.8, 2) * image.shape[::-1], rng.uniform(60, 300), rng.uniform(0, 6.3), 160)
    view = cut(image, crop, 160) * rng.uniform(0.5, 1.2)
    for x, y, radius in rng.integers([30, 30, 2], [130, 130, 12], (rng.integers(0, 4), 3)).tolist():
        cv2.circle(view, (x, y), radius, rng.uniform(0, 80), -1)
    view = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.4, 1.5)) + rng.normal(0, rng.uniform(0, 4), view.shape)
    return pyramid_of(view.clip(0, 255).astype("u1"))


def starts_near(truth: Floats, mean: Floats, spread: float) -> Floats:
    """The mean outline around each true one, displaced as a search (`spread` 1) or a steady view displaces it."""
    starts = np.empty((len(truth), STARTS, eye.POINTS, 2))
    for n, outline in enumerate(truth):
        back = invert(eye.left_from_image(outline[eye.CORNERS], False))
        for k, (x, y, turn, zoom) in enumerate(rng.normal(0, spread, (STARTS, 4)) * [3.5, 2.5, 0.22, 0.2]):
            cos, sin = np.exp(zoom) * np.cos(turn), np.exp(zoom) * np.sin(turn)
            starts[n, k] = carry(back, mean @ [[cos, sin], [-sin, cos]] + [x, y])
    return starts


def misses_mm(outlines: Floats, truth: Floats) -> Floats:
    """From each of (n, STARTS) outlines to the truth, in the outline's own left-eye space."""
    axis = (outlines[:, :, 1] - outlines[:, :, 0]) @ [1, 1j] / (2 * eye.LID_X_MM[-1])
    miss = (truth[:, None] - outlines) @ [1, 1j] / axis[..., None]
    return np.stack([miss.real, miss.imag], axis=-1)


def train_stages(pyramids: list[Pyramid], truth: Floats, mean: Floats) -> Floats:
    unflipped = np.zeros(STARTS, bool)
    outlines = starts_near(truth, mean, 1)
    stages = []
    for stage, step_mm in enumerate(cascade.STEPS_MM):
        if stage == cascade.FOLLOWING.start:
            outlines[:, 1:] = starts_near(truth, mean, 0.25)[:, 1:]
        x = np.vstack([describe(p, o, unflipped, step_mm) for p, o in zip(pyramids, outlines, strict=True)])
        y = misses_mm(outlines, truth).reshape(len(x), -1).astype("f4")
        # Fits that are already lost would otherwise take up most of the squared error.
        weight = 1 / np.sqrt(1 + (np.abs(y).mean(1, keepdims=True) / (2 * np.median(np.abs(y).mean(1)))) ** 2)
        x *= weight
        gram = (x.T @ x).astype("f8") + 1e-4 * len(x) * np.eye(x.shape[1])
        stages.append(solve(gram, x.T @ (y * weight), assume_a="pos").astype("f4"))
        flat = outlines.reshape(-1, eye.POINTS, 2)
        moves = (x @ stages[-1] / weight).reshape(flat.shape)
        outlines = (flat + cascade.in_pixels(moves, flat, np.zeros(len(flat), bool))).reshape(outlines.shape)
        print(f"stage {stage}: median miss {np.median(np.linalg.norm(misses_mm(outlines, truth), axis=-1)):.2f} mm")
    return np.array(stages)


def train_judges(model: cascade.Cascade, views: list[View], foreign: list[View], eyeless: list[Pyramid]) -> Floats:
    """Fit each view from a right start, a mirrored one and two wrong ones, and learn to tell the results apart.

    On the other cascade's views, which are `foreign`, only the wrong results count.
    """
    rows, kinds = [], []
    for number, (pyramid, outline) in enumerate(views + foreign):
        (starts,) = starts_near(outline[None], model.mean, 0.6)
        to_left = eye.left_from_image(outline[eye.CORNERS], False)
        points = carry(to_left, starts)
        flipped = np.array([False, True, chance(0.5), chance(0.5)])
        points[flipped] *= [-1, 1]
        turns = np.exp([0, 0, 1j * (np.pi if chance(0.5) else rng.uniform(1, 5.3)), rng.normal(-0.3, 0.6)])
        if chance(0.5):
            turns[3] *= np.exp(1j * rng.uniform(0, 2 * np.pi))
        moved = points @ [1, 1j] * turns[:, None] + np.array([0, 0, 0, rng.normal(0, 14, 2) @ [1, 1j]])[:, None]
        starts = carry(invert(to_left), np.stack([moved.real, moved.imag], axis=-1))
        fitted = model.fit(pyramid, starts, flipped, range(len(cascade.STEPS_MM)))
        found, true = carry(to_left, fitted), carry(to_left, outline)
        corners = np.where(flipped[:, None, None], found[:, 1::-1], found[:, eye.CORNERS])
        miss = np.linalg.norm(corners - true[eye.CORNERS], axis=-1).mean(1)
        rows.append(describe(pyramid, fitted, flipped, cascade.JUDGE_STEP_MM))
        own = number < len(views)
        kinds.append(np.select([own & (miss < 3) & ~flipped, own & (miss < 4) & flipped, miss > 6], [0, 1, 2], -1))
    for pyramid, (_, outline) in zip(eyeless, views, strict=False):
        flipped = np.arange(STARTS) % 2 == 1
        starts = model.place(starts_near(outline[None], model.mean, 2)[0, :, eye.CORNERS], flipped)
        fitted = model.fit(pyramid, starts, flipped, range(len(cascade.STEPS_MM)))
        rows.append(describe(pyramid, fitted, flipped, cascade.JUDGE_STEP_MM))
        kinds.append(np.full(STARTS, 2))
    x, kind = np.vstack(rows), np.concatenate(kinds)
    judges = []
    for used, label in ((kind >= 0, kind < 2), ((kind == 0) | (kind == 1), kind == 0)):
        judge = LogisticRegression(C=0.5, max_iter=100, tol=1e-3, fit_intercept=False).fit(x[used], label[used])
        print(f"judge: {judge.score(x[used], label[used]):.3f} right on its training views")
        judges.append(judge.coef_[0])
    return np.array(judges).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--views", type=int, default=14000)
    parser.add_argument("--cache", type=Path, help="keep the landmarked faces here between runs")
    parser.add_argument("--out", type=Path, default=Path(str(cascade.WEIGHTS)))
    args = parser.parse_args()
    if args.cache and args.cache.exists():
        files = pickle.loads(args.cache.read_bytes())
    else:
        files = read_faces(args.files)
        if args.cache:
            args.cache.write_bytes(pickle.dumps(files))
    front = [random_view(files, beside_nose=False) for _ in range(args.views)]
    side = [random_view(files, beside_nose=True) for _ in range(args.views // 2)]
    eyeless = [eyeless_view(files) for _ in range(args.views // 8)]
    means, stages, judges = [], [], []
    for views, foreign in ((front, side), (side, front)):
        truth = np.array([outline for _, outline in views])
        means.append(np.mean([carry(eye.left_from_image(o[eye.CORNERS], False), o) for o in truth], axis=0))
        stages.append(train_stages([pyramid for pyramid, _ in views], truth, means[-1]))
        model = cascade.Cascade(views is side, means[-1], stages[-1], np.empty(0))
        judges.append(train_judges(model, views[: args.views // 3], foreign[: args.views // 8], eyeless))
    weights = {"stages": np.array(stages, "f2"), "judges": np.array(judges, "f2")}
    np.savez_compressed(args.out, version=cascade.VERSION, means=means, **weights)


if __name__ == "__main__":
    main()
