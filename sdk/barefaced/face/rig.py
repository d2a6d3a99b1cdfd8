"""What calibration has measured, and its file (Mask-off, section 3.2). docs/calibration.md describes both.

Headset space is nominally head space: the same axes, from a point `FRONT_MM` behind the middle of the front plate.
"""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
import numpy as np

from barefaced.face.arrays import Floats
from barefaced.face.eye import Side
from barefaced.face.eye_view import EyeView
from barefaced.face.lens import Lens, Number, RigError, placement
from barefaced.face.storage import write_whole

FRONT_MM = 60.0
MARKER_COUNT = 12
VERSION = 1
_MOST_BYTES = 1 << 20
_MOVED_MM = 2.0
_Vector = tuple[Number, Number, Number]


class Marker(msgspec.Struct, frozen=True):
    id: Annotated[int, msgspec.Meta(ge=0, lt=MARKER_COUNT)]
    corners_mm: tuple[_Vector, _Vector, _Vector, _Vector]
    """In headset space, clockwise from the top left as it was printed."""

    def __post_init__(self) -> None:
        first, second, third, last = np.array(self.corners_mm)
        if np.linalg.norm(np.cross(third - first, last - second)) < 2:
            raise ValueError("a marker has no area")

    @classmethod
    def at(cls, number: int, corners_mm: Floats) -> Self:
        return msgspec.convert({"id": number, "corners_mm": corners_mm.round(3).tolist()}, cls)


class RigEye(msgspec.Struct, frozen=True):
    """An eye camera. Its place is unknown until both of the last two are set."""

    lens: Lens
    rotation: _Vector | None = None
    """From camera space to headset space: an axis, as long as the angle in radians."""
    position_mm: _Vector | None = None

    def __str__(self) -> str:
        if self.position_mm is None:
            return f"{self.lens}; not placed (run `barefaced calibrate eyes`)"
        return "{}; at {:+.1f}, {:+.1f}, {:+.1f} mm".format(self.lens, *self.position_mm)

    @property
    def headset_from_camera(self) -> Floats | None:
        if self.rotation is None or self.position_mm is None:
            return None
        return placement(np.array(self.rotation), np.array(self.position_mm))


class _Header(msgspec.Struct, frozen=True):
    format: Literal["barefaced-rig"]
    version: Annotated[int, msgspec.Meta(ge=1)]


class Rig(msgspec.Struct, frozen=True):
    """Each part is missing until its step has run."""

    face_lens: Lens | None = None
    markers: tuple[Marker, ...] = ()
    eyes: dict[Side, RigEye] = {}

    def __str__(self) -> str:
        numbers = ", ".join(str(marker.id) for marker in self.markers)
        lines = [f"Face camera: {self.face_lens or 'not measured'}", f"Markers: {numbers or 'not measured'}"]
        return "\n".join(lines + [f"{side.title()} eye camera: {eye}" for side, eye in sorted(self.eyes.items())])

    def with_face_lens(self, lens: Lens) -> Self:
        return msgspec.structs.replace(self, face_lens=lens)

    def with_eye(self, side: Side, eye: RigEye) -> Self:
        return msgspec.structs.replace(self, eyes={**self.eyes, side: eye})

    def with_markers(self, markers: tuple[Marker, ...]) -> Self:
        """The eye cameras were placed against the old markers, so they lose their places if those have moved."""
        old = {marker.id: marker.corners_mm for marker in self.markers}
        moves = [abs(np.subtract(new.corners_mm, old[new.id])).max() for new in markers if new.id in old]
        same = len(moves) >= 3 and max(moves) < _MOVED_MM
        eyes = self.eyes if same else {side: RigEye(eye.lens) for side, eye in self.eyes.items()}
        return msgspec.structs.replace(self, markers=markers, eyes=eyes)

    def eye_view(self, side: Side, shape: tuple[int, ...], eye_px: Floats | None = None) -> EyeView | None:
        """For this eye's pictures of `shape`; None if its camera has not been placed. Keep it: it holds a map.

        `eye_px` is where the eye is in the picture: by default, the middle.
        """
        eye = self.eyes.get(side)
        if eye is None or (headset_from_camera := eye.headset_from_camera) is None:
            return None
        lens = eye.lens.for_picture(shape)
        return EyeView(lens, headset_from_camera, (np.array(lens.size) - 1) / 2 if eye_px is None else eye_px)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file:
                text = file.read(_MOST_BYTES)
        except OSError as error:
            raise RigError(
                f"Cannot open {path} ({error.strerror}): check the name, or make one with `barefaced calibrate`."
            ) from error
        try:
            if (version := msgspec.json.decode(text, type=_Header).version) > VERSION:
                raise RigError(f"{path} was made by a newer Barefaced (format {version}): upgrade, or start a new rig.")
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise RigError(f"{path} is damaged or is not a rig: restore a copy, or name another file.") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file is replaced whole or not at all."""
        fields = msgspec.to_builtins(_Header("barefaced-rig", VERSION)) | msgspec.to_builtins(self)
        write_rig_file(Path(path), msgspec.json.format(msgspec.json.encode(fields)))


def write_rig_file(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise RigError(f"Cannot save {path} ({error.strerror}): choose a folder that you can write to.") from error
