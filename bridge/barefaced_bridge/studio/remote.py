"""OSC commands, by which a wearer works the studio from inside the headset."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

from barefaced import BarefacedError
from barefaced_bridge import OscCommands
from barefaced_bridge.studio.desk import Desk

log = logging.getLogger(__name__)

GESTURES: dict[str, Callable[[Desk], object]] = {
    "set_neutral": Desk.set_neutral,
    "recentre_gaze": lambda desk: desk.running.runtime.controls.recentre_gaze(),
    "zero_head": lambda desk: desk.running.outputs.head.zero(),
    "pause": lambda desk: setattr(desk.running.runtime.controls, "paused", True),
    "resume": lambda desk: setattr(desk.running.runtime.controls, "paused", False),
}
"""What the page's buttons and the commands both do, under `OscCommands`' names."""


class Remote:
    """Listens where the settings say, across runs."""

    def __init__(self, desk: Desk) -> None:
        self.state = {"state": "off", "detail": ""}
        self._desk, self._listener = desk, ExitStack()

    async def follow_settings(self) -> None:
        await self.close()
        self.state, self._loop = {"state": "off", "detail": ""}, asyncio.get_running_loop()
        if (table := self._desk.settings.osc).commands is None:
            return
        gestures = {name: partial(self._gesture, name) for name in GESTURES}
        try:
            commands = OscCommands(
                table.commands,
                prefix=table.prefix,
                start_take=lambda slate: self._soon(self._take(True, slate)),
                stop_take=lambda: self._soon(self._take(False, None)),
                **gestures,
            )
            self._listener.enter_context(commands)
            self.state = {"state": "on", "detail": f"Listening on {commands.target.address}"}
        except BarefacedError as error:
            self.state = {"state": "failed", "detail": str(error)}

    async def close(self) -> None:
        await asyncio.to_thread(self._listener.close)

    def _gesture(self, name: str) -> None:
        GESTURES[name](self._desk)

    def _soon(self, action: Coroutine[Any, Any, None]) -> None:
        """Without waiting, for the desk may be waiting for this listener to close."""
        asyncio.run_coroutine_threadsafe(action, self._loop)

    async def _take(self, on: bool, slate: str | None) -> None:
        async with self._desk.lock:
            if slate:
                self._desk.settings = self._desk.settings.updated(takes={"slate": slate})
            try:
                await self._desk.switch("take", on, [])
            except BarefacedError as error:  # With no run, there is no take whose state could say so.
                log.warning("The OSC command take/%s failed: %s", "start" if on else "stop", error)
