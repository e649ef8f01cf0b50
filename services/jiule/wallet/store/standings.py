"""The SQL of the leaderboards."""

from collections.abc import Callable, Sequence
from datetime import tzinfo
from typing import Final

from jiule.rules.areas import MAX_COINS
from jiule.rules.days import DAY_MS, day_of, offset_minutes, week_of
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import winners_to_wire
from jiule.v1 import crowd_pb2

PLACES: Final = 20

_MOST_ROUNDS_PER_TABLE: Final = 100
_MOST_BETS: Final = 20_000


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


async def leaderboard(
    connection: Connection, room_id: str, now_ms: int, zone: tzinfo, earliest_day: int = 0
) -> crowd_pb2.Leaderboard:
    week = week_of(day := max(day_of(now_ms, zone), earliest_day))
    board = crowd_pb2.Leaderboard(utc_offset_minutes=offset_minutes(now_ms, zone))
    for period, number, places in (("day", day, board.today), ("week", week, board.week)):
        rows = await connection.fetch(
            f"""SELECT player_id, least({period}_net, {MAX_COINS})::bigint
                FROM jiule_wallet.standings
                WHERE room_id = $1 AND week = $2 AND {period} = $3 AND {period}_net > 0
                ORDER BY {period}_net DESC, player_id LIMIT {PLACES}""",
            room_id,
            week,
            number,
        )
        places.extend(winners_to_wire([(player_id, net) for player_id, net in rows]))
    return board
