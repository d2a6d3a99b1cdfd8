"""One eye of an ordinary picture, laid flat, moved, and repainted as near-infrared light shows it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain
from barefaced.face.eye import EYEBALL_MM, Side
from barefaced.tracking.eyes import outline as eye

_SIZE = 224
_PX_PER_MM = 3.0
CANVAS_FROM_LEFT = np.array([[_PX_PER_MM, 0, _SIZE / 2], [0, _PX_PER_MM, _SIZE / 2 + 15]])
X_MM = ((np.arange(_SIZE) - CANVAS_FROM_LEFT[0, 2]) / _PX_PER_MM).astype("f4")[None]
Y_MM = ((np.arange(_SIZE) - CANVAS_FROM_LEFT[1, 2]) / _PX_PER_MM).astype("f4")[:, None]
_ROWS, _COLUMNS = slice(82, 164), slice(64, 160)
"""The part of the canvas that the eyeball can reach."""


@dataclass(frozen=True)
class Gesture:
    """What the eye does, on top of what it does in the picture."""

    openness: float = 1.0
    """A factor on the gap between the lids."""
    yaw: float = 0.0
    """Radians, to the subject's left."""
    pitch: float = 0.0
    """Radians, up."""
    brow_mm: float = 0.0
    squint_mm: float = 0.0
    """How far the lower lid rises."""


@dataclass(frozen=True)
class Look:
    """How an eye looks in infrared. Brightnesses are fractions of the skin's."""

    iris: float = 0.6
    sclera: float = 1.0
    pupil: float = 0.08
    pupil_mm: float = 2.0
    """The radius."""
    repainted: float = 0.7
    """How much of the iris and sclera is drawn; the rest is the picture's own."""
    lashes: int = 0
    lash_brightness: float = 0.3
    sheen: float = 0.0
    """How brightly the skin of the lids sparkles."""
    glints_mm: Floats = field(default_factory=lambda: np.array([[-2.4, 1.8], [2.4, 1.8]]))
    """Where the lamps are reflected, from the middle of the iris."""


def paint_eye(
    image: Image, landmarks: Floats, side: Side, gesture: Gesture, look: Look, arch_mm: float, seed: int
) -> tuple[Floats, Floats]:
    """A float canvas on which skin is about 1, and the eye's outline in left-eye space.

    `arch_mm` lifts the middle of both lids, as a camera below the eye sees them.
    """
    before, to_left = eye.outline_from_landmarks(landmarks, side)
    red = image if image.ndim == 2 else image[..., 2]  # the channel nearest to infrared
    size = (_SIZE, _SIZE)
    flat = cv2.warpAffine(red, chain(CANVAS_FROM_LEFT, to_left), size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    canvas = flat.astype("f4") / max(float(np.median(flat[150:190:4, 80:144:4])), 1)
    after = _moved(before, side, gesture, arch_mm)
    rng = np.random.default_rng(seed)
    ball = _eyeball(canvas, before, after, look, rng)
    canvas = _skin(canvas, before, after)
    upper, lower = (lid[:, _COLUMNS] for lid in _lids(after))
    if look.sheen:
        _sparkle(canvas, after, look.sheen, rng)
    inside = np.clip(np.minimum(Y_MM[_ROWS] - upper, lower - Y_MM[_ROWS]) * 2.5 + 0.2, 0, 1) * (lower > upper + 0.2)
    canvas[_ROWS, _COLUMNS] += inside * (ball - canvas[_ROWS, _COLUMNS])
    _lashes(canvas, after, look, rng)
    return canvas, after


def _lids(outline: Floats) -> tuple[Floats, Floats]:
    upper, lower = (np.interp(X_MM, *outline[curve].T).astype("f4") for curve in (eye.UPPER_CURVE, eye.LOWER_CURVE))
    return upper, np.maximum(lower, upper)


def _moved(outline: Floats, side: Side, gesture: Gesture, arch_mm: float) -> Floats:
    moved = outline.copy()
    bulge = 1 - (eye.LID_X_MM[1:-1] / eye.LID_X_MM[-1]) ** 2
    moved[eye.LOWER, 1] -= (arch_mm + gesture.squint_mm) * bulge
    gap = np.maximum(outline[eye.LOWER, 1] - outline[eye.UPPER, 1], 0)
    moved[eye.UPPER, 1] = moved[eye.LOWER, 1] - gap * gesture.openness
    outwards = gesture.yaw if side is Side.LEFT else -gesture.yaw
    moved[eye.IRIS : eye.IRIS_RIM.stop] += EYEBALL_MM * np.sin([outwards, -gesture.pitch]) - [0, arch_mm]
    moved[eye.BROW, 1] = np.minimum(moved[eye.BROW, 1] - gesture.brow_mm, moved[eye.UPPER, 1].min() - 4)
    return moved


def sample_canvas(canvas: Floats, x_mm: Floats, y_mm: Floats) -> Floats:
    x, y = np.broadcast_arrays(x_mm - X_MM[0, 0], y_mm - Y_MM[0, 0])
    maps = ((x * _PX_PER_MM).astype("f4"), (y * _PX_PER_MM).astype("f4"))
    return cv2.remap(canvas, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _skin(canvas: Floats, before: Floats, after: Floats) -> Floats:
    """Stretch each column between knots at the brow, the lash line and the lids' margins."""

    def knots(outline: Floats) -> list[Floats]:
        upper, lower = _lids(outline)
        brow = np.minimum(np.float32(outline[eye.BROW, 1].mean() + 2), upper - 2)
        return [brow, upper - 1.2, upper + 0.3, lower + 0.31, lower + 1.5, np.full_like(lower, 22)]

    old, new = knots(before), knots(after)
    y = Y_MM + (old[0] - new[0])
    for k in range(1, len(new)):
        span = np.maximum(new[k] - new[k - 1], 0.01)
        y += np.clip((Y_MM - new[k - 1]) / span, 0, 1) * (old[k] - old[k - 1] - span)
    return sample_canvas(canvas, X_MM, y)


def _eyeball(canvas: Floats, before: Floats, after: Floats, look: Look, rng: np.random.Generator) -> Floats:
    x, y = X_MM[:, _COLUMNS], Y_MM[_ROWS]
    (shift_x, shift_y), (iris_x, iris_y) = after[eye.IRIS] - before[eye.IRIS], after[eye.IRIS].astype("f4")
    source_x = x - shift_x * np.clip((14 - np.abs(x)) / 5, 0, 1)
    top, bottom = (np.interp(source_x, X_MM[0], lid[0]) for lid in _lids(before))
    own = sample_canvas(canvas, source_x, np.clip(y - shift_y, top + 0.5, bottom))
    radius, angle = np.hypot(x - iris_x, y - iris_y), np.arctan2(y - iris_y, x - iris_x)
    rim = eye.iris_radius_of(after)
    fibres = 1 + 0.1 * rng.standard_normal(64).astype("f4")[(angle * 10).astype(int)]
    iris = look.iris * fibres * (1 - 0.3 * np.clip(radius / rim, 0, 1) ** 4)
    sclera = look.sclera * (1 - 0.4 * (x / 14) ** 2)
    drawn = iris + (sclera - iris) * np.clip((radius - rim) * 1.3 + 0.5, 0, 1)
    drawn *= 1 - 0.35 * np.exp(-np.abs(y - _lids(after)[0][:, _COLUMNS]))
    ball = own + look.repainted * np.clip((13.5 - np.abs(x)) / 3, 0, 1) * (drawn - own)
    ball += np.clip((look.pupil_mm - radius) * 3 + 0.5, 0, 1) * (look.pupil - ball)
    for dx, dy in look.glints_mm:
        ball += 3 * np.clip((0.55 - np.hypot(x - iris_x - dx, y - iris_y - dy)) * 3, 0, 1)
    return np.asarray(ball)


def _sparkle(canvas: Floats, outline: Floats, sheen: float, rng: np.random.Generator) -> None:
    for y in (outline[eye.UPPER, 1].min() - rng.uniform(2, 7), outline[eye.LOWER, 1].max() + rng.uniform(1, 4)):
        spots = rng.normal([rng.normal(0, 3), y], rng.uniform(1, 3, 2), (rng.integers(5, 60), 2))
        draw_hairs(canvas, spots, rng.normal(0, [0.5, 0.15], spots.shape), 1 + sheen)


def _lashes(canvas: Floats, outline: Floats, look: Look, rng: np.random.Generator) -> None:
    """Lashes fan upwards from an open lid and hang from a shut one."""
    x = rng.uniform(-10, 14, look.lashes)
    roots = np.column_stack([x, np.interp(x, *outline[eye.UPPER_CURVE].T) - rng.uniform(0, 1, look.lashes)])
    lift = np.clip(eye.opening_of(outline) / 4 - 1.1, -1, 1) + rng.normal(0, 0.2, look.lashes)
    reach = np.column_stack([x / 16 + rng.normal(0.1, 0.2, look.lashes), -lift]) * rng.uniform(1, 5, (look.lashes, 1))
    draw_hairs(canvas, roots, reach, look.lash_brightness)


def draw_hairs(canvas: Floats, roots_mm: Floats, reach_mm: Floats, brightness: float) -> None:
    strokes = carry(CANVAS_FROM_LEFT, np.stack([roots_mm, roots_mm + reach_mm], axis=1))
    ink = np.zeros(canvas.shape, "u1")
    cv2.polylines(ink, list((strokes * 16).astype("i4")), False, 150, 1, cv2.LINE_AA, 4)
    canvas += ink / np.float32(255) * (brightness - canvas)
