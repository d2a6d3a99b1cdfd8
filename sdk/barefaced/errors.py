"""Every error that Barefaced raises on purpose. Each message is one line: the cause, then the fix."""


class BarefacedError(Exception):
    """The base of them all."""


class SourceError(BarefacedError):
    """A camera, file or stream cannot be read."""


class ModelError(BarefacedError):
    """A network cannot be found, fetched or trusted."""


class ProfileError(BarefacedError):
    """A profile cannot be read or written."""


class EnrolmentError(BarefacedError):
    """A recording cannot be made into a profile."""


class ControlError(BarefacedError):
    """A runtime cannot be set that way."""


class SinkError(BarefacedError):
    """An output cannot be opened or written."""
