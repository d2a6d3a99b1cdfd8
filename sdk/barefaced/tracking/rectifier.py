"""Makes the pictures of calibrated eye cameras frontal, before they are tracked."""

from dataclasses import replace

from barefaced.capture.eye_image import EyeImage, EyeImages
from barefaced.face.eye import Mount, Side
from barefaced.face.eye_view import EyeView
from barefaced.face.rig import Rig


class Rectifier:
    def __init__(self, rig: Rig | None) -> None:
        self._rig = rig
        self._views: dict[tuple[Side, tuple[int, ...]], EyeView | None] = {}

    def __call__(self, eyes: EyeImages) -> EyeImages:
        left, right = eyes
        return left and self._rectified(Side.LEFT, left), right and self._rectified(Side.RIGHT, right)

    def _rectified(self, side: Side, eye: EyeImage) -> EyeImage:
        key = side, eye.image.shape
        if key not in self._views:
            self._views[key] = self._rig.eye_view(*key) if self._rig else None
        if (view := self._views[key]) is None:
            return eye
        skipped = tuple(self._rectified(side, other) for other in eye.skipped)
        return replace(eye, image=view.rectify(eye.image), mount=Mount(), skipped=skipped)
