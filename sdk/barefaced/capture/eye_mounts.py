"""Keeps the mounts of eye cameras between runs."""

import logging
import os
from pathlib import Path
from typing import Literal

import msgspec

from barefaced.face.eye import Mount
from barefaced.face.storage import write_whole

log = logging.getLogger(__name__)


class _File(msgspec.Struct):
    version: Literal[1]
    mounts: dict[str, Mount]


class MountMemory:
    """A small JSON file. Mounts can be found again, so trouble with it is logged and never stops a run."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._mounts: dict[str, Mount] = {}
        self._writable = True
        try:
            self._mounts = msgspec.json.decode(self.path.read_bytes(), type=_File).mounts
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            self._writable = False
            log.warning("%s is damaged or from a newer Barefaced, so eye mounts are not remembered. Delete it.", path)

    def get(self, camera: str) -> Mount | None:
        return self._mounts.get(camera)

    def put(self, camera: str, mount: Mount | None) -> None:
        if self._mounts.pop(camera, None) is None and mount is None:
            return
        if mount:
            self._mounts[camera] = mount
        if not self._writable:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, msgspec.json.format(msgspec.json.encode(_File(1, self._mounts))))
        except OSError as error:
            self._writable = False
            log.warning("Cannot remember eye mounts in %s (%s). Make its folder writable.", self.path, error.strerror)
