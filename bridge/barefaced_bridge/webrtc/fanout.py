"""From one thread to any number of readers on event loops, none of which can hold it up."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class Reader(Generic[T]):
    """Keeps the newest few items."""

    def __init__(self, capacity: int) -> None:
        self._items: deque[T] = deque(maxlen=capacity)
        self._loop, self._ready = asyncio.get_running_loop(), asyncio.Event()

    def put(self, item: T) -> None:
        self._items.append(item)
        with suppress(RuntimeError):  # Its loop has closed.
            self._loop.call_soon_threadsafe(self._ready.set)

    def clear(self) -> None:
        self._items.clear()

    async def get(self) -> T:
        while not self._items:
            self._ready.clear()
            await self._ready.wait()
        return self._items.popleft()


class Fanout(Generic[T]):
    def __init__(self, capacity: int = 1) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self.readers: tuple[Reader[T], ...] = ()

    def put(self, item: T) -> None:
        for reader in self.readers:
            reader.put(item)

    @contextmanager
    def read(self) -> Iterator[Reader[T]]:
        reader: Reader[T] = Reader(self._capacity)
        with self._lock:
            self.readers += (reader,)
        try:
            yield reader
        finally:
            with self._lock:
                self.readers = tuple(other for other in self.readers if other is not reader)
            reader.clear()
