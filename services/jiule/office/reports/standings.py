"""The SQL that counts the leaderboards."""

from collections.abc import Callable, Sequence
from typing import Final

from jiule.rules.days import DAY_MS, week_of
from jiule.runtime.postgres.database import Connection

_MOST_ROUNDS_PER_TABLE: Final = 100
_MOST_BETS: Final = 20_000


async def table_ids(connection: Connection) -> list[str]:
    """Of the tables that have had a round in the last week. It takes two probes for each table."""
    ids: list[str] = await connection.fetchval(
        """WITH RECURSIVE found (id) AS (
               SELECT min(table_id) FROM jiule_wallet.rounds
               UNION ALL SELECT (SELECT min(table_id) FROM jiule_wallet.rounds
                                 WHERE table_id > found.id) FROM found WHERE id IS NOT NULL)
           SELECT array(SELECT id FROM found WHERE (SELECT jiule_wallet.now_ms()) - 604800000 < (
               SELECT closes_at_ms FROM jiule_wallet.rounds WHERE table_id = found.id
               ORDER BY round DESC LIMIT 1))"""
    )
    return ids


async def count_new_rounds(
    connection: Connection, table_ids: Sequence[str], day_at: Callable[[int], int]
) -> None:
    """Adds each settled round once, to the day on which it closed. Replicas take turns."""
    lock = "SELECT pg_try_advisory_xact_lock(hashtextextended('standings', 4))"
    if not await connection.fetchval(lock):
        return
    rounds = await connection.fetch(
        """SELECT new.* FROM unnest($1::text[]) AS asked (id),
           LATERAL (SELECT id, table_id, round, closes_at_ms, bet_count FROM jiule_wallet.rounds
                    WHERE table_id = asked.id AND settled_at_ms IS NOT NULL
                      AND round > coalesce((SELECT round FROM jiule_wallet.counted_rounds
                                            WHERE table_id = asked.id), 0)
                      AND closes_at_ms > (SELECT jiule_wallet.now_ms()) - $2
                    ORDER BY round LIMIT $3) AS new
           ORDER BY new.id""",
        table_ids,
        7 * DAY_MS,
        _MOST_ROUNDS_PER_TABLE,
    )
    by_day: dict[int, list[int]] = {}
    counted, bets = {}, 0
    for round_id, table_id, round, closes_at_ms, bet_count in rounds:
        if bets < _MOST_BETS:
            by_day.setdefault(day_at(closes_at_ms), []).append(round_id)
            counted[table_id], bets = round, bets + bet_count
    for day, round_ids in by_day.items():
        await _add(connection, round_ids, day, week_of(day))
    if counted:
        await connection.execute(
            """INSERT INTO jiule_wallet.counted_rounds
               SELECT * FROM unnest($1::text[], $2::bigint[])
               ON CONFLICT (table_id) DO UPDATE SET round = excluded.round""",
            list(counted),
            list(counted.values()),
        )


async def _add(connection: Connection, round_ids: list[int], day: int, week: int) -> None:
    """A room's tables are counted in any order, so a round may be older than a player's row."""
    await connection.execute(
        """INSERT INTO jiule_wallet.standings AS old
           SELECT jiule_wallet.room_of(table_id), account_id, $2, sum(amount), $3, sum(amount)
           FROM jiule_wallet.rounds
           JOIN jiule_wallet.transfers ON round_id = rounds.id,
           LATERAL (SELECT * FROM jiule_wallet.entries
                    WHERE transfer_id = transfers.id OFFSET 0) AS entry
           WHERE rounds.id = ANY($1::bigint[]) AND (account_id ^@ 'p_' OR account_id ^@ 'bot_')
           GROUP BY 1, 2
           ON CONFLICT (room_id, player_id) DO UPDATE
           SET day = greatest(old.day, $2), week = greatest(old.week, $3),
               day_net = old.day_net * (old.day >= $2)::integer
                         + excluded.day_net * (old.day <= $2)::integer,
               week_net = old.week_net * (old.week >= $3)::integer
                          + excluded.week_net * (old.week <= $3)::integer""",
        round_ids,
        day,
        week,
    )
