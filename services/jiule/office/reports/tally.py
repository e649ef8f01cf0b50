"""Brings the running totals up to date, a batch at a time. Each round and transfer counts once."""

from datetime import tzinfo
from functools import partial
from typing import Final

from jiule.books import feed
from jiule.books.counted import progress
from jiule.books.rounds import database_ms
from jiule.office.reports import activity, pairs
from jiule.office.reports.uncounted import Batch, Uncounted
from jiule.rules.days import DAY_MS, day_of, offset_minutes, week_of
from jiule.runtime.postgres.database import Connection, Database

_MOST_TRANSFERS: Final = 5000
_SECONDS: Final = 120


async def follow_zone(connection: Connection, zone: tzinfo) -> None:
    """What is counted already cannot be moved, since its rounds may have been archived."""
    await connection.execute("SELECT FROM jiule_wallet.tally FOR UPDATE")
    before, now_ms = await progress(connection), await database_ms(connection)
    counted = await connection.fetchval(
        """SELECT least((SELECT min(day) FROM jiule_wallet.daily_coins),
                        (SELECT min(day) FROM jiule_wallet.daily_play))"""
    )
    until = before.other_zone_until
    moments = [*range(counted * DAY_MS, now_ms, DAY_MS), now_ms] if counted else []
    if any(offset_minutes(at, before.zone) != offset_minutes(at, zone) for at in moments):
        until = max(day_of(now_ms, zone), before.day_of(now_ms, now_ms))
    query = "UPDATE jiule_wallet.tally SET time_zone = $1, other_zone_until = $2"
    await connection.execute(query, str(zone), until)


def uncounted() -> Uncounted:
    return Uncounted("tallied_rounds")


async def count_some(
    database: Database, rounds: Uncounted | None = None, *, wait: bool = False
) -> bool:
    """Says whether more is waiting.

    Replicas take turns. Without `wait`, one may miss its turn, and a large table's rounds gather.
    """
    async with database.transaction(_SECONDS) as connection:
        lock = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
        if await connection.fetchval(f"SELECT {lock}(hashtextextended('tally', 10))") is False:
            return False
        so_far, now_ms = await progress(connection), await database_ms(connection)
        position, day = so_far.feed_position, partial(so_far.day_of, now_ms=now_ms)
        last = await feed.last_position(connection)
        through = min(last, position + _MOST_TRANSFERS)
        coins_until_ms = await activity.add_coins(connection, position, through, day)
        batch = await (rounds or uncounted()).take(connection, day, now_ms, at_once=wait)
        await _add_rounds(connection, batch, week_of(day(now_ms)) - pairs.WEEKS_KEPT + 1)
        await connection.execute(
            "UPDATE jiule_wallet.tally SET feed_position = $1, counted_until_ms = $2",
            through,
            min((coins_until_ms or 0) if through < last else now_ms, batch.left_from_ms or now_ms),
        )
    return through < last or batch.is_full


async def _add_rounds(connection: Connection, batch: Batch, oldest_week: int) -> None:
    for day, round_ids in sorted(batch.by_day.items()):
        await activity.add_play(connection, round_ids, day)
        if batch.bets and (week := week_of(day)) >= oldest_week:
            await pairs.add(connection, round_ids, day, week)
    if batch.by_day:
        await pairs.forget_before(connection, oldest_week)
