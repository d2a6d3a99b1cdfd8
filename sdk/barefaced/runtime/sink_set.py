"""The sinks of a run, as they come, go and fail. Everything here runs on the event loop."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from barefaced.errors import BarefacedError, SinkError
from barefaced.runtime.events import Emit, Event, Status
from barefaced.runtime.outlets import SinkOutlet
from barefaced.runtime.paths import check_outputs
from barefaced.runtime.pipeline import Pipeline
from barefaced.runtime.protocols import Sink, Source
from barefaced.runtime.stats import Meter


class SinkSet:
    def __init__(
        self, source: Source, pipeline: Pipeline, meter: Meter, emit: Emit, eye_files: tuple[Path, ...]
    ) -> None:
        self._source, self._pipeline, self._meter, self._emit = source, pipeline, meter, emit
        self._inputs = (*getattr(source, "files", ()), *eye_files)
        self._outlets: list[SinkOutlet] = []

    @property
    def working(self) -> tuple[Sink, ...]:
        return tuple(outlet.sink for outlet in self._outlets if not outlet.error)

    @property
    def error(self) -> BarefacedError | None:
        return next((outlet.error for outlet in self._outlets if outlet.error), None)

    def start(self, sinks: tuple[Sink, ...]) -> None:
        """Each opens in its own time, so that a slow one does not hold up the others."""
        self._check(sinks)
        for sink in sinks:
            self._pipeline.attach(self._open(sink))

    async def add(self, sink: Sink) -> None:
        self._check([*self.working, sink])
        if failed := self._find(sink):
            await self._retire(failed)
        outlet = self._open(sink)
        try:
            await outlet.wait_opened()
        except BaseException:
            await self._retire(outlet)
            raise
        self._pipeline.attach(outlet)

    async def remove(self, sink: Sink) -> None:
        if not (outlet := self._find(sink)):
            raise SinkError(f"Cannot remove {sink}: it is not attached.")
        known = outlet.error
        await self._retire(outlet)
        if outlet.error and not known:
            raise outlet.error

    async def finish(self) -> None:
        await asyncio.gather(*(outlet.finish() for outlet in self._outlets))

    def _find(self, sink: Sink) -> SinkOutlet | None:
        return next((outlet for outlet in self._outlets if outlet.sink is sink), None)

    def _check(self, sinks: Iterable[Sink]) -> None:
        sinks = list(sinks)
        if len(set(map(id, sinks))) < len(sinks):
            raise SinkError("The same sink is attached twice. Make a second one instead.")
        written = [path for sink in sinks for path in getattr(sink, "files", ())]
        check_outputs(written, self._inputs)

    def _open(self, sink: Sink) -> SinkOutlet:
        loop = asyncio.get_running_loop()

        def failed(outlet: SinkOutlet) -> None:
            loop.call_soon_threadsafe(self._failed, outlet)

        self._outlets.append(SinkOutlet(sink, self._source.fps, self._meter, self._emit, failed))
        return self._outlets[-1]

    async def _retire(self, outlet: SinkOutlet) -> None:
        self._pipeline.detach(outlet)
        await outlet.finish()
        self._outlets = [other for other in self._outlets if other is not outlet]

    def _failed(self, outlet: SinkOutlet) -> None:
        if outlet in self._pipeline.outlets:
            self._pipeline.detach(outlet)
            self._emit(Event(Status.SINK_FAILED, str(outlet.error), outlet.sink))
            if not self._pipeline.outlets:
                self._pipeline.stop()
