"""Makes the landmarks that the default expression model is trained and measured on.

    python tools/expression_samples.py FOLDER --older FOLDER_WITH_THE_OLDER_NETWORKS

The London people whose number divides by five, and the second iPhone take, are kept for measuring.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import rigs
from barefaced.face.crop import carry, resizing
from barefaced.face.head import head_prior, pose_of
from barefaced.face.mesh import LANDMARKS
from barefaced.face.names import BLENDSHAPES, SHAPE
from barefaced.tracking.landmarker import Landmarker
from barefaced.tracking.models import WHEEL, load_models
from corpus import DATA, Reader, grid, london

# What moves together, after the FACS manual's common combinations: each stem with its greatest share.
UPPER = [
    {"BrowInnerUp": 1},
    {"BrowOuterUp": 1},
    *[{"BrowInnerUp": 1, "BrowOuterUp": 1}] * 2,
    {"BrowInnerUp": 1, "BrowOuterUp": 1, "EyeWide": 1},
    {"BrowInnerUp": 1, "BrowDown": 0.9},
    *[{"BrowDown": 1}] * 2,
    {"BrowDown": 1, "EyeSquint": 1},
    {"BrowDown": 0.8, "EyeWide": 1},
    {"EyeWide": 1},
    {"EyeSquint": 1},
    {"CheekSquint": 1, "EyeSquint": 0.7},
    {"NoseSneer": 1},
    {"NoseSneer": 1, "BrowDown": 0.9, "EyeSquint": 0.6},
    *[{"EyeBlink": 1.4}] * 2,
    *[{}] * 5,
]
LOWER = [
    *[{"MouthSmile": 1}] * 2,
    *[{"MouthSmile": 1, "CheekSquint": 1, "EyeSquint": 0.5}] * 2,
    {"MouthSmile": 1.1, "CheekSquint": 1, "MouthUpperUp": 0.5, "MouthLowerDown": 0.7, "JawOpen": 0.15},
    {"MouthSmile": 1, "MouthUpperUp": 0.4, "MouthLowerDown": 0.5, "JawOpen": 0.5},
    *[{"JawOpen": 1}] * 2,
    {"JawOpen": 0.4, "MouthLowerDown": 0.6, "MouthUpperUp": 0.3},
    {"JawOpen": 0.4, "MouthFunnel": 1, "MouthPucker": 0.5},
    {"JawOpen": 0.5, "MouthClose": 0.5},
    {"JawOpen": 0.4, "MouthStretch": 1, "MouthLowerDown": 0.5},
    {"MouthFrown": 1, "MouthShrugLower": 1, "MouthShrugUpper": 0.4},
    {"MouthShrugLower": 1, "MouthShrugUpper": 0.7},
    {"MouthShrugLower": 0.8, "MouthPress": 1},
    {"MouthUpperUp": 1, "NoseSneer": 1},
    {"MouthRollLower": 1, "MouthRollUpper": 1},
    {"CheekPuff": 1, "MouthPucker": 0.4},
    *({"Mouth" + stem: 1} for stem in ["Frown", "Frown", "Stretch", "Stretch", "Dimple", "Press", "Pucker", "Funnel"]),
    *({"Mouth" + stem: 1} for stem in ["UpperUp", "LowerDown", "ShrugLower", "RollLower", "Left", "Right"]),
    *({"Jaw" + stem: 1, "JawOpen": 0.2} for stem in ["Forward", "Left", "Right"]),
    {"CheekPuff": 1},
    *[{}] * 5,
]
_STEMS = {stem: [i for name, i in SHAPE.items() if name.startswith(stem)] for mix in UPPER + LOWER for stem in mix}
_LOOKS = [SHAPE[f"EyeLook{way}{side}"] for side in ("Left", "Right") for way in ("Down", "In", "Out", "Up")]


def left_out(person):
    return int(person) % 5 == 0 if person.isdigit() else False


def take(number):
    """An iPhone take, less what it reads at rest."""
    weights = np.loadtxt(DATA / "livelink" / f"alex_rom_{number}.csv", delimiter=",", skiprows=1, usecols=range(2, 54))
    rest = np.median(weights, 0) + 0.02
    weights = ((weights - rest) / (1 - rest)).clip(0, 1)
    weights[:, [*_LOOKS, SHAPE["TongueOut"]]] = 0
    return weights[weights.max(1) > 0.2]


def random_expression(rng, recorded):
    if rng.random() < 0.2:
        return recorded[rng.integers(len(recorded))] * rng.uniform(0.6, 1.1)
    weights = np.zeros(len(BLENDSHAPES))
    for mixes in (UPPER, LOWER):
        strength = rng.uniform(0.2, 1.15)
        sides = rng.permutation([1, rng.uniform(0, 0.4) if rng.random() < 0.15 else rng.uniform(0.85, 1)])
        for stem, share in mixes[rng.integers(len(mixes))].items():
            which = _STEMS[stem]
            value = strength * share * rng.uniform(0.6, 1.1) * (sides if len(which) == 2 else 1)
            weights[which] = np.maximum(weights[which], value)
    weights[SHAPE["MouthClose"]] = min(weights[SHAPE["MouthClose"]], weights[SHAPE["JawOpen"]])
    return weights.clip(0, 1)


def looking(weights, gaze):
    """Lids follow the eyes."""
    weights, (yaw, pitch) = weights.copy(), gaze / 0.6
    weights[_LOOKS] = np.clip([-pitch, -yaw, yaw, pitch, -pitch, yaw, -yaw, pitch], 0, 1)
    shut = weights[[SHAPE["EyeBlinkLeft"], SHAPE["EyeBlinkRight"]]]
    weights[_LOOKS] *= 1 - shut.repeat(4)
    return weights


def restyled(rig, rng):
    """No two people move alike: each shape is bent by a smooth random field, the same on both sides."""
    shapes, folded = rig.shapes.copy(), np.c_[abs(rig.points[:, 0]), rig.points[:, 1]].astype("f4")
    lip_raise = shapes[_STEMS["MouthUpperUp"]]
    lip = rig.lips[0]
    for sneer, raised in zip(_STEMS["NoseSneer"], lip_raise, strict=True):  # A nose can wrinkle with the lip at rest.
        shapes[sneer] -= raised * shapes[sneer, lip, 1].mean() / raised[lip, 1].mean() * rng.uniform(0, 1)
    for stem in _STEMS.keys() - {"EyeBlink", "JawOpen", "MouthClose"}:
        chance = np.random.default_rng([rng.bit_generator.state["state"]["state"] % 2**32, _STEMS[stem][0]])
        waves = np.sin(folded @ chance.normal(0, 1 / 25, (2, 4)).astype("f4") + chance.uniform(0, 6.3, 4).astype("f4"))
        shapes[_STEMS[stem]] *= np.exp(waves @ chance.normal(0, 0.17, (4, 3)) + chance.normal(0, 0.15, 3)).astype("f4")
    return replace(rig, shapes=shapes)


class Camera:
    """One sitting's light, lens and sensor."""

    def __init__(self, rng):
        self.rng, self.light, self.distance_mm = rng, rng.normal(0, [0.2, 0.15, 0.05]), rng.uniform(400, 1200)
        self.backdrop = rng.uniform(20, 235, (3, 3, 1)) * rng.uniform(0.8, 1.05, (3, 3, 3))
        self.zoom, self.gain = rng.uniform(0.45, 1), rng.uniform(0.6, 1.15) * rng.uniform(0.92, 1.08, 3)
        self.grain = rng.normal(0, rng.uniform(0, 4), (900, 900, 3)).astype("i2")

    def film(self, picture, landmarks):
        size = round(picture.shape[0] * self.zoom), round(picture.shape[1] * self.zoom)
        small = cv2.transform(cv2.resize(picture, size[::-1], interpolation=cv2.INTER_AREA), np.diag(self.gain))
        top, left = self.rng.integers(0, 200, 2)
        grain = self.grain[top : top + size[0], left : left + size[1]]
        return cv2.add(small, grain, dtype=cv2.CV_8U), carry(resizing(self.zoom), landmarks)

    def shoot(self, stage, weights, gaze, angles):
        """The picture, roughly where its landmarks are, and the lips' gap."""
        picture, pose, gap_mm = stage.render(
            looking(weights, gaze), gaze, angles, self.light, self.distance_mm, self.backdrop
        )
        moved = stage.rig.landmarks + weights[SHAPE["JawOpen"]] * head_prior().expression[SHAPE["JawOpen"], :LANDMARKS]
        return *self.film(picture, pose.project(moved)), gap_mm


class Table:
    """Rows of what both generations of networks read. A sitting's rows share a neutral."""

    def __init__(self, landmarkers):
        self.landmarkers, self.columns = landmarkers, defaultdict(list)

    def add(self, picture, near, generations, **labels):
        for generation in generations:
            landmarker = self.landmarkers[generation]
            landmarks, presence = landmarker.read(picture, landmarker.crop_around(near))
            if generation == 0:
                scores, near = landmarker.score(landmarks), landmarks
            pose = pose_of(landmarks)
            row = {"shape": pose.unproject(landmarks), "angles": pose.angles, "scores": scores, "presence": presence}
            for name, value in (row | labels | {"generation": generation}).items():
                self.columns[name].append(np.float32(value) if np.asarray(value).dtype == float else value)

    def save(self, path):
        np.savez(path, **self.columns)


def renders(table, rig, portraits, recorded, sittings, count, rng, training, paired=False):
    """`paired` shows each expression twice, from two sides."""
    for portrait in portraits:
        person = rigs.as_person(rig, portrait)
        for sitting in range(sittings):
            stage, camera = rigs.Stage(restyled(person, rng) if training else person), Camera(rng)
            habit = rng.normal(0, [0.12, 0.14, 0.03])
            generations = (0, 1) if sitting % 3 == 0 or not training else (0,)
            for index in range(count):
                rest = index < 7
                again = paired and not rest and index % 2 == 0
                if not again:
                    weights = np.zeros(len(BLENDSHAPES)) if rest else random_expression(rng, recorded)
                wide = again if paired and not rest else index >= 3 and training and rng.random() < 0.4
                angles = habit + rng.normal(0, [0.35, 0.17, 0.05] if wide else [0.1, 0.07, 0.03])
                gaze = rng.normal(0, [0.2, 0.13]) * (0.4 if index < 3 else 1)
                picture, near, gap_mm = camera.shoot(stage, weights, gaze, angles.clip(-0.8, 0.8))
                labels = {"sitting": f"{portrait.person}/{sitting}", "calm": index < 3}
                table.add(picture, near, generations, weights=weights, gap_mm=float(gap_mm), **labels)


def turns(table, rig, portraits, recorded, rng):
    """Each expression from the front, then from 25 degrees to each side. The first is the face at rest."""
    for portrait in portraits:
        stage, camera = rigs.Stage(rigs.as_person(rig, portrait)), Camera(rng)
        for weights in [np.zeros(len(BLENDSHAPES)), *(random_expression(rng, recorded) for _ in range(4))]:
            for yaw in np.radians([0, -25, 25]):
                picture, near, _ = camera.shoot(stage, weights, np.zeros(2), (yaw, 0, 0))
                table.add(picture, near, (0,), weights=weights, sitting=portrait.person, calm=not weights.any())


def photographs(table, portraits, kind, copies, rng):
    """The first copy is the photograph as it is."""
    cameras = [Camera(rng) for _ in range(25)]
    for portrait in portraits:
        for copy in range(copies):
            picture, near = portrait.image, portrait.landmarks
            if copy:
                picture, near = cameras[rng.integers(len(cameras))].film(picture, near)
                near = near * rng.normal(1, 0.01) + rng.normal(0, 1, 3)
            table.add(picture, near, (0, 1), sitting=portrait.person, kind=kind, copy=copy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--older", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    cv2.setNumThreads(1)
    landmarkers = Landmarker(load_models()), Landmarker(WHEEL.read(arguments.older))
    read, people = Reader(), list(london("neutral"))
    seen, unseen = ([p for p in people if left_out(p.person) == side] for side in (False, True))

    def real(table, rng):
        photographs(table, people, "neutral", 6, rng)
        photographs(table, london("smiling"), "smiling", 6, rng)
        photographs(table, grid(1), "talking", 1, rng)

    jobs = {
        "real": real,
        "other_rig": lambda table, rng: renders(table, rigs.makehuman(read), unseen, take(4), 1, 110, rng, False),
        "same_rig": lambda table, rng: renders(table, rigs.ict(read), unseen, take(4), 1, 60, rng, False),
        "turns": lambda table, rng: turns(table, rigs.makehuman(read), unseen, take(4), rng),
        "training": lambda table, rng: renders(table, rigs.ict(read), seen, take(3), 6, 70, rng, True),
        "pairs": lambda table, rng: renders(table, rigs.ict(read, True), seen, take(3), 2, 71, rng, True, True),
        "second_rig": lambda table, rng: renders(table, rigs.makehuman(read), seen, take(3), 2, 71, rng, True, True),
    }
    for seed, (name, job) in enumerate(jobs.items()):
        if not (path := arguments.folder / f"{name}.npz").exists():
            job(table := Table(landmarkers), np.random.default_rng(seed))
            table.save(path)
            print(name, len(table.columns["shape"]), flush=True)


if __name__ == "__main__":
    main()
