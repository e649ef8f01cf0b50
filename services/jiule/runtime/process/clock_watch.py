"""Reports a clock that jumps, or that disagrees with the database's."""

import time
from typing import Final

from jiule.runtime.postgres.database import Database
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.service import Service

_EVERY_SECONDS: Final = 5
_JUMP_SECONDS: Final = 2


async def watch_clock_for_ever(service: Service, database: Database) -> None:
    jumps = service.counter("clock_jumps", "Times that this machine's clock was stepped.")
    skew = service.gauge("clock_skew_seconds", "How far this clock is ahead of PostgreSQL's.")
    offset, retried = time.time() - time.monotonic(), service.retried("comparing clocks")
    while True:
        await next_beat(_EVERY_SECONDS)
        before, offset = offset, time.time() - time.monotonic()
        if abs(offset - before) > _JUMP_SECONDS:
            jumps.inc()
            service.log.warning("clock jumped", seconds=round(offset - before))
        with retried:
            async with database.statements() as connection:
                asked = time.time()
                theirs = await connection.fetchval("SELECT date_part('epoch', clock_timestamp())")
                # Any time between the question and the answer agrees with ours.
                skew.set(min(max(theirs, asked), time.time()) - theirs)
