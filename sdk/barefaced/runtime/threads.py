"""The runtime's threads, and keeping the libraries' own out of their way."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager

import cv2
from threadpoolctl import threadpool_limits


class Worker:
    """A daemon thread, unlike an executor's: a driver or a sink that hangs must not keep the process alive."""

    def __init__(self, name: str, work: Callable[[], None]) -> None:
        self._done: Future[None] = Future()
        self._done.set_running_or_notify_cancel()
        self._thread = threading.Thread(target=self._run, args=(work,), name=f"barefaced {name}", daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._done.set_exception(error)
        else:
            self._done.set_result(None)

    async def join(self, timeout_s: float | None = None) -> bool:
        """Whether it ended in time. Raises what the work raised."""
        done = asyncio.wrap_future(self._done)
        try:
            await asyncio.wait([done], timeout=timeout_s)
        finally:
            late = done.cancel()
        if not late:
            self._thread.join()
            done.result()
        return not late


_lock = threading.Lock()
_users = 0
_limits = ExitStack()


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Holds BLAS, OpenMP and OpenCV to the calling thread, until the last user in the process leaves.

    Their pools spin after each small call, on the cores that the other stages and the wearer's game need.
    """
    global _users
    with _lock:
        _limits.enter_context(threadpool_limits(1))
        _limits.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
