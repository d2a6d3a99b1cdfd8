"""Everything that the page can do. A change is applied first and then saved, so a bad settings file stops nothing."""

import asyncio
import os
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from barefaced import BarefacedError, Event
from barefaced_bridge import Settings, SettingsError, WebRtcServer, load_settings
from barefaced_bridge.studio.errors import StudioError, explained
from barefaced_bridge.studio.run import Run
from barefaced_bridge.studio.switchboard import REMEMBERED
from barefaced_bridge.studio.viewfinder import Viewfinder

_STEERED = {
    **dict.fromkeys(["visor", "fallback", "tuning", "takes", "whip", "head", "osc", "livelink"]),
    "mirror": {"preview": None, "avatar": None},
    "trackers": dict.fromkeys(["eyes", "brows", "mouth"]),
}
"""What can change without a new run, as `Settings.updated` would reset it."""


def saved_in(path: Path) -> Settings:
    return load_settings(path) if os.path.exists(path) else Settings()


class Desk:
    """Callers take turns, by `lock`. `settings` are the file's, under whatever the command line overrode."""

    def __init__(self, server: WebRtcServer, settings: Settings, settings_file: Path, folder: Path) -> None:
        self.server, self.settings, self.settings_file, self.folder = server, settings, settings_file, folder
        self.viewfinder, self.lock = Viewfinder(server.camera_sink.feed), asyncio.Lock()
        self.run: Run | None = None
        self.starting = settings.input.source is not None
        self.first_run = not settings_file.exists()
        self.problem: str | None = None
        """Why there is no run, although a source is named."""
        self.events: deque[dict[str, Any]] = deque(maxlen=8)
        self._numbers = count(1)

    @property
    def running(self) -> Run:
        if not self.run or self.run.ended:
            raise StudioError("No camera is running. Choose one under Set up.")
        return self.run

    async def open(self) -> None:
        """A camera that has gone, or a damaged profile, is for the page to explain and to mend."""
        with suppress(Exception):  # It is in `problem`.
            await self.restart(self.settings)

    async def close(self) -> None:
        run, self.run = self.run, None
        if run:
            await run.stop()

    def set_neutral(self) -> None:
        self.running.runtime.controls.set_neutral()
        self.viewfinder.resting.begin(self.settings)

    def needs_new_run(self, changes: dict[str, Any]) -> bool:
        stopped = not self.run or self.run.ended
        changed = self.settings.updated(**changes).updated(**_STEERED) != self.settings.updated(**_STEERED)
        return changed or (stopped and "input" in changes)

    def refuse_while_writing(self) -> None:
        if self.run and self.run.outputs.writing and not self.run.ended:
            raise StudioError("That would interrupt the recording. Stop the recording or the take first.")

    async def change(self, changes: dict[str, Any]) -> None:
        settings = self.settings.updated(**changes)
        if self.needs_new_run(changes):
            self.refuse_while_writing()
            # With two faults, such as a camera and a profile that have both gone, each must be mendable by itself.
            with suppress(*([BarefacedError] if self.problem else [])):
                await self.restart(settings)
        elif self.run:
            try:
                self.run.steer(settings)
            except BarefacedError:
                self.run.steer(self.settings)
                raise
            for name in changes.keys() & {"livelink", "whip", "osc"}:  # Their tables are read when they open.
                if getattr(settings.outputs, name) and getattr(settings, name) != getattr(self.settings, name):
                    await self.run.outputs.switch_on(name, settings)
        await self._keep(settings, changes)

    async def switch(self, name: str, on: bool, addresses: list[str]) -> None:
        """An output that cannot open says why in its own state, and is not saved."""
        outputs, value = self.running.outputs, on if name == "virtual_camera" else addresses * on
        changes = {"outputs": {name: value}} if name in REMEMBERED else {}
        settings = self.settings.updated(**changes)
        if not on:
            await outputs.switch_off(name)
        elif not await outputs.switch_on(name, settings):
            return
        if changes:
            await self._keep(settings, changes)

    async def restart(self, settings: Settings) -> None:
        if settings.input.source is None:
            return
        self.starting, before = True, self.run
        try:
            sinks = *self.server.sinks, self.viewfinder
            neutral = await asyncio.to_thread(self.viewfinder.resting.neutral_for, settings)
            run = await asyncio.to_thread(Run, settings, self.settings_file, self.folder, sinks, neutral)
            await self.close()
            self.server.picture_sink.audio = run.audio
            await run.start(settings, self._announce)
            self.run, self.problem = run, None
        except Exception as error:
            if not self.run:
                self.problem = explained(error)
                if before:
                    await self.open()
            raise
        finally:
            self.starting = False

    async def _keep(self, settings: Settings, changes: dict[str, Any]) -> None:
        self.settings, self.first_run = settings, False
        try:  # Read afresh, so that an edit made beside the studio is kept, and a flag is not.
            await asyncio.to_thread(lambda: saved_in(self.settings_file).updated(**changes).save(self.settings_file))
        except SettingsError as error:
            raise StudioError(f"That is done, but not saved. {error}") from error

    def _announce(self, event: Event) -> None:
        self.events.append({"number": next(self._numbers), "status": event.status, "message": event.message})
