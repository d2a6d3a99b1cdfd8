"""Renders the wearer network's training set: puppets in made-up headsets, with hands and cups in front.

    python tools/wearer_samples.py MEDIAPIPE_WHEEL FOLDER [COUNT]

Each sample is premultiplied BGR, then the shares of the pixel that are headset, person, and the light that the
headset's shadow leaves. Rooms, light and camera faults are added as it trains.
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from barefaced.face.crop import VIEW_MM, resizing
from barefaced.simulation.headset import make_headset
from barefaced.simulation.wearing import Studio, cast_shadow, render_headset
from corpus import grid, london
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


def held_thing(rng, skin):
    """A hand, or something in it, somewhere about the face: premultiplied BGR and alpha."""
    layer = np.zeros((DRAWN, DRAWN, 4), "f4")
    mm = DRAWN / SIZE * PX_PER_MM * rng.uniform(0.95, 1.35)
    palm = DRAWN / 2 + rng.normal([0, 65], [75, 45]) * mm
    heading = -np.pi / 2 + rng.normal(0, 0.55) - (palm[0] / DRAWN - 0.5)

    def limb(start, angle, length, width, colour):
        end = start + length * mm * np.array([np.cos(angle), np.sin(angle)])
        for share, shade in ((1, 0.75), (0.75, 0.9), (0.4, 1)) if width < 30 else ((1, 0.9),):
            thickness = max(int(width * mm * share), 1)
            cv2.line(layer, start.astype(int).tolist(), end.astype(int).tolist(), (*colour * shade, 1), thickness)
        return end

    skin = skin * rng.uniform(0.8, 1.2) * rng.normal(1, 0.03, 3)
    limb(palm, heading + np.pi + rng.normal(0, 0.3), 300, 56, skin)
    limb(palm, heading, 22, 80, skin)
    spread, curl = rng.uniform(0, 0.25), rng.uniform(0.25, 1)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        knuckle = palm + 50 * mm * np.array([np.cos(heading + 0.4 * finger), np.sin(heading + 0.4 * finger)])
        joint = limb(knuckle, heading + spread * finger, 42 * curl, 19, skin)
        limb(joint, heading + spread * finger + rng.normal(0, 0.3), rng.uniform(25, 42) * curl, 17, skin)
    limb(palm, heading + rng.choice([-1, 1]) * rng.uniform(0.7, 1.3), 85, 22, skin)
    if rng.random() < 0.35:
        colour = rng.uniform(10, 250) * rng.uniform(0.6, 1, 3)
        limb(palm + rng.normal(0, 15, 2), heading + rng.normal(0, 0.5), *rng.uniform([30, 35], [70, 75]), colour)
    layer = cv2.GaussianBlur(layer, (3, 3), 0)
    mottle = cv2.resize(rng.uniform(0.65, 1.3, (12, 12)).astype("f4"), (DRAWN, DRAWN), interpolation=cv2.INTER_CUBIC)
    return layer[..., :3] * mottle[..., None], layer[..., 3]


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
    if rng.random() < 0.15:
        painted, held = held_thing(rng, puppet.skin * gain)
        colours = colours * (1 - held[..., None]) + painted
        headset, person, light = headset * (1 - held), np.maximum(person, held), np.maximum(light, held)
    layers = [colours.astype("f4"), np.dstack([headset, person, light]).astype("f4") * 255]
    layers = [cv2.resize(layer, (SIZE, SIZE), interpolation=cv2.INTER_AREA) for layer in layers]
    return np.clip(np.array(layers) + 0.5, 0, 255), [*pose.moved(resizing(SIZE / DRAWN)).matrix[:2].ravel(), worn]


def main(wheel, folder, count="48000"):
    cv2.setNumThreads(1)
    matting, rng = Matting(wheel), np.random.default_rng(0)
    puppets = [make_puppet(portrait, matting) for portrait in (*london("neutral"), *london("smiling"), *grid(12))]
    Path(folder).mkdir(parents=True, exist_ok=True)
    pictures = np.lib.format.open_memmap(Path(folder, "pictures.npy"), "w+", "u1", (int(count), 2, SIZE, SIZE, 3))
    labels = np.lib.format.open_memmap(Path(folder, "labels.npy"), "w+", "f4", (int(count), 9))
    for index in range(int(count)):
        pictures[index], labels[index] = sample(puppets[rng.integers(len(puppets))], rng)


if __name__ == "__main__":
    main(*sys.argv[1:])
