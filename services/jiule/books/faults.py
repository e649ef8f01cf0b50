"""The SQL of the faults that the audit has recorded."""

from typing import Final

from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import NEWEST
from jiule.v1 import books_pb2 as pb

FAULTS: Final = """(
    SELECT id, words, found_at_ms, examined_by, examined_at_ms, reason,
           CASE WHEN examined_by IS NOT NULL THEN 'examined'
                WHEN gone_at_ms IS NULL THEN 'open' ELSE 'gone' END AS state
    FROM jiule_wallet.faults) AS faults"""


async def page(
    connection: Connection, state: str, before: int, limit: int
) -> pb.ListFaultsResponse:
    rows = await connection.fetch(
        f"SELECT * FROM {FAULTS} WHERE id < $1 AND $2 IN ('any', state) ORDER BY id DESC LIMIT $3",
        before or NEWEST,
        state,
        limit,
    )
    return pb.ListFaultsResponse(
        faults=[pb.Fault(**row) for row in rows], next=rows[-1]["id"] if len(rows) == limit else 0
    )


async def counts(connection: Connection) -> dict[str, int]:
    """By state, of those that the audit still finds."""
    rows = await connection.fetch(
        """SELECT CASE WHEN examined_by IS NULL THEN 'open' ELSE 'examined' END AS state,
                  sum(cardinality(keys)) AS count
           FROM jiule_wallet.faults WHERE gone_at_ms IS NULL GROUP BY 1"""
    )
    return {row["state"]: row["count"] for row in rows}
