"""Brings the running totals up to date, a batch at a time. Each round and transfer counts once."""

from collections.abc import Callable
from datetime import tzinfo
from functools import partial
from typing import Final

from jiule.books import feed
from jiule.books.counted import progress
from jiule.books.rounds import database_ms
from jiule.office.reports import activity, pairs
from jiule.rules.days import DAY_MS, day_of, offset_minutes, week_of
from jiule.runtime.postgres.database import Connection, Database

_MOST_ROUNDS: Final = 500
_MOST_BETS: Final = 20_000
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


async def count_some(database: Database, *, wait: bool = False) -> bool:
    """Says whether more is waiting. Replicas take turns, and without `wait` one may miss it."""
    async with database.transaction(_SECONDS) as connection:
        lock = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
        if await connection.fetchval(f"SELECT {lock}(hashtextextended('tally', 10))") is False:
            return False
        so_far, now_ms = await progress(connection), await database_ms(connection)
        position, day = so_far.feed_position, partial(so_far.day_of, now_ms=now_ms)
        last = await feed.last_position(connection)
        through = min(last, position + _MOST_TRANSFERS)
        coins_until_ms = await activity.add_coins(connection, position, through, day)
        rounds_until_ms = await _count_rounds(connection, day, now_ms)
        behind = [coins_until_ms or 0] * (through < last) + [*filter(None, [rounds_until_ms])]
        await connection.execute(
            "UPDATE jiule_wallet.tally SET feed_position = $1, counted_until_ms = $2",
            through,
            min(behind, default=now_ms),
        )
    return bool(behind)


async def _count_rounds(
    connection: Connection, day_at: Callable[[int], int], now_ms: int
) -> int | None:
    """Oldest first. If some are left, returns when the last that it counted closed."""
    rounds = await connection.fetch(
        """WITH RECURSIVE tables (id) AS (
               SELECT min(table_id) FROM jiule_wallet.rounds
               UNION ALL SELECT (SELECT min(table_id) FROM jiule_wallet.rounds
                                 WHERE table_id > tables.id) FROM tables WHERE id IS NOT NULL)
           SELECT new.* FROM tables,
           LATERAL (SELECT id, table_id, round, closes_at_ms, bet_count FROM jiule_wallet.rounds
                    WHERE table_id = tables.id AND settled_at_ms IS NOT NULL
                      AND round > coalesce((SELECT round FROM jiule_wallet.tallied_rounds
                                            WHERE table_id = tables.id), 0)
                    ORDER BY round LIMIT $1) AS new
           ORDER BY new.id LIMIT $1""",
        _MOST_ROUNDS,
    )
    by_day: dict[int, list[int]] = {}
    counted, bets, count = {}, 0, 0
    for round_id, table_id, round, closes_at_ms, bet_count in rounds:
        if bets < _MOST_BETS:
            by_day.setdefault(day_at(closes_at_ms), []).append(round_id)
            counted[table_id], bets, count = round, bets + bet_count, count + 1
    if not counted:
        return None
    oldest_week = week_of(day_at(now_ms)) - pairs.WEEKS_KEPT + 1
    for day, round_ids in sorted(by_day.items()):
        await activity.add_play(connection, round_ids, day)
        if bets and (week := week_of(day)) >= oldest_week:
            await pairs.add(connection, round_ids, day, week)
    await pairs.forget_before(connection, oldest_week)
    await connection.execute(
        """INSERT INTO jiule_wallet.tallied_rounds SELECT * FROM unnest($1::text[], $2::bigint[])
           ON CONFLICT (table_id) DO UPDATE SET round = excluded.round""",
        list(counted),
        list(counted.values()),
    )
    some_left = count < len(rounds) or count == _MOST_ROUNDS
    return max(1, rounds[count - 1]["closes_at_ms"]) if some_left else None
