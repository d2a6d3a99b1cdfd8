"""How a source or a sink hears that it should stop, and tells of trouble that it can live through."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


def _log(message: str, troubled: bool) -> None:
    log.log(logging.WARNING if troubled else logging.INFO, "%s", message)


class Monitor:
    """Passes on changes only, so both methods can be called on every frame. By default they go to `logging`."""

    def __init__(self, report: Callable[[str, bool], None] = _log) -> None:
        self.stopping = threading.Event()
        """Wait on this instead of sleeping."""
        self._report = report
        self._trouble: str | None = None

    @property
    def troubled(self) -> bool:
        return self._trouble is not None

    def trouble(self, message: str) -> None:
        if message != self._trouble:
            self._trouble = message
            self._report(message, True)

    def recovered(self, message: str) -> None:
        if self.troubled:
            self._trouble = None
            self._report(message, False)
