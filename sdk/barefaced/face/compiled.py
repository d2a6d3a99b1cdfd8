"""How the few hot loops that no library has are compiled."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.core.event

log = logging.getLogger(__name__)
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    return cast(_Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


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
