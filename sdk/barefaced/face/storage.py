"""Saving a file so that no crash or full disk can lose the one that was there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX, _UNFINISHED = ".barefaced-", "unfinished"


def write_whole(path: Path, content: bytes) -> None:
    """The file is readable by its owner alone. Raises `OSError`.

    What a killed process left of its own saves in the same folder is deleted, since that may show a face.
    """
    _sweep(path.parent)
    with (
        tempfile.TemporaryDirectory(dir=path.parent, prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        _claim(Path(folder)),
    ):
        unfinished = Path(folder, _UNFINISHED)
        unfinished.touch(0o600)
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def _sweep(parent: Path) -> None:
    # A save claims its folder before it writes there, so content that can be claimed has been abandoned.
    for unfinished in parent.glob(f"{_PREFIX}*/{_UNFINISHED}"):
        with _claim(unfinished.parent) as abandoned:
            pass  # Windows cannot delete a lock that is held.
        if abandoned:
            shutil.rmtree(unfinished.parent, ignore_errors=True)


@contextmanager
def _claim(folder: Path) -> Iterator[bool]:
    """False if a living process holds it, or the disk has no locks. The system frees a killed process's lock."""
    from filelock import FileLock  # Slow to import, and most runs save nothing.

    lock = FileLock(folder / "lock", timeout=0)
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            held.enter_context(lock)
        yield lock.is_locked
