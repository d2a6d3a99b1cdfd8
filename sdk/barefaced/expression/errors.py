"""What goes wrong in reading expressions, and in learning to."""

from barefaced.errors import BarefacedError


class TuningError(BarefacedError):
    """A channel's tuning makes no sense."""


class DatasetError(BarefacedError):
    """Labelled videos cannot be read, or cannot be learnt from."""
