"""The SQL of players' own limits. A trigger keeps each one's result for the day."""

import json
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Final

from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.wallet.limits.own_limits import Leeway, Limits

# Sixteen tables' rounds of one day, with room to spare.
_MOST_ENTRIES_IN_A_DAY: Final = 50_000


def leeways_in(limits_json: str | None, now_ms: int) -> dict[str, Leeway]:
    """From what `read_limits` returns."""
    rows = json.loads(limits_json).items() if limits_json else ()
    return {player_id: Limits(*row).leeway(now_ms) for player_id, row in rows}


async def leeways(connection: Connection, player_ids: Sequence[str]) -> dict[str, Leeway]:
    """Of those who have any limits."""
    query = "SELECT jiule_wallet.read_limits($1), jiule_wallet.now_ms()"
    return leeways_in(*await fetch_one(connection, query, player_ids))


async def of(connection: Connection, player_id: str) -> Limits | None:
    """With today's result, if the stored one is of an earlier day."""
    row = await connection.fetchrow(
        """SELECT limits.*, now_ms, jiule_wallet.midnight_after(now_ms)
           FROM jiule_wallet.limits, jiule_wallet.now_ms() WHERE player_id = $1""",
        player_id,
    )
    if row is None:
        return None
    _, *fields, now_ms, midnight_ms = row
    if now_ms < (limits := Limits(*fields)).day_ends_at_ms:
        return limits
    return replace(limits, day_ends_at_ms=midnight_ms, day_net=0)


async def set_midnights(connection: Connection, midnights_ms: Sequence[int]) -> None:
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('midnights', 11))")
    await connection.execute(
        """WITH others AS (DELETE FROM jiule_wallet.midnights
                           WHERE at_ms NOT IN (SELECT unnest($1::bigint[])))
           INSERT INTO jiule_wallet.midnights SELECT unnest($1::bigint[]) ON CONFLICT DO NOTHING""",
        midnights_ms,
    )


async def net_since(connection: Connection, player_id: str, from_ms: int) -> int:
    net = await connection.fetchval(
        """SELECT sum(amount) FROM (
               SELECT amount FROM (SELECT * FROM jiule_wallet.entries WHERE account_id = $1
                                   ORDER BY transfer_id DESC LIMIT $3) AS newest,
               LATERAL (SELECT * FROM jiule_wallet.transfers
                        WHERE id = transfer_id LIMIT 1) AS transfer
               WHERE kind = 'settlement' AND created_at_ms >= $2
               UNION ALL SELECT amount FROM jiule_wallet.archived_lately
               WHERE account_id = $1 AND paid_at_ms >= $2) AS results""",
        player_id,
        from_ms,
        _MOST_ENTRIES_IN_A_DAY,
    )
    return int(net or 0)


async def save(connection: Connection, player_id: str, limits: Limits) -> None:
    await connection.execute(
        """INSERT INTO jiule_wallet.limits VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
           ON CONFLICT (player_id) DO UPDATE
           SET day_ends_at_ms = $2, day_net = $3, loss_limit = $4, next_from_ms = $5,
               next_loss_limit = $6, break_until_ms = $7, reminder_minutes = $8""",
        player_id,
        *astuple(limits),
    )


async def forget(connection: Connection, player_ids: Sequence[str]) -> None:
    query = "DELETE FROM jiule_wallet.limits WHERE player_id = ANY($1::text[])"
    await connection.execute(query, player_ids)
