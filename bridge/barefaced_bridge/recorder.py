"""What the sinks that write a file share."""

import hashlib
import os
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import av
from filelock import FileLock, Timeout

from barefaced import Result, Sink, SinkError


class Recorder(Sink):
    """The file is created with the first result, so a run that fails at its start leaves an older one alone."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.files = (self.path,)
        self._resources: ExitStack | None = None

    def __str__(self) -> str:
        return str(self.path)

    @abstractmethod
    def _create(self, first: Result, resources: ExitStack) -> None: ...

    @abstractmethod
    def _write(self, result: Result) -> None: ...

    def send(self, result: Result) -> None:
        with self._explained():
            if self._resources is None:
                self._resources = ExitStack()
                self._resources.enter_context(_alone_on(self.path))
                self._create(result, self._resources)
            self._write(result)

    def close(self) -> None:
        resources, self._resources = self._resources, None
        if resources is not None:
            with self._explained():
                resources.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise SinkError(
                f"Cannot write {self.path} ({error.strerror}). Check that the disk has room, and that no other "
                "program has the file open."
            ) from error


@contextmanager
def _alone_on(path: Path) -> Iterator[None]:
    """Keeps a second copy of Barefaced from emptying a file that the first is writing. A killed one lets go."""
    key = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:32]
    lock = FileLock(Path(tempfile.gettempdir(), f"barefaced-{key}.lock"), timeout=0, thread_local=False)
    with ExitStack() as held:
        try:
            lock.acquire()
            held.callback(_release, lock)
        except Timeout:
            raise SinkError(f"Another run is writing {path}. Stop that one, or choose another name.") from None
        except (OSError, NotImplementedError):
            pass  # With nowhere to keep a lock, the recording matters more.
        yield


def _release(lock: FileLock) -> None:
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
