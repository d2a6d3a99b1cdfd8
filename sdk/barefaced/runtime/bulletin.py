"""Getting events from any thread to the log and to every listener."""

import logging
import threading
from collections import deque
from collections.abc import AsyncGenerator

from barefaced.runtime.events import Event
from barefaced.runtime.mailbox import Mailbox

log = logging.getLogger("barefaced.runtime")

KEPT = 256


class Bulletin:
    """A listener starts with the recent past, so that joining late misses nothing, and never holds up a frame."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: deque[Event] = deque(maxlen=KEPT)
        self._listeners: set[Mailbox[Event]] = set()
        self._closed = False

    def emit(self, event: Event) -> None:
        level = logging.WARNING if event.status.needs_attention else logging.INFO
        log.log(level, "%s", event.message, extra={"event": event})
        with self._lock:
            self._recent.append(event)
            for mailbox in self._listeners:
                mailbox.put(event, wait=False)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for mailbox in self._listeners:
                mailbox.close()

    async def listen(self) -> AsyncGenerator[Event, None]:
        mailbox: Mailbox[Event] = Mailbox(KEPT)
        with self._lock:
            for event in self._recent:
                mailbox.put(event, wait=False)
            if self._closed:
                mailbox.close()
            self._listeners.add(mailbox)
        try:
            async for event in mailbox:
                yield event
        finally:
            with self._lock:
                self._listeners.discard(mailbox)
