"""The SQL of the faults that the audit has recorded."""

from typing import Final

from jiule.runtime.errors import NotFound, Stale
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import NEWEST, page_size
from jiule.v1 import books_pb2 as pb

_FAULTS: Final = """(
    SELECT id, words, found_at_ms, examined_by, examined_at_ms, reason,
           CASE WHEN examined_by IS NOT NULL THEN 'examined'
                WHEN gone_at_ms IS NULL THEN 'open' ELSE 'gone' END AS state
    FROM jiule_wallet.faults) AS faults"""


async def page(connection: Connection, request: pb.ListFaultsRequest) -> pb.ListFaultsResponse:
    limit = page_size(request.limit)
    rows = await connection.fetch(
        f"SELECT * FROM {_FAULTS} WHERE id < $1 AND $2 IN ('', state) ORDER BY id DESC LIMIT $3",
        request.before or NEWEST,
        request.state,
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


async def examine(
    connection: Connection, fault_id: int, operator: str, reason: str
) -> pb.ExamineFaultResponse:
    is_new = await connection.fetchval(
        """UPDATE jiule_wallet.faults
           SET examined_by = $2, reason = $3, examined_at_ms = jiule_wallet.now_ms()
           WHERE id = $1 AND examined_by IS NULL AND gone_at_ms IS NULL RETURNING true""",
        fault_id,
        operator,
        reason,
    )
    if not (row := await connection.fetchrow(f"SELECT * FROM {_FAULTS} WHERE id = $1", fault_id)):
        raise NotFound("the audit has recorded no such fault", code="no_such_fault")
    if row["state"] == "gone":
        raise Stale("that fault is gone, or has changed and has a newer record")
    return pb.ExamineFaultResponse(fault=pb.Fault(**row), repeated=not is_new)
