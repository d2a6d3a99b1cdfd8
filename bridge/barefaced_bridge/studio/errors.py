"""What the studio refuses, and how it words a failure."""

import logging

from barefaced import BarefacedError

log = logging.getLogger(__name__)


class StudioError(BarefacedError):
    """A request that cannot be met as things stand."""


def explained(error: Exception) -> str:
    """One line for the page. An error that nobody foresaw is named, and logged."""
    if isinstance(error, BarefacedError):
        return str(error)
    log.error("%r", error, exc_info=error)
    return f"Barefaced failed ({error!r}). Try again, and run `barefaced doctor` if it happens again."
