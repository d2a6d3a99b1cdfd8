"""One run of the camera, as the settings describe it, and what has been heard of it."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from barefaced import BarefacedError, Event, Neutral, Sink, Status
from barefaced_bridge import Settings, runtime_from
from barefaced_bridge.assembly.eye_inputs import EyeFlags, eyes_for
from barefaced_bridge.assembly.inputs import audio_from, source_from
from barefaced_bridge.assembly.runtime import set_controls
from barefaced_bridge.studio.errors import explained
from barefaced_bridge.studio.looping import endless
from barefaced_bridge.studio.switchboard import REMEMBERED, Switchboard

_RATE_WINDOW_S = 2.0
_SUBJECTS = ("source", "tracker", "eye", "sink")


class Run:
    """Making one reads files and opens nothing, so the run before it can go on until this one is known to be sound."""

    def __init__(
        self, settings: Settings, settings_file: Path, folder: Path, sinks: Iterable[Sink], neutral: Neutral | None
    ) -> None:
        capture = endless(source_from(settings))
        if eyes := eyes_for(capture, settings, settings_file, EyeFlags()):
            eyes.cameras = tuple(replace(camera, source=endless(camera.source)) for camera in eyes.cameras)
        self._own = tuple(sinks)
        self.runtime = runtime_from(settings, capture, sinks=self._own, eyes=eyes, neutral=neutral)
        self.audio = audio_from(settings, capture, paced=True)
        self.outputs = Switchboard(self.runtime, capture, folder)
        self.troubles: dict[object, str] = {}
        """What is wrong now with the camera, the eye cameras, the outside trackers and the microphone."""
        self.ended = False
        self._counts: deque[tuple[float, int]] = deque()
        self._resources = AsyncExitStack()

    async def start(self, settings: Settings, announce: Callable[[Event], None]) -> None:
        async with AsyncExitStack() as resources:
            await resources.enter_async_context(self.runtime)
            self._listening = asyncio.create_task(self._listen(announce))
            self.steer(settings)
            if settings.head.zero:
                self.outputs.head.zero()
            for name in REMEMBERED:
                if getattr(settings.outputs, name):
                    await self.outputs.switch_on(name, settings)
            self._resources = resources.pop_all()

    async def stop(self) -> None:
        with suppress(BarefacedError):  # Each was shown when it happened.
            await self._resources.aclose()
        await self._listening

    def steer(self, settings: Settings) -> None:
        """Applies the settings that need no new run."""
        set_controls(self.runtime.controls, settings)
        self.outputs.steer(settings)

    def figures(self) -> dict[str, Any]:
        """The rate is of the last two seconds. Times are medians since the run began, in milliseconds."""
        stats, now_s = self.runtime.stats, time.perf_counter()
        self._counts.append((now_s, stats.frames))
        while len(self._counts) > 2 and now_s - self._counts[1][0] > _RATE_WINDOW_S:
            self._counts.popleft()
        then_s, frames = self._counts[0]
        names = "tracking", "expression", "synthesis", "latency"
        return {
            "fps": (stats.frames - frames) / max(now_s - then_s, 1e-3),
            "dropped": sum(stats.dropped_at.get(stage, 0) for stage in ("tracking", "synthesis")),
            **{name: getattr(stats, f"{name}_ms").p50 for name in names},
        }

    async def _listen(self, announce: Callable[[Event], None]) -> None:
        async for event in self.runtime.events():
            self.outputs.hear(event)
            announce(event)
            kind = next((kind for kind in _SUBJECTS if event.status.startswith(kind)), None)
            if (
                not kind
                or event.status is Status.SOURCES_CHANGED
                or (kind == "sink" and event.subject not in self._own)
            ):
                continue
            if event.status.needs_attention:
                self.troubles[event.subject] = event.message
            elif event.status.endswith("recovered"):
                self.troubles.pop(event.subject, None)
        self.ended = True
        try:
            await self.runtime.wait()
        except Exception as error:
            self.troubles = {None: explained(error)}
