"""What the office does on a schedule. A bug in one job stops neither the others nor the console."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

from jiule.books.counted import progress
from jiule.books.rounds import database_ms
from jiule.office import store
from jiule.office.idempotency import ANSWER_KEPT_SECONDS
from jiule.office.reports import standings, tally
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import at_start, extra_pool
from jiule.runtime.process.retried import Retried
from jiule.runtime.process.service import Service

_SECONDS: Final = 60


async def start(service: Service, database: Database) -> None:
    await at_start(service, database, partial(tally.follow_zone, zone=service.settings.zone))
    counting, retried = extra_pool(service, 3), partial(service.retried, despite_bugs=True)
    jobs = [
        _every(1, retried("ending suspensions"), partial(_end_suspensions, database)),
        _every(60, retried("dropping old answers"), partial(_drop_answers, database)),
        _every(3, retried("counting reports"), partial(tally.count_some, counting)),
        store.search.build_index(counting, service.log, retried("indexing names")),
    ]
    if service.settings.crowd.leaderboards:
        jobs.append(_every(2, retried("counting leaderboards"), partial(_rank, counting)))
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
        await asyncio.sleep(clock() - started if is_behind else seconds)


async def _end_suspensions(database: Database) -> None:
    async with database.statements() as connection:
        await store.players.end_suspensions(connection, now_ms())


async def _drop_answers(database: Database) -> None:
    async with database.statements(_SECONDS) as connection:
        await store.actions.drop_answers(connection, ANSWER_KEPT_SECONDS)


async def _rank(database: Database) -> None:
    """With no lock that a bet or a payment could want."""
    async with database.transaction(_SECONDS) as connection:
        table_ids = await standings.table_ids(connection)
        day_at = partial((await progress(connection)).day_of, now_ms=await database_ms(connection))
        await standings.count_new_rounds(connection, table_ids, day_at)
