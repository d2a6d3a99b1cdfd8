"""A recording in a camera's place."""

from collections.abc import Generator
from contextlib import closing

from barefaced import Capture, Image, Monitor


class _Looped(Capture):
    def __init__(self, clip: Capture) -> None:
        super().__init__()
        self._clip, self.fps, self.files = clip, clip.fps, clip.files

    def __str__(self) -> str:
        return str(self._clip)

    def _shots(self, monitor: Monitor) -> Generator[tuple[Image, float | None], None, None]:
        while not monitor.stopping.is_set():
            with closing(self._clip.frames(monitor)) as frames:
                yield from ((frame.image, frame.time_s) for frame in frames)


def endless(source: Capture) -> Capture:
    """A file starts again when it ends."""
    return source if source.live else _Looped(source)
