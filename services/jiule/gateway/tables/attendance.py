"""Tells a table's owner who is at the table through this gateway, and hears its state in reply.

While Kafka is behind, the same call waits for each new state, so that play goes on without it.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sized
from typing import Final, TypeAlias

from jiule.gateway.tables.newest_state import NewestState
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Forbidden, NotFound, Unavailable
from jiule.v1 import game_pb2, table_pb2

_BEAT_MS: Final = 2000
_FEED_PATIENCE_MS: Final = 150
_HEARD_JUST_NOW_MS: Final = 250
_CLOSED_SECONDS: Final = 1

Attend: TypeAlias = Callable[[table_pb2.AttendRequest], Awaitable[game_pb2.TableState]]


class Attendance:
    def __init__(
        self,
        table_id: str,
        attend: Attend,
        newest: NewestState,
        player_ids: Collection[str],
        sockets: Sized,
    ) -> None:
        """`player_ids` and `sockets` are read as they change."""
        self._table_id = table_id
        self._attend = attend
        self._newest = newest
        self._player_ids = player_ids
        self._sockets = sockets
        self._wanted = asyncio.Event()
        self._heard_at_ms = 0
        self.is_gone = False
        """The table service last said that it has no such table."""

    @property
    def _beat_ms(self) -> int:
        """Often enough that a banker who is here is never taken to be away."""
        grace_ms = self._newest.state.room.grace_ms
        return max(50, min(_BEAT_MS, grace_ms // 4)) if grace_ms else _BEAT_MS

    def wake(self) -> None:
        """Reports once, and then goes on for as long as anybody is here."""
        self._wanted.set()

    def is_fresh(self) -> bool:
        """Whether the newest state can be trusted without asking."""
        now, newest = now_ms(), self._newest
        live = newest.feed_is_live and not newest.overdue(now - _FEED_PATIENCE_MS)
        return live or now - self._heard_at_ms < _HEARD_JUST_NOW_MS

    async def report_for_ever(self, heard: Callable[[bool], None]) -> None:
        """`heard` is told after each answer whether it brought a new state."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            await self._report(heard)
            while self._player_ids:
                if not self._newest.feed_is_live:
                    await self._report(heard, wait_ms=self._beat_ms)
                elif await self._sleep_and_see_if_due():
                    await self._report(heard)
                if not self._player_ids:
                    await self._report(heard)

    async def _sleep_and_see_if_due(self) -> bool:
        due_ms = self._newest.state.phase_ends_at_ms + _FEED_PATIENCE_MS - now_ms()
        await asyncio.sleep(min(self._beat_ms, due_ms if due_ms > 0 else 500) / 1000)
        return now_ms() - self._heard_at_ms >= self._beat_ms or self._newest.overdue(now_ms())

    async def _report(self, heard: Callable[[bool], None], wait_ms: int = 0) -> None:
        known, here = self._newest.state, self._player_ids
        request = table_pb2.AttendRequest(
            table_id=self._table_id,
            player_count=min(len(here), len(self._sockets)),
            present_ids=[p.player_id for p in (known.banker, *known.queue) if p.player_id in here],
            wait_ms=wait_ms,
            epoch=known.epoch,
            version=known.version,
        )
        try:
            state = await self._attend(request)
        except NotFound:
            self.is_gone = True
            if self._newest.take_closing():
                heard(True)
            await asyncio.sleep(_CLOSED_SECONDS)
        except (Unavailable, Forbidden):
            if self._newest.take_silence(now_ms()):
                heard(True)
            await asyncio.sleep(0.1)
        else:
            self._heard_at_ms, self.is_gone = now_ms(), False
            heard(self._newest.take_from_owner(state))
