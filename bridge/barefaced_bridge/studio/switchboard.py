"""Outputs that are switched on and off during a run, each with its true state."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from barefaced import BarefacedError, Capture, Event, Runtime, Sink, Status
from barefaced_bridge import HeadRotation, Settings, TakeRecorder, Whip
from barefaced_bridge.assembly.outputs import Files, Outputs
from barefaced_bridge.assembly.runtime import listeners_of
from barefaced_bridge.curves.udp import UdpSink
from barefaced_bridge.network.ports import check_listeners, check_targets

REMEMBERED = ("virtual_camera", "livelink", "osc", "vmc", "whip")
"""Those that the settings file keeps, for the next day's `barefaced run`."""
FILES = ("recording", "take")


@dataclass
class _Line:
    sinks: list[Sink] = field(default_factory=list)
    troubles: dict[int, str] = field(default_factory=dict)
    failure: str | None = None
    note: str = ""
    since_s: float = 0.0


class Switchboard:
    def __init__(self, runtime: Runtime, capture: Capture, folder: Path) -> None:
        self.head = HeadRotation()
        self._runtime, self._capture, self._folder = runtime, capture, folder
        self._lines = {name: _Line() for name in (*REMEMBERED, *FILES)}

    @property
    def writing(self) -> bool:
        return any(self._lines[name].sinks and not self._lines[name].failure for name in FILES)

    async def switch_on(self, name: str, settings: Settings) -> bool:
        """With the addresses that the settings give it. If it cannot open, the reason becomes its state."""
        await self.switch_off(name)
        line = self._lines[name] = _Line(since_s=time.time())
        try:
            sinks = await asyncio.to_thread(self._made, name, settings)
            self._check(sinks, settings)
            line.sinks = sinks
            self.steer(settings)
            for sink in sinks:
                await self._runtime.add_sink(sink)
        except BarefacedError as error:
            await self.switch_off(name)
            self._lines[name] = _Line(failure=str(error))
            return False
        return True

    async def switch_off(self, name: str) -> None:
        line, after = self._lines[name], _Line()
        for sink in line.sinks:
            attached = sink in self._runtime.sinks
            try:
                await self._runtime.remove_sink(sink)
            except BarefacedError as error:
                after.failure = str(error) if attached else None
            saved = sink.saved if isinstance(sink, TakeRecorder) else getattr(sink, "files", ())
            after.note = "".join(f"Saved {path}" for path in saved if path.exists())
        self._lines[name] = after

    def steer(self, settings: Settings) -> None:
        self.head.scale = settings.head.scale
        for line in self._lines.values():
            for sink in line.sinks:
                if isinstance(sink, UdpSink | TakeRecorder):
                    sink.head, sink.mirror = self.head, settings.mirror.avatar

    def hear(self, event: Event) -> None:
        for line in self._lines.values():
            if not any(sink is event.subject for sink in line.sinks):
                continue
            if event.status is Status.SINK_FAILED:
                line.failure = event.message
            elif event.status is Status.SINK_TROUBLE:
                line.troubles[id(event.subject)] = event.message
            else:
                line.troubles.pop(id(event.subject), None)

    def describe(self) -> dict[str, dict[str, Any]]:
        return {name: _described(line) for name, line in self._lines.items()}

    def _made(self, name: str, settings: Settings) -> list[Sink]:
        outputs, files = {name: getattr(settings.outputs, name)} if name in REMEMBERED else {}, Files()
        if name == "take":
            files = Files(takes=[self._folder / "Takes"])
        elif name == "recording":
            files = Files(videos=[self._new_video()])
        alone = settings.updated(outputs=None).updated(outputs=outputs, takes={"wait": False})
        return Outputs(alone, files, self._capture, paced=True).sinks

    def _new_video(self) -> Path:
        with suppress(OSError):  # The runtime's own check of the path explains it.
            self._folder.mkdir(parents=True, exist_ok=True)
        stem = time.strftime("Barefaced %Y-%m-%d %H.%M.%S")
        paths = (self._folder / f"{stem}{f' ({number})' if number else ''}.mp4" for number in count())
        return next(path for path in paths if not path.exists())

    def _check(self, sinks: list[Sink], settings: Settings) -> None:
        targets = [sink.target for sink in sinks if isinstance(sink, UdpSink)]
        check_listeners(listeners_of(settings), targets)
        for target in targets:
            for other in self._runtime.sinks:
                if isinstance(other, UdpSink):
                    check_targets([other.target, target])


def _described(line: _Line) -> dict[str, Any]:
    if line.failure or not line.sinks:
        return {"state": "failed" if line.failure else "off", "detail": line.failure or line.note}
    if line.troubles:
        return {"state": "trouble", "detail": " ".join(line.troubles.values())}
    connecting = any(isinstance(sink, Whip) and not sink.connected for sink in line.sinks)
    detail = ", ".join(map(_whereabouts, line.sinks))
    return {"state": "connecting" if connecting else "on", "detail": detail, "since_s": line.since_s}


def _whereabouts(sink: Sink) -> str:
    if device := getattr(sink, "device", None):
        return f"Feeding {device}"
    return str(sink.current or sink if isinstance(sink, TakeRecorder) else sink)
