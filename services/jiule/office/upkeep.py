"""What the office does on a schedule. A bug in one job stops neither the others nor the console."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import tzinfo
from functools import partial
from typing import Final

from jiule.books.counted import progress
from jiule.books.rounds import database_ms
from jiule.office.coin_gauges import CoinGauges
from jiule.office.idempotency import ANSWER_KEPT_SECONDS
from jiule.office.reports import standings, tally
from jiule.office.store import actions, players, search
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import extra_pool
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.retried import Retried
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.known_rooms import KnownRooms

_SECONDS: Final = 60


async def start(service: Service, database: Database, rooms: KnownRooms) -> None:
    counting, retried = extra_pool(service, 3), partial(service.retried, despite_bugs=True)
    reports, counting_reports = (
        _Reports(counting, service.settings.zone),
        retried("counting reports"),
    )
    with counting_reports:
        await reports.follow_zone()
    jobs = [
        _every(2, retried("ending suspensions"), partial(_end_suspensions, database)),
        _every(60, retried("dropping old answers"), partial(_drop_answers, database)),
        _every(4, retried("adding up coins"), CoinGauges(service, database, rooms).refresh),
        _every(4, counting_reports, reports.count),
        search.build_index(counting, service.log, retried("indexing names")),
    ]
    if service.settings.crowd.leaderboards:
        jobs.append(_every(4, retried("counting leaderboards"), reports.rank))
    for job in jobs:
        service.background(job)


async def _every(
    seconds: float, retried: Retried, work: Callable[[], Awaitable[bool | None]]
) -> None:
    """Work that says that it is behind, as after an upgrade, gets half of the time."""
    clock = asyncio.get_running_loop().time
    while True:
        started, is_behind = clock(), None
        with retried:
            is_behind = await work()
        await (asyncio.sleep(clock() - started) if is_behind else next_beat(seconds))


async def _end_suspensions(database: Database) -> None:
    async with database.statements() as connection:
        await players.end_suspensions(connection, now_ms())


async def _drop_answers(database: Database) -> None:
    async with database.statements(_SECONDS) as connection:
        await actions.drop_answers(connection, ANSWER_KEPT_SECONDS)


class _Reports:
    def __init__(self, database: Database, zone: tzinfo) -> None:
        self._database = database
        self._zone = zone
        self._has_followed = False
        self._untallied, self._unranked = tally.uncounted(), standings.uncounted()

    async def follow_zone(self) -> None:
        """Once, before anything is counted."""
        if not self._has_followed:
            async with self._database.transaction() as connection:
                await tally.follow_zone(connection, self._zone)
            self._has_followed = True

    async def count(self) -> bool:
        await self.follow_zone()
        return await tally.count_some(self._database, self._untallied)

    async def rank(self) -> bool:
        """With no lock that a bet or a payment could want."""
        await self.follow_zone()
        async with self._database.transaction(_SECONDS) as connection:
            so_far, at_ms = await progress(connection), await database_ms(connection)
            day_at = partial(so_far.day_of, now_ms=at_ms)
            return await standings.count_new_rounds(connection, self._unranked, day_at, at_ms)
