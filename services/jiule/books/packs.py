"""The SQL of what archiving leaves of the ledger: each account's sum, and the lines in packs."""

import gzip
from collections.abc import AsyncGenerator, Sequence
from typing import Final, NamedTuple

from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2

CARRIED_FORWARD: Final = "carried_forward"
RUNS_IN_A_MS: Final = 8191
"""A run's number is its time multiplied by this, plus a count. See `next_run` in the migrations."""


class Horizon(NamedTuple):
    """How far archiving has got. All are 0 if it has taken no entry."""

    run: int
    transfer_id: int
    booked_at_ms: int

    def entry(self, amount: int) -> game_pb2.Entry:
        return game_pb2.Entry(kind=CARRIED_FORWARD, amount=amount, created_at_ms=self.booked_at_ms)


async def horizon(connection: Connection) -> Horizon:
    return Horizon._make(
        await fetch_one(
            connection,
            """SELECT coalesce(max(run), 0), coalesce(max(last_transfer_id), 0),
                      coalesce(max(last_booked_at_ms), 0) FROM jiule_wallet.packs""",
        )
    )


async def checkpoint(connection: Connection, account_id: str) -> int | None:
    query = "SELECT amount FROM jiule_wallet.checkpoints WHERE account_id = $1"
    amount = await connection.fetchval(query, account_id)
    return None if amount is None else int(amount)


async def checkpoints_after(connection: Connection, account_id: str, limit: int) -> dict[str, int]:
    rows = await connection.fetch(
        """SELECT account_id, amount FROM jiule_wallet.checkpoints WHERE account_id > $1
           ORDER BY account_id LIMIT $2""",
        account_id,
        limit,
    )
    return {account_id: int(amount) for account_id, amount in rows}


async def since(
    connection: Connection, run: int, position: int
) -> AsyncGenerator[Sequence[pb.ReadLedgerResponse.Line], None]:
    """The later runs' packs that reach the position, by where they begin. They may overlap."""
    for (place,) in await connection.fetch(
        """SELECT ctid FROM jiule_wallet.packs
           WHERE run > $1 AND last_position >= $2 AND lines IS NOT NULL ORDER BY first_position""",
        run,
        position,
    ):
        query = "SELECT lines FROM jiule_wallet.packs WHERE ctid = $1"
        packed = await connection.fetchval(query, place)
        yield pb.ReadLedgerResponse.FromString(gzip.decompress(packed)).lines


async def summed_until_ms(connection: Connection) -> int:
    """Of the settlements that were booked up to then, some can only be given as sums. Or -1."""
    query = """SELECT coalesce(max(last_booked_at_ms), -1) FROM jiule_wallet.packs
               WHERE first_booked_at_ms IS NULL"""
    return int(await connection.fetchval(query))


async def next_within(connection: Connection, booked: range, after: int) -> list[bytes]:
    """Of the packs that have lines of that time, those that begin next after that position."""
    within = "last_booked_at_ms >= $1 AND first_booked_at_ms < $2"
    rows = await connection.fetch(
        f"""SELECT lines FROM jiule_wallet.packs WHERE {within} AND first_position = (
                SELECT min(first_position) FROM jiule_wallet.packs
                WHERE {within} AND first_position > $3)""",
        booked.start,
        booked.stop,
        after,
    )
    return [row["lines"] for row in rows]


async def gone(connection: Connection) -> tuple[int, int]:
    """The last run and the last position of the lines that are in no pack. Or two zeros."""
    run, position = await fetch_one(
        connection,
        """SELECT coalesce(max(run), 0), coalesce(max(last_position), 0) FROM jiule_wallet.packs
           WHERE lines IS NULL""",
    )
    return run, position


async def has_run(connection: Connection, run: int) -> bool:
    query = "SELECT true FROM jiule_wallet.packs WHERE run = $1 LIMIT 1"
    return bool(await connection.fetchval(query, run))
