"""The SQL that counts the leaderboards."""

from collections.abc import Callable

from jiule.office.reports.uncounted import Uncounted
from jiule.rules.days import DAY_MS, week_of
from jiule.runtime.postgres.database import Connection


def uncounted() -> Uncounted:
    return Uncounted("counted_rounds")


async def count_new_rounds(
    connection: Connection, rounds: Uncounted, day_at: Callable[[int], int], now_ms: int
) -> bool:
    """Adds each settled round once, to the day on which it closed. Says whether more wait."""
    lock = "SELECT pg_try_advisory_xact_lock(hashtextextended('standings', 4))"
    if not await connection.fetchval(lock):
        return False
    batch = await rounds.take(connection, day_at, now_ms, since_ms=now_ms - 7 * DAY_MS)
    for day, round_ids in batch.by_day.items() if batch.bets else ():
        await _add(connection, round_ids, day, week_of(day))
    return batch.is_full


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
