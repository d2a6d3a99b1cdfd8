"""Paints the eyes from the references that are most like them, moved to today's lids and gaze."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import chain, invert, part_under
from barefaced.face.fields import blend, lattice, ramp, remap
from barefaced.face.pose import Pose
from barefaced.face.views import Chooser, View, describe, emphasis
from barefaced.synthesis.eye_warp import EyeOutline, eye_sources

# The patch is an ellipse that lies under the brow, in the eye's own space.
_CENTRE, _RADII, _STAMP = np.array([0.5, -0.1]), np.array([0.85, 0.62]), 32
_STAMP_FROM_EYE = np.column_stack([np.diag((_STAMP - 1) / 2 / _RADII), (_STAMP - 1) / 2 * (1 - _CENTRE / _RADII)])
_FEATHER = ramp(np.linalg.norm(lattice(_STAMP) * 2 / (_STAMP - 1) - 1, axis=2), 1, 0.65)
P = dict(turn=0.2, eyes=1.5, n=2, brows=0.5)


class EyePainter:
    def __init__(self, views: Sequence[View]) -> None:
        self._views = views
        self._chooser = Chooser(views, emphasis(turn=P["turn"], mouth=0.05, brows=P["brows"], eyes=P["eyes"]), P["n"])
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
            under, inward = part_under(head, invert(chain(_STAMP_FROM_EYE, target.eye_from_image)), _STAMP)
            if not under.size:
                continue
            target = replace(target, eye_from_image=chain(target.eye_from_image, invert(inward)))
            patch = blend(
                [
                    remap(
                        self._views[i].image,
                        eye_sources(self._outlines[i][side], target, under.shape[:2]))
                    for i in chosen
                ],
                shares,
            )
            feather = cv2.warpAffine(
                _FEATHER,
                chain(_STAMP_FROM_EYE, target.eye_from_image),
                under.shape[1::-1],
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            )
            ring = ((feather > 0) & (feather < 0.8)).view(np.uint8)
            gain = (np.array(cv2.mean(under, ring)) + 1) / (np.array(cv2.mean(patch, ring)) + 1)
            under[..., :3] = cv2.blendLinear(cv2.transform(patch, np.diag(gain)), under, feather, 1 - feather)[..., :3]
