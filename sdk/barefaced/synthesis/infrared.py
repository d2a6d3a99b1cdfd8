"""Brings an eye camera's picture into the painted face (Mask-off, section 8).

The paper colours the infrared picture, and then repairs its red eyes. Here the enrolled eye, which has the right
colours and has been moved to the measured lids, gaze and brow, takes over its luminance detail: creases, wrinkles and
the brow. The lids and iris give only their places, so neither a pale iris nor the lamps' glints can come through.
"""

import cv2
import numpy as np

from barefaced.face.arrays import Floats, Image
from barefaced.face.crop import carry, chain, cut, invert, part_under, quick_cut, zoom_of
from barefaced.face.eye import EYE_WIDTH_MM, EyeReading
from barefaced.face.fields import blur, lattice, ramp
from barefaced.synthesis.eye_warp import EyeOutline

_SIZE, _PX_PER_MM = 64, 1.05
_PATCH_FROM_MM = np.array([[_PX_PER_MM, 0, _SIZE / 2], [0, _PX_PER_MM, 0.62 * _SIZE]])
_PATCH_FROM_EYE = chain(_PATCH_FROM_MM, np.array([[EYE_WIDTH_MM, 0, -EYE_WIDTH_MM / 2], [0, EYE_WIDTH_MM, 0]]))
_PIXELS = lattice(_SIZE)
_FEATHER = ramp((abs(_PIXELS * 2 / (_SIZE - 1) - 1) ** 3).sum(2) ** (1 / 3), 0.98, 0.7)
_SKIN = ramp(np.linalg.norm((_PIXELS - _PATCH_FROM_MM[:, 2] + (0, 1)) / (16, 8.5), axis=2) / _PX_PER_MM, 0.85, 1.2)
_HASTY_FRAMES, _EVERY = 4, 4
_KEPT_S, _SAME_LID, _SAME_BROW_MM = 0.06, 0.1, 0.4
_DETAIL = 0.7  # The share of the luminance detail that comes from the camera.


class InfraredEye:
    def __init__(self, side: int) -> None:
        self._side = side
        self._seen_from_patch = np.eye(2, 3)
        self._inside = _FEATHER
        self._frames = self._fits = 0
        self._gains: Image | None = None
        self._measured: EyeReading | None = None
        self.likeness = 0.0
        """The running correlation of the two pictures. A view that is unlike the face is not used."""

    def paint(self, head: Image, landmarks: Floats, px_per_mm: float, reading: EyeReading | None) -> None:
        """Draws on `head`, a BGRA picture in whose pixels the landmarks are."""
        if reading is None or reading.eye_from_image is None or reading.frontal < 0.4:
            return
        patch_from_head = chain(_PATCH_FROM_EYE, EyeOutline.of(landmarks, self._side, px_per_mm).eye_from_image)
        if not (self._measured and self._fits >= _HASTY_FRAMES and _alike(self._measured, reading)):
            self._measured, self._gains = reading, self._measure(head, patch_from_head, reading)
        if self._gains is None:
            return
        head_from_patch = invert(patch_from_head)
        under, inward = part_under(head, head_from_patch, _SIZE)
        if under.size:
            under_from_patch = chain(inward, head_from_patch)
            gains = cv2.warpAffine(self._gains, under_from_patch, under.shape[1::-1], borderValue=(128,) * 4)
            cv2.multiply(under, gains, under, scale=1 / 128)

    def _measure(self, head: Image, patch_from_head: Floats, reading: EyeReading) -> Image | None:
        """What the patch's BGRA is multiplied by, in 128ths."""
        painted = _detail(cv2.cvtColor(cut(head, patch_from_head, _SIZE), cv2.COLOR_BGRA2GRAY))
        seen, inside = self._cut(reading)
        if reading.openness > 0.6 and (self._fits < _HASTY_FRAMES or self._frames % _EVERY == 0):
            self._register(painted, seen, inside)
            seen, inside = self._cut(reading)
        self._frames += 1
        trust = float(np.interp(self.likeness, [0.5, 0.65], [0, 1]) * np.interp(reading.frontal, [0.4, 0.7], [0, 1]))
        if not trust:
            return None

        energies = [blur(detail**2, 5) + np.float32(1e-4) for detail in (painted, seen)]
        seen = seen * np.minimum(np.sqrt(energies[0] / energies[1]), 3)
        weight = _DETAIL * trust * _FEATHER * inside * _SKIN
        gain = cv2.convertScaleAbs(cv2.exp(weight * np.clip(seen - painted, -0.5, 0.15)), alpha=128)
        return np.asarray(cv2.merge([gain, gain, gain, np.full_like(gain, 128)]))

    def _cut(self, reading: EyeReading) -> tuple[Floats, Floats]:
        """The camera's detail over the patch, with its pupil and glints dulled, and where it sees the patch."""
        assert reading.eye_from_image is not None
        patch_from_image = chain(invert(self._seen_from_patch), chain(_PATCH_FROM_MM, reading.eye_from_image))
        grey = quick_cut(reading.image, patch_from_image, _SIZE)
        inside = self._inside
        if self._frames % _EVERY == 0 or self._fits < _HASTY_FRAMES:
            half = np.array(reading.image.shape[::-1], np.float32) / 2
            margin = half - abs(cv2.transform(_PIXELS, invert(patch_from_image)) - half)
            inside = self._inside = ramp(np.minimum(margin[..., 0], margin[..., 1]) * zoom_of(patch_from_image), 0, 5)
        if reading.pupil is not None:
            across, down = (np.arange(_SIZE) - carry(patch_from_image, reading.pupil)[:, None]).astype(np.float32) ** 2
            iris = ramp(across + down[:, None], (7.5 * _PX_PER_MM) ** 2, (5.5 * _PX_PER_MM) ** 2)
            dull = cv2.blur(cv2.erode(grey, np.ones((3, 3), np.uint8)), (3, 3))
            grey = cv2.blendLinear(dull, grey, iris, 1 - iris)
        return _detail(grey), inside

    def _register(self, painted: Floats, seen: Floats, inside: Floats) -> None:
        """The camera is fixed to the head, so many frames' fits are averaged into one map."""
        hasty = self._fits < _HASTY_FRAMES
        move: Floats = np.eye(2, 3, dtype=np.float32)
        mask = (inside * _FEATHER > 0.3).view(np.uint8)
        try:
            for smoothing in (13, 5) if hasty else (5,):
                stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6 if hasty else 2, 1e-3
                likeness, move = cv2.findTransformECC(painted, seen, move, cv2.MOTION_AFFINE, stop, mask, smoothing)
        except cv2.error:  # How it says that the pictures have nothing in common.
            likeness, move = 0.0, np.eye(2, 3, dtype=np.float32)
        self._fits += 1
        share = max(1 / self._fits**0.7, 0.15)
        self.likeness += share * (likeness - self.likeness)
        moved = chain(self._seen_from_patch, np.eye(2, 3) + share * (move - np.eye(2, 3)))
        stretches, middle = np.linalg.svd(moved[:, :2])[1], np.full(2, _SIZE / 2)
        plausible = 0.6 < stretches[1] <= stretches[0] < 1.5 and abs(carry(moved, middle) - middle).max() < 10
        self._seen_from_patch = moved if plausible else np.eye(2, 3)


def _detail(grey: Image) -> Floats:
    logs = cv2.log(grey.astype(np.float32) + 12)
    return np.asarray(logs - blur(logs, 4))


def _alike(before: EyeReading, now: EyeReading) -> bool:
    """Whether the skin round the eye must still look as it did."""
    return (
        0 <= now.time_s - before.time_s < _KEPT_S
        and abs(now.openness - before.openness) < _SAME_LID
        and abs((now.brow or 0) - (before.brow or 0)) < _SAME_BROW_MM
    )
