"""Paints the eyes from the references that are most like them, moved to today's lids and gaze."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image, Integers
from barefaced.face.compiled import compiled
from barefaced.face.crop import carry, chain, invert, part_under, zoom_of
from barefaced.face.fields import blur
from barefaced.face.pose import Pose
from barefaced.face.views import Chooser, View, describe, emphasis
from barefaced.face.warping import warp_and_blend
from barefaced.synthesis.eye_warp import EyeOutline, eye_sources

# The patch is an ellipse that lies under the brow, in the eye's own space.
_CENTRE, _RADII = np.array([0.5, -0.1]), np.array([0.85, 0.62])
_DISC_FROM_EYE = np.column_stack([np.diag(1 / _RADII), -_CENTRE / _RADII])
_BOX_FROM_EYE = (_DISC_FROM_EYE + np.array([0, 0, 1])) / 2


class EyePainter:
    def __init__(self, views: Sequence[View]) -> None:
        self._views = views
        self._chooser = Chooser(views, emphasis(turn=0.2, mouth=0.05, brows=0.5, eyes=1.5), 2)
        self._outlines = [
            [EyeOutline.of(view.landmarks, side, view.pose.px_per_mm) for side in range(2)] for view in views
        ]

    def paint(self, head: Image, landmarks: Floats, pose: Pose, time_s: float) -> None:
        """Draws on `head`, a BGRA picture in whose pixels the landmarks and the pose are."""
        description, px_per_mm = describe(pose, pose.unproject(landmarks)), pose.px_per_mm
        # Lids can be lowered over an eye, but what shut lids hide cannot be made up.
        too_shut = np.maximum(description[9:11] - self._chooser.descriptions[:, 9:11], 0).mean(1)
        chosen, shares = self._chooser.choose(description, time_s, (2 * too_shut) ** 2)
        for side in range(2):
            target = EyeOutline.of(landmarks, side, px_per_mm)
            under, inward = part_under(head, invert(chain(_BOX_FROM_EYE, target.eye_from_image)), 1)
            if not under.size:
                continue
            target = replace(target, eye_from_image=chain(target.eye_from_image, invert(inward)))
            step = max(round(px_per_mm / 1.4), 1)
            grids = np.array([eye_sources(self._outlines[i][side], target, under.shape[:2], step) for i in chosen])
            patch = warp_and_blend(
                [self._views[i].image for i in chosen], grids, shares, step, np.empty(under.shape, np.uint8)
            )
            if closing := self._closing(chosen, shares, side, target):
                _shut_lid(patch, target, closing)
            _feather_in(
                patch, chain(_DISC_FROM_EYE, target.eye_from_image), head, -int(inward[0, 2]), -int(inward[1, 2])
            )

    def _closing(self, chosen: Integers, shares: Floats, side: int, target: EyeOutline) -> float:
        """How far, from 0 to 1, the lid has to be pulled beyond where the references have it."""
        drop = sum(
            share * (target.lids[0] - self._outlines[i][side].lids[0]).max()
            for i, share in zip(chosen, shares, strict=True)
        )
        return float(np.interp(drop, [0.08, 0.22], [0, 1]))


def _shut_lid(patch: Image, eye: EyeOutline, closing: float) -> None:
    """A lid that was stretched far is streaky. This smooths it with the skin under the eye, and redraws its lashes."""
    image_from_eye, along = invert(eye.eye_from_image), np.linspace(0, 1, eye.lids.shape[1])
    upper, lower, arch = *eye.lids, np.sin(np.pi * along) ** 0.6

    def band(top: Floats, bottom: Floats, softness: float) -> Floats:
        outline = carry(image_from_eye, np.vstack([np.c_[along, top], np.c_[along, bottom][::-1]]))
        shape = cv2.fillPoly(np.zeros(patch.shape[:2], np.float32), [(outline * 16).astype(np.int32)], (1,), shift=4)
        return blur(shape, softness * zoom_of(image_from_eye) + 0.3)

    skin = np.array(cv2.mean(patch, (band(lower + 0.15, lower + 0.3, 0) > 0.5).view(np.uint8)))
    for colour, share in (
        (0.85 * skin, 0.75 * band(upper - 0.06 - 0.26 * arch, upper - 0.06, 0.035)),
        (0.3 * skin, 0.8 * band(upper - 0.025 * arch, np.minimum(lower, upper + 0.05) + 0.02 * arch, 0.012)),
    ):
        patch[:] = cv2.blendLinear(np.full_like(patch, colour), patch, closing * share, 1 - closing * share)


@compiled
def _feather_in(patch: Image, disc_from_patch: Floats, head: Image, left: int, top: int) -> None:
    """Lays the part of the patch that is in the unit disc on the head, with its colour matched round the rim."""
    height, width = patch.shape[:2]
    shares, sums = np.empty((height, width), np.float32), np.ones((2, 3), np.float32)
    for y in range(height):
        u, v = disc_from_patch[0, 1] * y + disc_from_patch[0, 2], disc_from_patch[1, 1] * y + disc_from_patch[1, 2]
        for x in range(width):
            squared = (u + disc_from_patch[0, 0] * x) ** 2 + (v + disc_from_patch[1, 0] * x) ** 2
            shares[y, x] = min(max((1 - squared) * 1.75, 0), 1)
    for y in range(0, height, 3):
        for x in range(0, width, 3):
            if 0 < shares[y, x] < 0.8:
                for c in range(3):
                    sums[0, c] += head[top + y, np.uint64(left + x), c]
                    sums[1, c] += patch[y, x, c]
    gain = sums[0] / sums[1]
    for y in range(height):
        for x in range(width):
            for c in range(3):
                old = np.float32(head[top + y, np.uint64(left + x), c])
                head[top + y, np.uint64(left + x), c] = min(
                    old + shares[y, x] * (patch[y, x, c] * gain[c] - old) + 0.5, 255
                )
