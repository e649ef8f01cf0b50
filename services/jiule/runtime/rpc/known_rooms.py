"""The rooms as the table service has them. Until it answers, the settings file's stand in."""

import asyncio
from collections.abc import Callable
from typing import Final

from jiule.runtime.clock import now_ms
from jiule.runtime.eras import in_era
from jiule.runtime.process.retried import Retried
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import game_pb2
from jiule.v1 import rooms_pb2 as pb

WATCH_SECONDS: Final = 12
"""The longest that the table service waits for a change before it answers."""

# Replicas that have different files, as during a rollout, never agree that nothing is new.
_REST_SECONDS: Final = 0.1
_RETRY_SECONDS: Final = 0.5


class KnownRooms:
    def __init__(
        self, service: Service, peers: Peers, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self._peers = peers
        self._on_change = on_change
        self._refreshing = asyncio.Lock()
        self._newest = pb.WatchRoomsResponse()
        for room in service.settings.rooms:
            table_ids = [in_era(table_id, service.era) for table_id in room.table_ids()]
            self._newest.catalog.rooms.add(
                id=room.id, name=room.to_room().name, table_ids=table_ids
            )
        self._index()

    @property
    def catalog(self) -> pb.Catalog:
        return self._newest.catalog

    @property
    def revision(self) -> int:
        return self._newest.revision

    def next_maintenance(self, room_id: str) -> game_pb2.Maintenance | None:
        """Of that room alone, or with an empty id, of every room."""
        own = (one for one in self.catalog.maintenance if one.room_id == room_id)
        return next((one for one in own if one.ends_at_ms > now_ms()), None)

    async def refresh(self, seconds: float = 4) -> pb.Catalog:
        """Reads them as they are stored now."""
        async with self._refreshing:
            self._take(await call(self._peers.rooms.WatchRooms, pb.WatchRoomsRequest(), seconds))
        return self.catalog

    async def follow_for_ever(self, retried: Retried) -> None:
        while True:
            with retried:
                asked = pb.WatchRoomsRequest(digest=self._newest.digest)
                answer = await call(self._peers.rooms.WatchRooms, asked, WATCH_SECONDS + 1)
                if answer.HasField("catalog"):
                    is_newer = answer.revision > self._newest.revision
                    if answer.revision >= self._newest.revision:
                        self._take(answer)
                    else:
                        # That replica is a moment behind, or the database was restored.
                        await self.refresh()
                    await asyncio.sleep(0 if is_newer else _REST_SECONDS)
                continue
            await asyncio.sleep(_RETRY_SECONDS)

    def _take(self, answer: pb.WatchRoomsResponse) -> None:
        self._newest = answer
        self._index()
        self._on_change()

    def _index(self) -> None:
        self.open = {room.id: room for room in self.catalog.rooms if not room.closed}
        ordered = dict.fromkeys(one for room in self.open.values() for one in room.table_ids)
        self.table_ids = ordered.keys()
