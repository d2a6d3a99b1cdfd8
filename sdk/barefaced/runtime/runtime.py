"""A source, the stages and any number of outputs, running together."""

from __future__ import annotations

import asyncio
import functools
import operator
from collections.abc import AsyncGenerator, Iterable
from contextlib import ExitStack, aclosing
from typing import TYPE_CHECKING, Self

from barefaced.capture.eye_cameras import EyeCameras
from barefaced.errors import SinkError, SourceError
from barefaced.face.expression import Expression
from barefaced.runtime.bulletin import Bulletin
from barefaced.runtime.controls import Controls, Steering
from barefaced.runtime.events import Event
from barefaced.runtime.options import Options
from barefaced.runtime.outlets import Outlet
from barefaced.runtime.outside_feeds import OutsideFeeds, names_of
from barefaced.runtime.pipeline import Pipeline
from barefaced.runtime.protocols import Estimator, OutsideTracker, Sink, Source, Synthesiser, Tracker
from barefaced.runtime.result import Needs, Result
from barefaced.runtime.sink_set import SinkSet
from barefaced.runtime.stages import Stages
from barefaced.runtime.stats import Meter, Stats
from barefaced.runtime.threads import Worker, single_threaded_libraries

if TYPE_CHECKING:
    from barefaced.face.profile import Profile

_SOURCE_GRACE_S = 1.0


class Runtime:
    """Runs from `async with` until the source ends or the block does. Each object runs once.

    ```python
    async with Runtime(Camera(0), profile=Profile.load("me.face"), sinks=[LiveLink()]) as runtime:
        async for expression in runtime.expressions():
            print(expression.action_units["AU12"])
    ```

    `controls` changes it while it runs, and `fallback` is the first value of one of them. `tracker`, `estimator` and
    `synthesiser` replace the built-in stages, which `options` sets up.
    """

    def __init__(
        self,
        source: Source,
        *,
        profile: Profile | None = None,
        eyes: EyeCameras | None = None,
        outside: Iterable[OutsideTracker] = (),
        sinks: Iterable[Sink] = (),
        fallback: str | None = None,
        options: Options | None = None,
        tracker: Tracker | None = None,
        estimator: Estimator | None = None,
        synthesiser: Synthesiser | None = None,
    ) -> None:
        if not hasattr(source, "frames"):
            raise TypeError("That is not a source. Use open_source(text) for a name or path, and Arrays for arrays.")
        options = options or Options()
        if options.neutral == "clip" and not getattr(source, "files", ()):
            raise SourceError(f"{source} cannot be read twice, so it has no median. Record it, and run the file.")
        self.source, self.outside, self._first_sinks = source, tuple(outside), tuple(sinks)
        self.controls = Controls(names_of(self.outside))
        if fallback is not None:
            self.controls.fallback = fallback
        steering = Steering(self.controls)
        self._stages = Stages(profile, options, steering, tracker, estimator, synthesiser, with_eyes=eyes is not None)
        self._meter, self._bulletin = Meter(), Bulletin()
        feeds = OutsideFeeds(self.outside, self.controls, self._bulletin.emit)
        self._pipeline = Pipeline(source, self._stages, self._meter, self._bulletin.emit, eyes, feeds)
        self._sinks = SinkSet(source, self._pipeline, self._meter, self._bulletin.emit, eyes.files if eyes else ())
        self._go = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._ended = self._error_raised = False
        self._error: BaseException | None = None

    async def __aenter__(self) -> Self:
        if self._task:
            raise RuntimeError("A Runtime runs once. Make a new one.")
        # Sinks open while the stages load, so that a virtual camera has a picture from the first moment.
        self._sinks.start(self._first_sinks)
        ready = asyncio.Event()
        self._task = asyncio.create_task(self._run(ready))
        try:
            await ready.wait()
            if self._ended:
                self._raise_error()
        except BaseException:
            if not self._ended:
                self._task.cancel()
            await asyncio.wait([self._task])
            raise
        if self._first_sinks or self.source.live:
            self._start_soon()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.stop()
        await asyncio.shield(self._running())
        if error is None and not self._error_raised:
            self._raise_error()

    @property
    def sinks(self) -> tuple[Sink, ...]:
        """Those that are attached and have not failed."""
        return self._sinks.working

    @property
    def stats(self) -> Stats:
        return self._meter.snapshot()

    def stop(self) -> None:
        """Ends the run as if the source had ended: what was captured is still delivered."""
        self._pipeline.stop()
        self._go.set()

    async def wait(self) -> None:
        """Returns when the run is over and the sinks are closed. Raises what ended it, or the first sink failure."""
        self._start_soon()
        await asyncio.shield(self._running())
        self._raise_error()

    async def results(self, needs: Needs = Needs.ALL) -> AsyncGenerator[Result, None]:
        """Each frame with its state, expression and restored image. In a live run a slow reader gets the newest."""
        self._running()
        outlet = Outlet(needs)
        if not self._ended:
            self._pipeline.attach(outlet)
            self._start_soon()
            try:
                async for result in outlet.mailbox:
                    yield result
            finally:
                self._pipeline.detach(outlet)
        await self.wait()

    async def expressions(self) -> AsyncGenerator[Expression, None]:
        """As `results`, but never waiting for pixels, nor causing them to be made."""
        async with aclosing(self.results(Needs.EXPRESSION)) as results:
            async for result in results:
                yield result.expression

    async def events(self) -> AsyncGenerator[Event, None]:
        """Status events, from the start of the run to its end. They also go to `logging`."""
        self._start_soon()
        async with aclosing(self._bulletin.listen()) as events:
            async for event in events:
                yield event

    async def add_sink(self, sink: Sink) -> None:
        """Returns once it is open. Raises `SinkError` if it cannot be, and the run goes on."""
        self._running()
        await Worker("loading", lambda: self._stages.prepare(sink.needs)).join()
        if self._ended:
            raise SinkError(f"Cannot add {sink}: the run is over.")
        await self._sinks.add(sink)
        self._start_soon()

    async def remove_sink(self, sink: Sink) -> None:
        """Returns once it has written what it was given, and closed. An earlier failure of it is forgotten."""
        await self._sinks.remove(sink)

    async def _run(self, ready: asyncio.Event) -> None:
        pipeline = self._pipeline
        captures: list[Worker] = []
        # With no sinks a reader is coming, and there is no telling what it will ask for.
        needs = functools.reduce(operator.or_, [sink.needs for sink in self._first_sinks] or [Needs.ALL])
        try:
            await Worker("loading", lambda: self._stages.prepare(needs)).join()
            with single_threaded_libraries(), ExitStack() as listeners:
                pipeline.outside.listen(listeners)
                if not pipeline.stopping.is_set():
                    ready.set()
                    await self._go.wait()
                if not pipeline.stopping.is_set():
                    captures = [*pipeline.eye_feeds.start(), Worker("capture", pipeline.capture)]
                    stages = Worker("tracking", pipeline.track), Worker("synthesis", pipeline.synthesise)
                    ends = await asyncio.gather(*(stage.join() for stage in stages), return_exceptions=True)
                    self._error = next((end for end in ends if isinstance(end, BaseException)), pipeline.source_error)
        except Exception as error:
            self._error = error
        finally:
            self._ended = True
            pipeline.stop()
            pipeline.eye_feeds.stop()
            for outlet in pipeline.outlets:
                outlet.mailbox.close()
            await self._sinks.finish()
            await asyncio.gather(*(capture.join(_SOURCE_GRACE_S) for capture in captures))
            self._stages.release()
            self._bulletin.close()
            ready.set()

    def _running(self) -> asyncio.Task[None]:
        if self._task is None:
            raise RuntimeError("The runtime has not started. Use it inside `async with`.")
        return self._task

    def _start_soon(self) -> None:
        """Two turns of the loop from now, so that readers in tasks that were just created get the first frame too."""
        loop = self._running().get_loop()
        loop.call_soon(loop.call_soon, self._go.set)

    def _raise_error(self) -> None:
        if error := self._error or self._sinks.error:
            self._error_raised = True
            raise error
