"""Refusing, before anything is written, the outputs that would fail or destroy something."""

import os
from collections.abc import Iterable
from pathlib import Path

from barefaced.errors import SinkError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Raises `SinkError` for an output that is an input, is named twice or cannot be written. Writes nothing."""
    read, written = {_identity(path) for path in inputs}, set()
    for path in outputs:
        identity, folder = _identity(path), Path(os.path.realpath(path)).parent
        if identity in read:
            raise SinkError(f"{path} is an input of this run, and would be overwritten. Choose another name.")
        if identity in written:
            raise SinkError(f"{path} is named for two outputs. Give each its own file.")
        if os.path.isdir(path):
            raise SinkError(f"{path} is a folder. Give the name of a file in it.")
        if not os.path.isdir(folder):
            raise SinkError(f"Cannot write {path}: its folder does not exist. Create it, or choose another.")
        if not os.access(path if os.path.exists(path) else folder, os.W_OK):
            raise SinkError(f"Cannot write {path}: permission is denied. Choose another place.")
        written.add(identity)


def _identity(path: Path) -> object:
    """The same for two names of one file, through links and differences of case."""
    try:
        status = path.stat()
    except OSError:
        status = None
    # Some network drives on Windows number every file 0.
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.normcase(os.path.realpath(path))
