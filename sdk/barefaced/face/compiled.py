"""How the few hot loops that no library has are compiled."""

import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numba.core.caching
import numba.core.event

log = logging.getLogger(__name__)
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compiles a loop on first use. It keeps the GIL, since giving that up and getting it back takes longer."""
    return _compile(function, nogil=False)


def compiled_unlocked(function: _Function) -> _Function:
    """For a loop that is long enough for other threads to run meanwhile."""
    return _compile(function, nogil=True)


def _compile(function: _Function, nogil: bool) -> _Function:
    dispatcher = numba.njit(nogil=nogil, forceinline=True, fastmath=True, error_model="numpy")(function)
    dispatcher._cache = _ExpendableCache(function)  # What `cache=True` does, with another class.
    return cast(_Function, dispatcher)


class _ExpendableCache(numba.core.caching.FunctionCache):  # type: ignore[misc]
    """Numba's own ends the program if the disk is full, and every later one if a power cut has left a file short."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._clear()
            return None

    def save_overload(self, *entry: Any) -> None:
        try:
            super().save_overload(*entry)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._clear()  # The index is written first, and may now name an older release's code.

    def _clear(self) -> None:
        with suppress(OSError):
            self.flush()


class _FirstCompilation(numba.core.event.Listener):  # type: ignore[misc]
    """Explains the wait on the first run after an install."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("barefaced."):
            self.said = True
            log.info("Compiling for this processor. That takes up to half a minute, and the result is kept.")

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _FirstCompilation())
