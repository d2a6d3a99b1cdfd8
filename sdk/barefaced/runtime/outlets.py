"""The far end of the pipeline: a queue for each consumer, and a thread for each sink."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future

from barefaced.errors import BarefacedError, SinkError
from barefaced.runtime.events import Emit, Status, monitor_for
from barefaced.runtime.mailbox import Mailbox
from barefaced.runtime.protocols import Sink
from barefaced.runtime.result import Needs, Result
from barefaced.runtime.stats import Meter
from barefaced.runtime.threads import Worker

BACKLOG = 16
"""Results that a recording may fall behind by, through a hiccup of the disk, before any is dropped."""
_HEAD_START_S = 0.001
"""For live curves. Woken together with synthesis, their thread would often wait behind it for a core."""
GRACE_S = {True: 2.0, False: 30.0}
"""How long a live sink, and a recording, may take to finish before it is given up."""


class Outlet:
    """As it stands, the outlet of an `async for` loop: the newest result if the run is live, else every one."""

    def __init__(self, needs: Needs, *, live: bool = False, capacity: int = 1) -> None:
        self.needs, self.live = needs, live
        self.mailbox: Mailbox[Result] = Mailbox(capacity)

    def offer(self, result: Result, *, wait: bool) -> None:
        self.mailbox.put(result, wait=wait)


class SinkOutlet(Outlet):
    def __init__(
        self, sink: Sink, fps: float, meter: Meter, emit: Emit, failed: Callable[["SinkOutlet"], object]
    ) -> None:
        super().__init__(sink.needs, live=sink.live, capacity=1 if sink.live else BACKLOG)
        self.sink, self.name = sink, str(sink)
        self.error: BarefacedError | None = None
        self._meter, self._failed = meter, failed
        self._monitor = monitor_for(sink, emit, Status.SINK_TROUBLE, Status.SINK_RECOVERED)
        self._lag = monitor_for(sink, emit, Status.SINK_TROUBLE, Status.SINK_RECOVERED)
        self._tried: Future[None] = Future()
        self._tried.set_running_or_notify_cancel()
        self._worker = Worker(self.name, lambda: self._run(fps))

    def offer(self, result: Result, *, wait: bool) -> None:
        if self.live and Needs.IMAGE not in self.needs:
            dropped = self.mailbox.hand_over(result, _HEAD_START_S)
        else:
            dropped = self.mailbox.put(result, wait=wait and not self.live)
        self._meter.drop(self.name, dropped)
        if dropped and not self.live:
            self._lag.trouble(
                f"{self.name} cannot keep up, and is missing frames. Use a faster disk or a smaller size."
            )

    async def wait_opened(self) -> None:
        await asyncio.wrap_future(self._tried)
        if self.error:
            raise self.error

    async def finish(self) -> None:
        """Lets the sink write what is queued, and close."""
        self.mailbox.close()
        if self.live:
            self._monitor.stopping.set()
        if not await self._worker.join(GRACE_S[self.live]):
            self._fail(SinkError(f"{self.name} is stuck, and was abandoned. Check its device or disk."))
        self._monitor.stopping.set()

    def _run(self, fps: float) -> None:
        try:
            self.sink.open(self._monitor, fps)
        except Exception as error:
            self._fail(error)
            return
        finally:
            self._tried.set_result(None)
        for step in (self._pump, self.sink.close):
            try:
                step()
            except Exception as error:
                self._fail(error)

    def _pump(self) -> None:
        for result in self.mailbox:
            self.sink.send(result)
            self._meter.sent(self.name, time.perf_counter() - result.frame.arrived_s)

    def _fail(self, error: Exception) -> None:
        self.mailbox.close()
        if self.error:
            return
        if isinstance(error, BarefacedError):
            self.error = error
        else:
            self.error = SinkError(f"{self.name} failed: {error!r}")
            self.error.__cause__ = error
        self._failed(self)
