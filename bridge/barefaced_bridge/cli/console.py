"""What the commands show on standard error: the log's lines, and a progress bar on a terminal.

A terminal may stop reading at any time, as Windows' does while text is selected. So only threads that do nothing else
write to it, and nobody waits long for them.
"""

import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener
from queue import Full, Queue
from typing import TypeAlias

Show: TypeAlias = Callable[[str, int, float | None], None]

_KEPT_LINES = 10_000
_PATIENCE_S = 2.0
"""How long the terminal may take no line at all before what is left for it is given up."""
_WRITER = "barefaced terminal"


class ConsoleLog(QueueHandler):
    """Never waits. What does not fit in the queue is counted, and owned up to when there is room again."""

    def __init__(self) -> None:
        self.lines: Queue[logging.LogRecord | None] = Queue(_KEPT_LINES)
        super().__init__(self.lines)
        self.recent: deque[str] = deque(maxlen=1000)
        """Warnings, so that a failure which was reported as it happened is not repeated at the end."""
        self._lost = 0

    def format(self, record: logging.LogRecord) -> str:
        """Our own lines stand alone, but a library's may mean nothing without its traceback."""
        return record.getMessage() if record.name.startswith("barefaced") else super().format(record)

    def enqueue(self, record: logging.LogRecord) -> None:
        try:
            self.own_up()
            self.lines.put_nowait(record)
        except Full:
            self._lost += 1
            return
        if record.levelno >= logging.WARNING:
            self.recent.append(record.getMessage())

    def own_up(self, *, wait: bool = False) -> None:
        if self._lost:
            text = f"{self._lost} lines are missing here, because the terminal was not reading."
            self.lines.put(logging.makeLogRecord({"msg": text}), wait)
            self._lost = 0


class _Printer(QueueListener):
    def __init__(self, log: ConsoleLog) -> None:
        super().__init__(log.lines)
        self._log = log

    def handle(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar replaces the stream to keep lines above itself.
        with suppress(OSError, ValueError):  # A log on a full disk, or a terminal that has gone, must not end a call.
            print(record.getMessage(), file=sys.stderr, flush=True)

    def enqueue_sentinel(self) -> None:
        """Waits for room, where the base class would raise."""
        self._log.own_up(wait=True)
        self._log.lines.put(None)


@contextmanager
def console_log() -> Iterator[ConsoleLog]:
    """By the end of the block every line is written, unless `terminal_is_stuck`."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # It would repeat, at each retry, what our own lines say.
    handler, loggers = ConsoleLog(), [logging.getLogger(name) for name in ("barefaced", "barefaced_bridge")]
    printer, last_resort = _Printer(handler), logging.lastResort
    printer.start()
    logging.lastResort = handler  # For asyncio and the libraries, whose loggers pass on only warnings.
    for logger in loggers:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
    try:
        yield handler
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
        logging.lastResort = last_resort
        stopper, left = _writer(printer.stop), None
        while stopper.is_alive() and left != (left := handler.lines.qsize()):
            stopper.join(_PATIENCE_S)


def terminal_is_stuck() -> bool:
    """Whether a thread still waits to write. Python's own exit would wait behind it, to flush the stream."""
    return any(thread.name == _WRITER for thread in threading.enumerate())


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def showing(display: AbstractContextManager[object]) -> Iterator[None]:
    """Enters and leaves one of rich's live displays, both of which write, on a thread of their own."""
    done = threading.Event()

    def show() -> None:
        with suppress(OSError), display:
            done.wait()

    thread = _writer(show)
    try:
        yield
    finally:
        done.set()
        thread.join(_PATIENCE_S)


@contextmanager
def progress_bar() -> Iterator[Show]:
    """Yields `show(stage, frames, fraction)`. Away from a terminal it draws nothing."""
    if not on_terminal():
        yield lambda stage, frames, fraction: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    progress = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2)
    task = progress.add_task("Starting", total=None)

    def show(stage: str, frames: int, fraction: float | None) -> None:
        total = None if fraction is None else 1
        progress.update(task, description=f"{stage}: {frames} frames", total=total, completed=fraction or 0)

    with showing(progress):
        yield show


def _writer(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name=_WRITER, daemon=True)
    thread.start()
    return thread
