"""The log, against terminals that are slow or stuck."""

import io
import logging
import sys
import threading
import time

from barefaced_bridge.cli import console
from fakes import PATIENCE_S

log = logging.getLogger("barefaced_bridge.test")


class Terminal(io.StringIO):
    def __init__(self, wait) -> None:
        super().__init__()
        self.flush = wait


def test_a_slow_terminal_gets_every_line_in_order_however_long_it_takes(monkeypatch):
    monkeypatch.setattr(console, "_PATIENCE_S", 0.5)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal(lambda: time.sleep(0.01)))
    with console.console_log():
        for number in range(100):
            log.info("%d", number)
    assert terminal.getvalue().split() == list(map(str, range(100)))
    assert not console.terminal_is_stuck()


def test_what_a_stuck_terminal_misses_is_bounded_and_counted(monkeypatch):
    stuck, reading = threading.Event(), threading.Event()
    monkeypatch.setattr(console, "_KEPT_LINES", 3)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal(lambda: (stuck.set(), reading.wait(PATIENCE_S))))
    with console.console_log():
        log.info("first")
        stuck.wait(PATIENCE_S)
        for number in range(10):
            log.info("%d", number)
        reading.set()
    *lines, last = terminal.getvalue().splitlines()
    assert lines == ["first", "0", "1", "2"] and last.startswith("7 lines are missing")
