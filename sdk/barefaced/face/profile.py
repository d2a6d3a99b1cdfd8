"""What enrolment learns of one person."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from barefaced.face.arrays import Floats, Image
from barefaced.face.views import View


@dataclass(frozen=True, eq=False)
class Profile:
    head: Floats = field(repr=False)
    """The personal 3D head: the head model's vertices, in millimetres."""
    neutral: Floats = field(repr=False)
    """(478, 3): the landmarks of the face at rest, in head space."""
    views: tuple[View, ...] = field(repr=False)
    """The references. Synthesis paints from them, and they are the templates of the personal worn-face tracker."""
    room: Image = field(repr=False)
    """BGRA: a frame of the recording, in which A marks what is known to be the room."""

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Profile":
        """Raises `ProfileError` for a file that is missing, damaged or from a newer release."""
        from barefaced.face.profile_file import read_profile

        return read_profile(Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Readable by its owner alone. A file that is already there is replaced whole, or not at all."""
        from barefaced.face.profile_file import write_profile

        write_profile(self, Path(path))
