"""The SQL of double-entry transfers, and of the record of those that operators make."""

from collections.abc import Mapping

from jiule.runtime.postgres.arrays import array_literal
from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb


async def add(
    connection: Connection,
    key: str,
    kind: str,
    amounts: Mapping[str, int],
    round_id: int | None = None,
) -> tuple[int, int] | None:
    """Returns the transfer's id and time, or None if its key has been used."""
    moved = {account_id: amount for account_id, amount in amounts.items() if amount}
    row = await connection.fetchrow(
        """WITH transfer AS (
               INSERT INTO jiule_wallet.transfers (key, kind, round_id, created_at_ms)
               VALUES ($1, $2, $3, jiule_wallet.now_ms())
               ON CONFLICT (key) DO NOTHING RETURNING id, created_at_ms),
           fed AS (INSERT INTO jiule_wallet.feed SELECT id FROM transfer),
           entries AS (
               INSERT INTO jiule_wallet.entries
               SELECT id, moved.*
               FROM transfer,
                    unnest((SELECT $4::text[]), (SELECT $5::text::bigint[])) AS moved)
           SELECT * FROM transfer""",
        key,
        kind,
        round_id,
        list(moved),
        array_literal(list(moved.values())),
    )
    return None if row is None else (row["id"], row["created_at_ms"])


async def exists(connection: Connection, key: str) -> bool:
    query = "SELECT true FROM jiule_wallet.transfers WHERE key = $1"
    return bool(await connection.fetchval(query, key))


async def find_operators(connection: Connection, key: str) -> tuple[pb.Transfer, bool] | None:
    """Also says whether it was asked to take all."""
    query = "SELECT * FROM jiule_wallet.operator_transfers WHERE key = $1"
    if (row := await connection.fetchrow(query, key)) is None:
        return None
    fields = dict(row)
    took_all = fields.pop("took_all")
    return pb.Transfer(**fields), took_all


async def add_operators(connection: Connection, transfer: pb.Transfer, took_all: bool) -> None:
    await connection.execute(
        "INSERT INTO jiule_wallet.operator_transfers VALUES ($1, $2, $3, $4, $5, $6)",
        transfer.key,
        transfer.player_id,
        transfer.amount,
        took_all,
        transfer.operator,
        transfer.created_at_ms,
    )
