"""Renders the wearer network's training set: puppets in made-up headsets, with hands and cups in front.

    python tools/wearer_samples.py MEDIAPIPE_WHEEL FOLDER [COUNT]

Each sample is premultiplied BGR, then the shares of the pixel that are headset and person, the light that the
headset's shadow leaves, and the share that is held in front. Rooms, light and camera faults are added as it trains.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from barefaced.face.crop import VIEW_MM, resizing
from barefaced.simulation.hands import draw_hand
from barefaced.simulation.headset import make_headset
from barefaced.simulation.wearing import Studio, cast_shadow, render_headset
from corpus import grid, london
from modelled_hands import render_hand
from puppets import Matting, make_puppet, random_pose, render_puppet

SIZE, DRAWN = 152, 228
PX_PER_MM = 128 / VIEW_MM


def random_studio(rng):
    light = np.array([rng.normal(0, 0.4), rng.normal(-0.5, 0.3), -rng.uniform(0.3, 1)])
    return Studio(
        tuple(light / np.linalg.norm(light)),
        *rng.uniform([0.25, 0, 3, 1.5], [0.8, 0.65, 26, 9]),
        distance_mm=1 / rng.uniform(1 / 2500, 1 / 380),
    )


def sample(puppet, rng):
    pose, studio = random_pose(rng, DRAWN, PX_PER_MM * DRAWN / SIZE), random_studio(rng)
    colours, person = render_puppet(puppet, pose, DRAWN, studio, rng)
    gain = rng.uniform(0.5, 1.15) * rng.normal(1, 0.04, 3).astype("f4")
    colours *= gain
    worn, headset, light = rng.random() < 0.8, np.zeros_like(person), np.ones_like(person)
    if worn:
        painted, headset = render_headset(make_headset(int(rng.integers(1 << 40))), pose, (DRAWN, DRAWN), studio)
        light = 1 - person * (1 - cast_shadow(headset, pose, studio))
        colours = colours * (light * (1 - headset))[..., None] + painted
        person *= 1 - headset
    held = np.zeros_like(person)
    if rng.random() < 0.3:
        palm, skin = DRAWN / 2 + rng.normal([0, 75], [70, 55]) * pose.px_per_mm, puppet.skin * gain
        if rng.random() < 0.7:
            painted, held = render_hand(held.shape, palm, pose.px_per_mm, skin, np.array(studio.light), rng)
        else:
            painted, held = draw_hand(held.shape, palm, pose.px_per_mm, skin, int(rng.integers(1 << 40)))
        colours *= cast_shadow(held * person, pose, replace(studio, shadow=studio.shadow / 2, shadow_mm=5))[..., None]
        colours = colours * (1 - held[..., None]) + painted
        headset, person, light = headset * (1 - held), np.maximum(person, held), np.maximum(light, held)
    layers = [np.dstack([colours, held]).astype("f4"), np.dstack([headset, person, light, held]).astype("f4") * 255]
    layers = [cv2.resize(layer, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for layer in layers]
    return np.clip(np.array(layers) + 0.5, 0, 255), [*pose.moved(resizing(SIZE / DRAWN)).matrix[:2].ravel(), worn]


def main(wheel, folder, count="30000"):
    cv2.setNumThreads(1)
    matting, rng = Matting(wheel), np.random.default_rng(0)
    puppets = [make_puppet(portrait, matting) for portrait in (*london("neutral"), *london("smiling"), *grid(12))]
    Path(folder).mkdir(parents=True, exist_ok=True)
    pictures = np.lib.format.open_memmap(Path(folder, "pictures.npy"), "w+", "u1", (int(count), 2, SIZE, SIZE, 4))
    labels = np.lib.format.open_memmap(Path(folder, "labels.npy"), "w+", "f4", (int(count), 9))
    for index in range(int(count)):
        pictures[index], labels[index] = sample(puppets[rng.integers(len(puppets))], rng)


if __name__ == "__main__":
    main(*sys.argv[1:])
