"""Pairs of lower faces for the likeness network: one as enrolled, and one on another day, under a headset."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from barefaced.face.crop import carry, crop_at, cut
from barefaced.face.head import head_prior, pose_of
from barefaced.face.mesh import OVAL
from barefaced.face.raster import rasterise
from barefaced.tracking.likeness import CENTRE_MM, HEIGHT, MM_PER_PX, WIDTH, as_input
from wearer_batches import make_rooms

SIDE = 144  # Of a stored face, which leaves room to move.
X, Y = np.meshgrid(*(np.arange(length, dtype="f4") - (length - 1) / 2 for length in (WIDTH, HEIGHT)))


@dataclass
class Face:
    image: np.ndarray
    shape: np.ndarray
    """For each pixel: its depth, the two slopes of that, and how far inside the outline it is."""
    lips_px: float
    """How far below the middle the lips meet."""


def face_of(portrait):
    pose = pose_of(portrait.landmarks)
    crop = crop_at(pose.project(CENTRE_MM)[:2], SIDE * MM_PER_PX * pose.px_per_mm, -pose.angles[2], SIDE)
    points, prior = carry(crop, portrait.landmarks), head_prior()
    head = np.vstack([points, pose.moved(crop).project(prior.mean[len(points) :])])
    depth = rasterise(head, prior.triangles, head[:, :0], (SIDE, SIDE))[1].clip(max=40) + CENTRE_MM[2] / MM_PER_PX
    inside = cv2.fillPoly(np.zeros((SIDE, SIDE), "u1"), [points[OVAL, :2].round().astype("i4")], 1)
    distance = cv2.distanceTransform(inside, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    slopes = np.tanh(np.gradient(cv2.GaussianBlur(depth.astype("f4"), (0, 0), 1.2)))
    shape = np.dstack([cv2.GaussianBlur(depth.astype("f4"), (0, 0), 3), *slopes, distance])
    return Face(cut(portrait.image, crop, SIDE), shape, float(points[13, 1] - SIDE / 2))


def grafted(face, donor, split_px):
    """The donor's face from so far below the lips on, moved and tinted to fit."""
    rows = np.clip(np.arange(SIDE) + round(donor.lips_px - face.lips_px), 0, SIDE - 1)
    share = np.clip((np.arange(SIDE, dtype="f4") - SIDE / 2 - face.lips_px - split_px) / 8 + 0.5, 0, 1)[:, None, None]
    skins = [cv2.mean(one.image[50:95, 50:95])[:3] for one in (face, donor)]
    image = cv2.transform(donor.image[rows], np.diag(np.divide(*skins)))
    image = (face.image * (1 - share) + image * share).astype("u1")
    return Face(image, face.shape + share * (donor.shape[rows] - face.shape), face.lips_px)


class Pairs:
    def __init__(self, portraits, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        faces = defaultdict(list)
        for portrait in portraits:
            faces[portrait.person].append(face_of(portrait))
        self.people = list(faces.values())
        self.rooms = make_rooms(rng, 100)
        self.noise = rng.normal(0, 1, (512, 512, 3)).astype("f4")

    def __call__(self, count):
        """The network's inputs for so many different people, enrolled and worn.

        A stranger sits where the owner does, so all are posed alike, and most share one room and lamp.
        """
        turn, room = self.rng.normal(0, [0.2, 0.12]), (self.surroundings(), self.lamp(0.6))
        people = self.rng.choice(len(self.people), count, replace=False)
        pairs = [self.pair(self.people[k], turn, room) for k in people]
        return [np.array(side) for side in zip(*pairs, strict=True)]

    def pair(self, faces, turn, room):
        """A mirror, a warp, a tint and sometimes a beard or another's chin make a new person out of a known one."""
        rng = self.rng
        build = [self.waves(4, 1.3) + rng.normal(0, 0.03) * axis for axis in (X, Y)]
        tint, mirror = np.exp(rng.normal(-0.15, 0.22) + rng.normal(0, 0.07, 3)), rng.choice([-1, 1])
        base = tint
        beard = self.beard() if rng.random() < 0.12 else None
        chosen = rng.choice(len(faces), 2, replace=rng.random() < 0.5)
        donor = self.people[rng.integers(len(self.people))]
        if len(donor) == len(faces) and rng.random() < 0.5:
            split_px = rng.choice([-9, 12]) + rng.normal(0, 1.5)
            faces = {index: grafted(faces[index], donor[index], split_px) for index in chosen}
        around, lamp = room if rng.random() < 0.8 else (self.surroundings(), self.lamp(0.6))
        sides, other_day = [], rng.random() < 0.5
        for worn, index in enumerate(chosen):
            image, shape, below_lips = self.posed(faces[index], build, mirror, turn + rng.normal(0, 0.055, 2))
            if beard is not None:
                bare = np.exp(-((X / 17) ** 4) - ((below_lips - 1) / 6) ** 4) + (shape[..., 3] < -2) + (Y < -17)
                image *= (1 - beard * (1 - cv2.blur(bare.clip(0, 1), (3, 3))))[..., None]
            if worn and (other_day or rng.random() < 0.4):
                around = self.surroundings()
            if around is not None:
                outside = np.clip(-shape[..., 3] - around[1], 0, 1)[..., None]
                image += outside * (around[0] / base - image)
            if worn and other_day:
                lamp = self.lamp(1.0)
                tint = tint * np.exp(rng.normal(0, 0.3) + rng.normal(0, 0.13) * np.array([-1, 0, 1]))
            light = lamp[0] + lamp[1] * shape[..., 1] + lamp[2] * shape[..., 2] + self.waves(3, 0.05)
            hidden, shadow = self.headset() if worn else (np.zeros_like(X), 0)
            if worn and rng.random() < 0.1:  # A hand that the wearer network has missed.
                skin = image[22:42, 28:68].mean((0, 1)) * np.exp(self.waves(8, 0.2) + rng.normal(0.1, 0.1))[..., None]
                image += self.hand()[..., None] * (skin - image)
            image *= np.exp(light + shadow)[..., None] * (tint * rng.normal(1, 0.025, 3)).astype("f4")
            sides.append(as_input(self.filmed(image, 1.0 if other_day else 0.3), hidden))
        return sides

    def posed(self, face, build, mirror, turn):
        rng = self.rng
        angle, zoom, shift = rng.normal(0, 0.02), rng.normal(1, 0.018), rng.normal(0, [0.7, 1.2])
        x = zoom * (X + angle * Y) / np.cos(turn[0]) + shift[0] + build[0] + self.waves(5, 0.5)
        y = zoom * (Y - angle * X) + shift[1] + build[1] + self.waves(5, 0.5)

        def at(values, x, y):
            where = [np.asarray(axis + (SIDE - 1) / 2, "f4") for axis in (mirror * x, y)]
            return cv2.remap(values, *where, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

        depth = at(face.shape, x, y)[..., 0]
        x, y = x + turn[0] * depth, y + turn[1] * depth
        gap = np.maximum(rng.normal(-1, 3.5), 0) * np.exp(-((x / 22) ** 2))
        below_lips = y - face.lips_px
        x *= 1 + rng.normal(0, 0.06) * np.exp(-((below_lips / 12) ** 2) - (x / 28) ** 2)
        image = at(face.image, x, y - np.clip(below_lips, 0, gap)).astype("f4")
        mouth = np.clip(np.minimum(below_lips, gap - below_lips), 0, 1) * (abs(x) < 14)
        image *= (1 - rng.uniform(-0.5, 0.85) * mouth)[..., None]
        return image, at(face.shape, x, y - gap * (below_lips > 0)), below_lips

    def waves(self, cells, size):
        coarse = self.rng.normal(0, size, (cells, cells)).astype("f4")
        return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)

    def grain(self):
        top, left = self.rng.integers(0, 400, 2)
        return self.noise[top : top + HEIGHT, left : left + WIDTH]

    def beard(self):
        return np.clip(self.rng.uniform(0.1, 0.6) + self.waves(6, 0.15) + 0.05 * self.grain()[..., 0], 0, 0.85)

    def lamp(self, strength):
        """Log light: a field, and what the two slopes of the face add to it."""
        rng, strength = self.rng, strength * self.rng.uniform(0, 1.3)
        edge = np.tanh((X - rng.normal(0, 15) + self.waves(4, 6)) / rng.uniform(2, 25))
        return strength * (self.waves(3, 0.14) + rng.normal(0, 0.22) * edge), *rng.normal(0, 0.27 * strength, 2)

    def surroundings(self):
        """Other clothes, hair and walls, and how far from the face they start. None leaves the photograph's own."""
        rng = self.rng
        if rng.random() < 0.15:
            return None
        top, left = rng.integers(0, 280, 2)
        room = self.rooms[rng.integers(len(self.rooms))][top : top + HEIGHT, left : left + WIDTH]
        neck = rng.uniform(0, 30) * np.clip((rng.uniform(25, 38) - abs(X)) / 2, 0, 1) * (Y > 0)
        return room.astype("f4"), rng.uniform(0, 2) + neck

    def headset(self):
        """What it hides, with a hand now and then, and the log of what is left of its shadow."""
        rng = self.rng
        edge = rng.normal(-19, 5) + rng.normal(0, 4) * (X / 40) ** 2 - rng.uniform(0, 9) * np.exp(-((X / 12) ** 2))
        below = Y - edge - rng.normal(0, 0.05) * X
        hidden = np.clip(0.5 - below / 2, 0, 1)
        if rng.random() < 0.15:
            hidden = np.maximum(hidden, self.hand())
        reach = rng.uniform(2, 16) + self.waves(4, 2)
        return hidden, rng.normal(-0.1, 0.2) / (1 + np.exp((below - reach) / rng.uniform(1, 3)))

    def hand(self):
        rng = self.rng
        palm = np.hypot((X - rng.normal(0, 30)) / rng.uniform(10, 35), (Y - rng.uniform(5, 50)) / 30)
        return np.clip(8 * (1 - palm), 0, 1)

    def filmed(self, image, change):
        rng = self.rng
        image = cv2.GaussianBlur(image, (7, 7), 0.2 + 1.4 * rng.random() ** 2, sigmaY=0.2 + 1.4 * rng.random() ** 2)
        grey = rng.normal(0, 0.17 * change)
        image = cv2.transform(image, (1 - grey) * np.eye(3) + grey / 3).clip(1, 255)
        image = 128 * cv2.pow(image / 128, np.exp(rng.normal(0, 0.17 * change)))
        return cv2.convertScaleAbs((image + 4 * rng.random() ** 2 * self.grain()).clip(0, 255))
