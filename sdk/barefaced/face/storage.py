"""Saving a file so that no crash or full disk can lose the one that was there."""

import os
import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """The file is readable by its owner alone. Raises `OSError`."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".barefaced-") as folder:
        handle, partial = tempfile.mkstemp(dir=folder)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(partial).replace(path)
