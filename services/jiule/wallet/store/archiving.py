"""The SQL that takes old rounds out of the wallet, and keeps a summary of them.

A checkpoint for each account keeps the books whole. A fingerprint of each accepted bet lets a late
copy of it still be answered "accepted", for as long as its round's own row is kept.
"""

from collections.abc import Sequence
from typing import Final

from jiule.books.totals import ROUND_TOTALS, SUMMED
from jiule.rules.days import DAY_MS
from jiule.runtime.postgres.database import Connection
from jiule.wallet.store import packing

_MOST_ROUNDS: Final = 500
_MOST_BETS: Final = 200_000
_QUARTER_HOUR_MS: Final = 900_000

_OF_ROUNDS: Final = "WHERE round_id = ANY($1::bigint[])"
_OF_TRANSFERS: Final = f"WHERE transfer_id IN (SELECT id FROM jiule_wallet.transfers {_OF_ROUNDS})"
_DETAIL: Final = {
    "round": "rounds WHERE id = ANY($1::bigint[])",
    # The files are never changed, so they get no limit that erasing a player must take away.
    "bet": f"""judged_bets
               LEFT JOIN (SELECT round_id, player_id, bet_id, limit_coins, counted
                          FROM jiule_wallet.grounds {_OF_ROUNDS} AND NOT own) AS grounds
               USING (round_id, player_id, bet_id) {_OF_ROUNDS}""",
    "late_bet": f"late_bets {_OF_ROUNDS}",
    "stake": f"stakes LEFT JOIN jiule_wallet.exits USING (round_id, player_id) {_OF_ROUNDS}",
    "transfer": f"transfers {_OF_ROUNDS}",
    "entry": f"entries {_OF_TRANSFERS}",
}


async def next_batch(connection: Connection, before_ms: int) -> list[int]:
    """Locks the oldest rounds that were settled before the given time."""
    await _take_turn(connection)
    rows = await connection.fetch(
        """SELECT id, bet_count FROM jiule_wallet.rounds WHERE NOT archived AND settled_at_ms < $1
           ORDER BY id LIMIT $2 FOR NO KEY UPDATE""",
        before_ms,
        _MOST_ROUNDS,
    )
    round_ids, bets = [], 0
    for row in rows:
        if bets < _MOST_BETS:
            round_ids.append(row["id"])
            bets += row["bet_count"]
    return round_ids


async def rows_of(connection: Connection, round_ids: Sequence[int]) -> list[str]:
    """Each as JSON, under the name of its kind."""
    return [
        row[0]
        for kind, rows in _DETAIL.items()
        for row in await connection.fetch(
            f"""SELECT json_build_object('{kind}', one)::text
                FROM (SELECT * FROM jiule_wallet.{rows}) AS one ORDER BY one""",
            round_ids,
        )
    ]


async def delete_details(connection: Connection, round_ids: Sequence[int]) -> None:
    await packing.add(connection, round_ids)
    await connection.execute(
        f"""WITH since AS (SELECT jiule_wallet.now_ms() - {2 * DAY_MS} AS ms),
                 old AS (DELETE FROM jiule_wallet.archived_lately
                         WHERE paid_at_ms < (SELECT ms FROM since))
            INSERT INTO jiule_wallet.archived_lately
            SELECT account_id, created_at_ms - created_at_ms % {_QUARTER_HOUR_MS}, sum(amount)
            FROM jiule_wallet.transfers JOIN jiule_wallet.entries ON transfer_id = id
            {_OF_ROUNDS} AND created_at_ms > (SELECT ms FROM since) GROUP BY 1, 2""",
        round_ids,
    )
    await connection.execute(
        f"""INSERT INTO jiule_wallet.archived_bets
            SELECT round_id, array_agg(jiule_wallet.fingerprint(player_id, bet_id, area, amount))
            FROM jiule_wallet.bets {_OF_ROUNDS} AND place IS NOT NULL GROUP BY round_id""",
        round_ids,
    )
    await connection.execute(
        f"""WITH marked AS (UPDATE jiule_wallet.rounds SET archived = true WHERE id = ANY($1)),
                 gone AS (DELETE FROM jiule_wallet.{_DETAIL["entry"]} RETURNING *)
            INSERT INTO jiule_wallet.checkpoints SELECT account_id, sum(amount) FROM gone GROUP BY 1
            ON CONFLICT (account_id) DO UPDATE SET amount = checkpoints.amount + excluded.amount""",
        round_ids,
    )
    await _delete(connection, round_ids, "bets", "stakes", "tree_blocks", "runs", "chunks")


async def next_to_drop(connection: Connection, before_ms: int) -> list[int]:
    """The oldest archived rounds, with no gap at any table. A table's last round always stays."""
    await _take_turn(connection)
    round_ids: list[int] = await connection.fetchval(
        """SELECT array(
               SELECT id FROM (
                   SELECT id, bool_and(archived AND settled_at_ms < $1) OVER (
                              PARTITION BY table_id ORDER BY round) AS old, table_id, round
                   FROM (SELECT * FROM jiule_wallet.rounds AS kept WHERE EXISTS (
                             SELECT FROM jiule_wallet.rounds
                             WHERE table_id = kept.table_id AND round = kept.round + 1 OFFSET 0)
                         ORDER BY id LIMIT $2) AS oldest) AS judged
               WHERE old ORDER BY id)""",
        before_ms,
        4 * _MOST_ROUNDS,
    )
    return round_ids


async def drop_rounds(connection: Connection, round_ids: Sequence[int]) -> None:
    await _delete(connection, round_ids, "archived_bets")
    sums = ", ".join(f"sum({name})" for name in SUMMED)
    added = ", ".join(f"{name} = kept.{name} + excluded.{name}" for name in SUMMED)
    await connection.execute(
        f"""WITH gone AS (DELETE FROM jiule_wallet.{_DETAIL["round"]} RETURNING *),
                 marked AS (
                     INSERT INTO jiule_wallet.dropped_rounds
                     SELECT table_id, max(round) FROM gone GROUP BY 1
                     ON CONFLICT (table_id) DO UPDATE SET through = excluded.through)
            INSERT INTO jiule_wallet.dropped_totals AS kept
            -- The overview charts the last hour by the minute.
            SELECT at_ms - at_ms % CASE WHEN at_ms > (SELECT jiule_wallet.now_ms()) - 3600000
                                        THEN 60000 ELSE {_QUARTER_HOUR_MS} END, room_id, {sums}
            FROM (SELECT {ROUND_TOTALS} FROM gone WHERE state = 'settled') AS parts GROUP BY 1, 2
            ON CONFLICT (starts_at_ms, room_id) DO UPDATE SET {added}""",
        round_ids,
    )


async def dropped(connection: Connection) -> dict[str, int]:
    """The last round that has gone from each table."""
    rows = await connection.fetch("SELECT table_id, through FROM jiule_wallet.dropped_rounds")
    return {row["table_id"]: row["through"] for row in rows}


async def _take_turn(connection: Connection) -> None:
    """One archive runs at a time, so its runs commit in the order of their numbers."""
    await connection.execute(
        """SELECT pg_advisory_xact_lock(hashtextextended('archive', 6));
           SET LOCAL jiule.archiving = 'on'"""
    )


async def _delete(connection: Connection, round_ids: Sequence[int], *tables: str) -> None:
    """Also the rounds' transfers. The feed's last position stays, for the next to follow."""
    await connection.execute(
        f"""DELETE FROM jiule_wallet.feed {_OF_TRANSFERS}
            AND position < (SELECT max(position) FROM jiule_wallet.feed)""",
        round_ids,
    )
    await connection.execute(
        """DELETE FROM jiule_wallet.feed
           WHERE position IN (SELECT last_position FROM jiule_wallet.packs)
             AND position < (SELECT max(position) FROM jiule_wallet.feed)
             AND NOT EXISTS (SELECT FROM jiule_wallet.transfers WHERE id = transfer_id)"""
    )
    for table in ("transfers", "late_bets", "grounds", "exits", *tables):
        await connection.execute(f"DELETE FROM jiule_wallet.{table} {_OF_ROUNDS}", round_ids)
