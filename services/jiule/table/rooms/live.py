"""This replica's copy of the catalog, which follows the database."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from jiule.runtime.postgres.database import Connection
from jiule.runtime.process.service import Service
from jiule.table.rooms import store
from jiule.table.rooms.catalog import Catalog


class LiveRooms:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.catalog = Catalog(service.settings, service.era)
        self.listeners: list[Callable[[Catalog], None]] = []
        self._changed = asyncio.Event()

    async def read(self, connection: Connection) -> Catalog:
        """As the database has it now."""
        revision = await store.revision(connection)
        changes, windows = await store.changes(connection), await store.windows(connection)
        return Catalog(self._service.settings, self._service.era, changes, windows, revision)

    async def refresh(self, connection: Connection) -> None:
        if await store.revision(connection) == self.catalog.revision:
            return
        self.catalog = await self.read(connection)
        for room_id, entry in self.catalog.rooms.items():
            if entry.problem and entry.is_open:
                self._service.log.warning("overrides not in force", room=room_id, why=entry.problem)
        for listener in self.listeners:
            listener(self.catalog)
        self.wake_watchers()

    def wake_watchers(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def end_waits(self) -> None:
        """So that the calls which are waiting do not hold up a shutdown."""
        self._changed.set()

    async def wait_for_change(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
