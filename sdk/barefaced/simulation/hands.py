"""A raised hand, now and then with a cup or a controller in it."""

import cv2
import numpy as np

from barefaced.face.arrays import Floats


def draw_hand(
    shape: tuple[int, int], palm_px: Floats, px_per_mm: float, skin: Floats, seed: int
) -> tuple[Floats, Floats]:
    """Premultiplied BGR from 0 to 255, and alpha."""
    rng, layer = np.random.default_rng(seed), np.zeros((*shape, 4), np.float32)
    mm = px_per_mm * rng.uniform(0.95, 1.35)
    heading = -np.pi / 2 + rng.normal(0, 0.55) - (palm_px[0] / shape[1] - 0.5)

    def reach(start: Floats, angle: float, length_mm: float) -> Floats:
        return np.asarray(start + length_mm * mm * np.array([np.cos(angle), np.sin(angle)]))

    def limb(start: Floats, angle: float, length_mm: float, width_mm: float, colour: Floats) -> Floats:
        end = reach(start, angle, length_mm)
        for share, shade in ((1, 0.75), (0.75, 0.9), (0.4, 1)) if width_mm < 30 else ((1, 0.9),):
            thickness = max(int(width_mm * mm * share), 1)
            cv2.line(layer, start.astype(int).tolist(), end.astype(int).tolist(), (*colour * shade, 1), thickness)
        return end

    skin = skin * rng.uniform(0.8, 1.2) * rng.normal(1, 0.03, 3)
    limb(palm_px, heading + np.pi + rng.normal(0, 0.3), 300, 56, skin)
    limb(palm_px, heading, 22, 80, skin)
    spread, curl = rng.uniform(0, 0.25), rng.uniform(0.25, 1)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        joint = limb(reach(palm_px, heading + 0.4 * finger, 50), heading + spread * finger, 42 * curl, 19, skin)
        limb(joint, heading + spread * finger + rng.normal(0, 0.3), rng.uniform(25, 42) * curl, 17, skin)
    limb(palm_px, heading + rng.choice([-1, 1]) * rng.uniform(0.7, 1.3), 85, 22, skin)
    if rng.random() < 0.35:
        colour, (length, width) = rng.uniform(10, 250) * rng.uniform(0.6, 1, 3), rng.uniform([30, 35], [70, 75])
        limb(palm_px + rng.normal(0, 26 * mm, 2), heading + rng.normal(0, 0.5), length, width, colour)
    soft = cv2.GaussianBlur(layer, (3, 3), 0)
    mottle = cv2.resize(rng.uniform(0.65, 1.3, (12, 12)).astype(np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return soft[..., :3] * mottle[..., None], soft[..., 3]
