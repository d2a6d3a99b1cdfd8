"""One picture from an eye camera."""

from dataclasses import dataclass
from typing import TypeAlias

from barefaced.face.arrays import Image
from barefaced.face.eye import Mount


@dataclass(frozen=True, eq=False)
class EyeImage:
    image: Image
    """Grey, as the camera gave it."""
    time_s: float
    """On the face camera's clock. A slow eye camera's picture is handed out again, with the same time."""
    mount: Mount | None = None
    """The camera's mount, if it was set or remembered."""
    skipped: tuple["EyeImage", ...] = ()
    """The pictures that a fast camera took since the last one handed out, oldest first. A blink may be among them."""


EyeImages: TypeAlias = tuple[EyeImage | None, EyeImage | None]
"""From the subject's left eye, and from their right."""
