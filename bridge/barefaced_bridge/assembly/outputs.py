"""What a run writes and sends, and what has to run beside it."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import asdict

import barefaced_bridge as bridge
from barefaced import Capture, Controls, Sink, SinkError
from barefaced_bridge import Settings
from barefaced_bridge.assembly.inputs import audio_from
from barefaced_bridge.assembly.senders import senders_from


@dataclass(frozen=True)
class Files:
    videos: Sequence[Path] = ()
    tables: Sequence[Path] = ()
    takes: Sequence[Path] = ()
    stats: Sequence[Path] = ()

    @property
    def replaced(self) -> list[Path]:
        """A take never replaces a file."""
        return [*self.videos, *self.tables, *self.stats]


class Outputs:
    """Nothing is opened or written until a runtime starts. Raises a `BarefacedError` for what cannot work.

    `paced` says that a file plays at its own rate even if none of these outputs is live.
    """

    def __init__(self, settings: Settings, files: Files, capture: Capture, *, paced: bool = False) -> None:
        self.files, self._settings, self._capture = files, settings, capture
        self._head, live = bridge.HeadRotation(settings.head.scale), settings.outputs
        self._paced = paced or live != type(live)()
        if settings.head.zero:
            self._head.zero()
        self._takes = [self._take(path) for path in files.takes]
        self._server = None
        if live.watch or live.call:
            self._server = bridge.WebRtcServer(settings.webrtc, settings.media, audio=self._audio)
        self.sinks: list[Sink] = [
            *senders_from(settings, mirror=settings.mirror.avatar, head=self._head),
            *([bridge.VirtualCamera(**asdict(settings.virtual_camera))] if live.virtual_camera else []),
            *(self._server.sinks if self._server else ()),
            *(bridge.Whip(url, media=settings.media, audio=self._audio, **asdict(settings.whip)) for url in live.whip),
            *(bridge.VideoRecorder(path, audio=self._audio) for path in files.videos),
            *map(bridge.CsvRecorder, files.tables),
            *self._takes,
        ]
        if not self.sinks and not files.stats:
            raise SinkError("No output is named. Add one, such as --virtual-camera, --livelink, --out or --csv.")
        if self._takes and settings.takes.wait and settings.osc.commands is None:
            raise SinkError("The takes wait for a command that cannot come. Add --commands, or --no-take-wait.")

    @asynccontextmanager
    async def serving(self, controls: Controls) -> AsyncIterator[None]:
        async with AsyncExitStack() as resources:
            if (address := self._settings.osc.commands) is not None:
                resources.enter_context(self._commands(address, controls))
            if server := self._server:
                await resources.enter_async_context(server)
                live = self._settings.outputs
                links = {"watch": "To watch"} if live.watch else {}
                links |= {"call": "For your guest", "control": "For you, in the call"} if live.call else {}
                for role, whom in links.items():
                    print(f"{whom}: {server.link(role)}", flush=True)
            yield

    @cached_property
    def _audio(self) -> bridge.Audio | None:
        return audio_from(self._settings, self._capture, paced=self._paced)

    def _take(self, path: Path) -> bridge.TakeRecorder:
        settings, takes = self._settings, self._settings.takes
        stem, suffixes = os.path.realpath(path).casefold().removesuffix(".csv"), (".csv", ".mp4", ".json")
        named = path.suffix.lower() == ".csv"  # In a folder, takes choose names that are free.
        own = [stem + suffix for suffix in suffixes[: None if takes.video else 1] if named]
        for other in self.files.replaced:
            if os.path.realpath(other).casefold() in own:
                raise SinkError(f"{other} would overwrite a file of the take {path}. Give each its own name.")
        return bridge.TakeRecorder(
            path,
            recording=not takes.wait,
            slate=takes.slate,
            subject=settings.livelink.subject,
            video=takes.video,
            audio=self._audio if takes.video else None,
            mirror=settings.mirror.avatar,
            head=self._head,
        )

    def _commands(self, address: str | int, controls: Controls) -> bridge.OscCommands:
        takes = self._takes
        return bridge.OscCommands(
            address,
            prefix=self._settings.osc.prefix,
            set_neutral=controls.set_neutral,
            recentre_gaze=controls.recentre_gaze,
            zero_head=self._head.zero,
            pause=partial(setattr, controls, "paused", True),
            resume=partial(setattr, controls, "paused", False),
            start_take=(lambda slate: [take.start(slate) for take in takes]) if takes else None,
            stop_take=(lambda: [take.stop() for take in takes]) if takes else None,
        )
