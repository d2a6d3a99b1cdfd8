"""The bounded queue between any two threads."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Mailbox(Generic[T]):
    """One reader, on a thread or on the event loop. Closing wakes everyone; the reader still gets what is left."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._items: deque[T] = deque()
        self._changed = threading.Condition()
        self._closed = self._released = self._asking = False
        self._waiter: tuple[asyncio.AbstractEventLoop, asyncio.Event] | None = None

    def put(self, item: T, *, wait: bool) -> int:
        """Waits until it is empty, or else makes room by dropping the oldest. Returns how many were dropped.

        The capacity is there to ride out a stall. A writer that can wait has no need to fill it, and memory with it.
        """
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: not self._items or self._closed or self._released)
            if self._closed:
                return 0
            dropped = 0 if wait else max(0, len(self._items) + 1 - self._capacity)
            for _ in range(dropped):
                self._items.popleft()
            self._items.append(item)
            self._wake()
            return dropped

    def hand_over(self, item: T, patience_s: float) -> int:
        """Puts it as a live writer does, and gives a reader who was idle this long to deal with it and ask again."""
        with self._changed:
            idle = self._asking and not self._items
            dropped = self.put(item, wait=False)
            self._changed.wait_for(lambda: self._closed or (self._asking and not self._items), patience_s * idle)
            return dropped

    def release(self) -> None:
        """Lets writers go on instead of waiting: for the few frames in flight once the source stops."""
        with self._changed:
            self._released = True
            self._wake()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._wake()

    def get(self, timeout_s: float | None = None) -> T | None:
        """None once it is closed and empty. Raises `TimeoutError`."""
        with self._changed:
            self._asking = True
            self._changed.notify_all()
            arrived, self._asking = self._changed.wait_for(lambda: self._items or self._closed, timeout_s), False
            if not arrived:
                raise TimeoutError
            self._changed.notify_all()
            return self._items.popleft() if self._items else None

    def __iter__(self) -> Iterator[T]:
        while (item := self.get()) is not None:
            yield item

    async def __aiter__(self) -> AsyncIterator[T]:
        while True:
            ready = asyncio.Event()
            with self._changed:
                if self._items or self._closed:
                    # Even with an item at hand the loop gets a turn, or a busy file would starve other tasks.
                    asyncio.get_running_loop().call_soon(ready.set)
                else:
                    self._waiter = asyncio.get_running_loop(), ready
            try:
                await ready.wait()
            finally:
                with self._changed:
                    self._waiter = None
            try:
                item = self.get(0)
            except TimeoutError:
                continue
            if item is None:
                return
            yield item

    def _wake(self) -> None:
        self._changed.notify_all()
        if self._waiter:
            (loop, ready), self._waiter = self._waiter, None
            loop.call_soon_threadsafe(ready.set)
