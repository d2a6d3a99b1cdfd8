"""Making, keeping and choosing profiles."""

import asyncio
from typing import Any

from barefaced_bridge.studio.desk import Desk
from barefaced_bridge.studio.enrolling import Enrolling, Rehearsal
from barefaced_bridge.studio.errors import StudioError
from barefaced_bridge.studio.library import Library


class Profiles:
    def __init__(self, desk: Desk, seconds: float) -> None:
        self.library, self.rehearsal = Library(desk.settings_file.parent / "profiles"), Rehearsal()
        self.enrolling: Enrolling | None = None
        self._desk, self._seconds = desk, seconds

    async def enrol(self, extend: str | None = None) -> None:
        _ = self._desk.running
        earlier = self.library.path(extend) if extend else None
        await self.cancel()
        self.enrolling = Enrolling(self._desk.viewfinder, self.rehearsal, self._seconds, extend, earlier)

    async def cancel(self) -> None:
        enrolling, self.enrolling = self.enrolling, None
        if enrolling:
            await asyncio.to_thread(enrolling.stop)

    async def keep(self, name: str) -> None:
        """The draft stays until it is safely on disk."""
        if not (self.enrolling and self.enrolling.draft):
            raise StudioError("There is no new profile to keep. Enrol first.")
        self._desk.refuse_while_writing()
        key = await asyncio.to_thread(self.library.save, self.enrolling.draft, name, self.enrolling.key)
        await self.cancel()
        if key == self.library.key_of(self._desk.settings.profile):
            await self._desk.restart(self._desk.settings)
        else:
            await self.use(key)

    async def use(self, key: str | None) -> None:
        await self._desk.change({"profile": str(self.library.path(key)) if key else None})

    async def rename(self, key: str, name: str) -> None:
        await asyncio.to_thread(self.library.rename, key, name)

    async def delete(self, key: str) -> None:
        if key == self.library.key_of(self._desk.settings.profile):
            await self.use(None)
        await asyncio.to_thread(self.library.delete, key)

    def describe(self) -> dict[str, Any]:
        path, enrolling = self._desk.settings.profile, self.enrolling
        return {
            "profiles": self.library.cards,
            "profile": {"path": path, "key": self.library.key_of(path)},
            "enrolment": enrolling and {**enrolling.state, "extending": enrolling.key},
        }
