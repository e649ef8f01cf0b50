"""Brings the running totals up to date, a batch at a time. Each round and transfer counts once."""

from typing import Final

from jiule.runtime.postgres.database import Connection, Database, fetch_one
from jiule.wallet import store
from jiule.wallet.reports import activity, pairs
from jiule.wallet.store.standings import day_and_week

_MOST_ROUNDS: Final = 500
_MOST_BETS: Final = 20_000
_MOST_TRANSFERS: Final = 5000
_SECONDS: Final = 120


async def count_some(
    database: Database, utc_offset_minutes: int | None = None, *, wait: bool = False
) -> bool:
    """Says whether more is waiting. Replicas take turns, and without `wait` one may miss its own.

    With no offset, the days begin where they did last time.
    """
    async with database.transaction(_SECONDS) as connection:
        lock = "pg_advisory_xact_lock" if wait else "pg_try_advisory_xact_lock"
        if await connection.fetchval(f"SELECT {lock}(hashtextextended('tally', 10))") is False:
            return False
        offset, position, now_ms = await fetch_one(
            connection,
            """SELECT coalesce($1, utc_offset_minutes), feed_position, jiule_wallet.now_ms()
               FROM jiule_wallet.tally""",
            utc_offset_minutes,
        )
        last = await store.feed.last_position(connection)
        through = min(last, position + _MOST_TRANSFERS)
        coins_until_ms = await activity.add_coins(connection, position, through, offset)
        rounds_until_ms = await _count_rounds(connection, offset, now_ms)
        behind = [coins_until_ms or 0] * (through < last) + [*filter(None, [rounds_until_ms])]
        await connection.execute(
            """UPDATE jiule_wallet.tally
               SET utc_offset_minutes = $1, feed_position = $2, counted_until_ms = $3""",
            offset,
            through,
            min(behind, default=now_ms),
        )
    return bool(behind)


async def progress(connection: Connection) -> tuple[int, int]:
    """Where the days begin, and how far the counting has got."""
    query = "SELECT utc_offset_minutes, counted_until_ms FROM jiule_wallet.tally"
    offset, until_ms = await fetch_one(connection, query)
    return offset, until_ms


async def _count_rounds(connection: Connection, offset: int, now_ms: int) -> int | None:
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
    by_period: dict[tuple[int, int], list[int]] = {}
    counted, bets, count = {}, 0, 0
    for round_id, table_id, round, closes_at_ms, bet_count in rounds:
        if bets < _MOST_BETS:
            by_period.setdefault(day_and_week(closes_at_ms, offset), []).append(round_id)
            counted[table_id], bets, count = round, bets + bet_count, count + 1
    if not counted:
        return None
    oldest_week = day_and_week(now_ms, offset)[1] - pairs.WEEKS_KEPT + 1
    for (day, week), round_ids in sorted(by_period.items()):
        await activity.add_play(connection, round_ids, day)
        if bets and week >= oldest_week:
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
