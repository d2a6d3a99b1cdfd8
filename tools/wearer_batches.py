"""Puts rendered wearers into made-up rooms, under varied light, as cheap cameras would see them."""

from pathlib import Path

import cv2
import numpy as np
import skimage.data

SIZE = 128
# The pictures that scikit-image ships under CC0 or in the public domain.
PHOTOGRAPHS = ["brick", "chelsea", "coffee", "grass", "gravel", "rocket", "clock", "text", "immunohistochemistry"]


def random_colour(rng):
    return np.clip(rng.uniform(5, 250) * rng.normal(1, rng.choice([0.04, 0.15, 0.4]), 3), 0, 255)


def make_rooms(rng, count):
    photographs = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
    photographs = [np.dstack([p] * 3) if p.ndim == 2 else p[..., ::-1] for p in photographs]
    return [make_room(rng, photographs) for _ in range(count)]


def make_room(rng, photographs, side=384):
    """Walls, with things of every size in front of them."""
    room = np.full((side, side, 3), random_colour(rng), "u1")
    for _ in range(int(rng.choice([2, 10, 40, 120, 300]))):
        width, height = np.minimum(4 / rng.random(2) ** 0.9 * rng.choice([1, 2, 6]), side).astype(int)
        x, y = rng.integers(0, side, 2)
        colour, kind = random_colour(rng), rng.random()
        patch = room[y : y + height, x : x + width]
        if kind < 0.25:
            patch[:] = colour
        elif kind < 0.45:
            photograph = photographs[rng.integers(len(photographs))]
            top, left = rng.integers(0, 100, 2)
            piece = cv2.resize(photograph[top:, left:][: 3 * height, : 3 * width], patch.shape[1::-1])
            patch[:] = np.clip(piece[..., rng.permutation(3)] * colour / 128, 0, 255)
        elif kind < 0.55:
            folds = rng.uniform(0.6, 1.2, (1, 2 + width // 5) if rng.random() < 0.7 else (2 + height // 5, 1))
            patch[:] = np.clip(cv2.resize(folds, patch.shape[1::-1])[..., None] * colour, 0, 255)
        elif kind < 0.75:
            box = ((float(x), float(y)), (float(width), float(height)), rng.uniform(0, 180))
            cv2.ellipse(room, box, colour.tolist(), -1, cv2.LINE_AA)
        elif kind < 0.85:
            for leaf in rng.normal([x, y], width / 3 + 3, (25, 2)):
                box = (leaf.tolist(), rng.uniform(2, 14, 2).tolist(), rng.uniform(0, 180))
                cv2.ellipse(room, box, (colour * rng.uniform(0.1, 1)).tolist(), -1, cv2.LINE_AA)
        else:
            end = (np.array([x, y]) + rng.normal(0, 80, 2) * rng.choice([0.05, 1], 2)).astype(int)
            cv2.line(room, (int(x), int(y)), end.tolist(), colour.tolist(), int(rng.integers(1, 5)), cv2.LINE_AA)
    if rng.random() < 0.15:
        room = cv2.resize(photographs[rng.integers(len(photographs))], (side, side))[..., rng.permutation(3)]
    shade = cv2.resize(rng.uniform(0.7, 1.2, (6, 6)), (side, side), interpolation=cv2.INTER_CUBIC)
    return cv2.GaussianBlur(np.clip(room * shade[..., None], 0, 255).astype("u1"), (0, 0), rng.uniform(0.3, 1.3))


class Batches:
    def __init__(self, folder, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        self.pictures = np.load(Path(folder, "pictures.npy"), mmap_mode="r")
        self.labels = np.load(Path(folder, "labels.npy"))
        self.rendered = np.flatnonzero(self.labels.any(1))
        self.rooms = make_rooms(rng, 1200)
        self.noise = rng.normal(0, 1, (512, 512, 3)).astype("f4")

    def __call__(self, count):
        return [np.array(column) for column in zip(*(self.one() for _ in range(count)), strict=True)]

    def one(self):
        """A picture, its four maps, its affine camera, and whether it shows a bare head and a worn one."""
        rng = self.rng
        index = rng.choice(self.rendered)
        camera, worn = self.labels[index, :8].reshape(2, 4).astype(float), self.labels[index, 8]
        searching = rng.random() < 0.27
        zoom = np.exp(rng.uniform(-0.36, 0.36) if searching else rng.normal(0, 0.05))
        middle = (self.pictures.shape[2] - 1) / 2
        move = cv2.getRotationMatrix2D((middle, middle), rng.normal(0, 17 if searching else 3), zoom)
        move[:, 2] += (SIZE - 1) / 2 - middle + rng.normal(0, 17 if searching else 3.5, 2)
        if rng.random() < 0.5:
            move[0] = [0, 0, SIZE - 1] - move[0]
            camera[:, 0] *= -1
        camera = move[:, :2] @ camera + np.outer(move[:, 2], [0, 0, 0, 1])
        person, maps = (
            cv2.warpAffine(layer, move, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE) for layer in self.pictures[index]
        )
        person = cv2.cvtColor(person, cv2.COLOR_BGRA2BGR)
        present = rng.random() > 0.03
        if not present:
            person[:], maps[:] = 0, (0, 0, 255, 0)
        top, left = rng.integers(0, 256, 2)
        room = self.rooms[rng.integers(len(self.rooms))][top : top + SIZE, left : left + SIZE]
        clear = cv2.cvtColor(255 - cv2.add(maps[..., 0], maps[..., 1]), cv2.COLOR_GRAY2BGR)
        picture = self.filmed(cv2.add(person, cv2.multiply(room, clear, scale=1 / 255)))
        if rng.random() < 0.15:  # The frame's edge, which a crop repeats.
            turns, cut = rng.choice(4, p=[0.5, 0.15, 0.2, 0.15]), rng.integers(1, 36)
            for layer in (picture, maps):
                np.rot90(layer, turns)[:cut] = np.rot90(layer, turns)[cut]
        return picture, maps, camera.astype("f4"), np.array([1 - worn, worn], "f4") * present

    def filmed(self, picture):
        rng = self.rng
        if rng.random() < 0.35:
            picture = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.3, 1.3), sigmaY=rng.uniform(0.3, 1.3))
        grey = np.clip(rng.normal(-0.05, 0.3), -0.8, 1) if rng.random() < 0.97 else 1
        mix = ((1 - grey) * np.eye(3) + grey / 3) * np.exp(rng.normal(0, 0.09, (3, 1)) + rng.normal(0.03, 0.25))
        light = cv2.resize(rng.normal(1, 0.13, (3, 3, 1)).astype("f4").repeat(3, 2), (SIZE, SIZE))
        picture = cv2.multiply(cv2.transform(picture, mix), light, dtype=cv2.CV_8U)
        floor = rng.uniform(-8, 22) * rng.random()
        curve = floor + (255 - floor) * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.22))
        top, left = rng.integers(0, 384, 2)
        grain = self.noise[top : top + SIZE, left : left + SIZE]
        picture = cv2.LUT(picture, curve.clip(0, 255).astype("u1"))
        return cv2.addWeighted(picture, 1, grain, 6 * rng.random() ** 2, 0, dtype=cv2.CV_8U)
