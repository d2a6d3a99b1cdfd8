"""Draws what a near-infrared camera inside a headset would see, from an ordinary picture of a bare face."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.eye import Side
from barefaced.simulation.eye_canvas import (
    CANVAS_FROM_LEFT,
    X_MM,
    Y_MM,
    Gesture,
    Look,
    draw_hairs,
    paint_eye,
    sample_canvas,
)

_AT_REST = Gesture()


@dataclass(frozen=True, eq=False)
class EyeView:
    image: Image
    """Grey."""
    outline: Floats
    """The truth, in pixels, numbered as in `barefaced.tracking.eyes.outline`."""


@dataclass(frozen=True)
class SimulatedEyeCamera:
    """A camera on its mount. The defaults are upright and straight ahead, with the brow in view."""

    side: Side
    size: tuple[int, int] = (240, 240)
    field_mm: float = 56.0
    """The width of the view."""
    aim_mm: tuple[float, float] = (0.0, -4.0)
    """The middle of the view, towards the temple and down from the middle of the eye."""
    rotation_deg: float = 0.0
    """Clockwise, in the picture."""
    mirrored: bool = False
    below_deg: float = 0.0
    """How far below the line of sight the camera sits."""
    inward_deg: float = 0.0
    """How far towards the nose it sits. From 30 degrees on, the face ends against the dark just past the eye."""
    exposure: float = 0.65
    """The skin's brightness; above 1 it is burnt out."""
    falloff: tuple[float, float] = (0.0, 0.0)
    """How unevenly the lamps light the face: the change across 30 mm, in x and y."""
    blur_mm: float = 0.0
    noise: float = 2.0
    look: Look = field(default_factory=Look)
    seed: int = 0

    def draw(self, image: Image, landmarks: Floats, gesture: Gesture = _AT_REST, index: int = 0) -> EyeView:
        """The view of a face with these 478 landmarks. `index` numbers the frame, so that each has its own noise."""
        arch_mm = 6 * math.sin(math.radians(self.below_deg))
        canvas, outline = paint_eye(image, landmarks, self.side, gesture, self.look, arch_mm, self.seed)
        canvas, outline = self._from_the_side(canvas, outline)
        canvas *= np.exp((self.falloff[0] * X_MM - X_MM**2 / 150) / 30) * np.exp(self.falloff[1] * Y_MM / 30)
        canvas *= 255 * self.exposure
        if self.blur_mm:
            canvas = cv2.GaussianBlur(canvas, (0, 0), self.blur_mm * CANVAS_FROM_LEFT[0, 0])
        view = self._image_from_left()
        from_canvas = view @ np.linalg.inv(np.vstack([CANVAS_FROM_LEFT, [0, 0, 1]]))
        seen = cv2.warpPerspective(canvas, from_canvas, self.size, borderMode=cv2.BORDER_REPLICATE)
        seen = seen + self.noise * np.random.default_rng([self.seed, index]).standard_normal(seen.shape, "f4")
        return EyeView(np.clip(seen, 0, 255).astype("u1"), cv2.perspectiveTransform(outline[None], view)[0])

    def _from_the_side(self, canvas: Floats, outline: Floats) -> tuple[Floats, Floats]:
        """An eye bulges, so its near half is stretched and its far half is squeezed."""
        x = X_MM[0]
        slope = np.maximum(1 - math.tan(math.radians(self.inward_deg)) * x / 14 * np.exp(-((x / 24) ** 4)), 0.3)
        seen_x = np.cumsum(slope) * (x[1] - x[0])
        seen_x -= np.interp(0, x, seen_x)
        canvas = sample_canvas(canvas, np.interp(X_MM, seen_x, x), Y_MM)
        outline = np.column_stack([np.interp(outline[:, 0], x, seen_x), outline[:, 1]])
        if self.inward_deg >= 30:
            rng = np.random.default_rng(self.seed)
            corner = outline[1] + [rng.uniform(-1, 3), 0]
            above, below = np.tanh(np.maximum(-Y_MM, 0) / 6), np.maximum(Y_MM, 0)
            edge = corner[0] + rng.uniform(-1, 6) * above + rng.uniform(0, 0.7) * below
            canvas += np.clip((X_MM - edge) / 1.5, 0, 1) * (rng.uniform(0.05, 0.3) - canvas)
            roots = corner + rng.normal([-1, 0], [1, 2.5], (self.look.lashes, 2))
            draw_hairs(canvas, roots, rng.normal([7, 0], 2.5, roots.shape), rng.uniform(0.4, 1))
        return canvas, outline

    def _image_from_left(self) -> Floats:
        below, inward, turn = np.radians([self.below_deg, self.inward_deg, self.rotation_deg])
        distance_mm = 110
        slant = np.diag([1, math.cos(below / 2), 1])
        slant[2, :2] = math.sin(inward) / distance_mm, -math.sin(below) / distance_mm
        slant[:2] -= np.outer(self.aim_mm, slant[2])
        zoom = self.size[0] / self.field_mm
        cos, sin = zoom * math.cos(turn), zoom * math.sin(turn)
        place = np.array([[cos, -sin, self.size[0] / 2], [sin, cos, self.size[1] / 2], [0, 0, 1]])
        flip = np.diag([-1 if self.mirrored != (self.side is Side.RIGHT) else 1, 1, 1])
        return np.asarray(place @ flip @ slant)
