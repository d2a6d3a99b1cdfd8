"""What the commands show on standard error: the log's lines, and a progress bar on a terminal."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeAlias

Show: TypeAlias = Callable[[str, int, float | None], None]


class ConsoleLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.recent: deque[str] = deque(maxlen=1000)
        """Warnings, so that a failure which was reported as it happened is not repeated at the end."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.recent.append(record.getMessage())
        # Looked up each time, because a progress bar replaces the stream to keep lines above itself.
        with suppress(OSError):  # A log on a full disk, or a terminal that has gone, must not end a call.
            print(record.getMessage(), file=sys.stderr, flush=True)


@contextmanager
def console_log() -> Iterator[ConsoleLog]:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # It would repeat, at each retry, what our own lines say.
    handler, loggers = ConsoleLog(), [logging.getLogger(name) for name in ("barefaced", "barefaced_bridge")]
    for logger in loggers:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
    try:
        yield handler
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


@contextmanager
def progress_bar() -> Iterator[Show]:
    """Yields `show(stage, frames, fraction)`. Away from a terminal it draws nothing."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty(), refresh_per_second=2
    ) as progress:
        task = progress.add_task("Starting", total=None)

        def show(stage: str, frames: int, fraction: float | None) -> None:
            total = None if fraction is None else 1
            progress.update(task, description=f"{stage}: {frames} frames", total=total, completed=fraction or 0)

        yield show
