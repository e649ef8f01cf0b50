"""The SQL that records a fault as examined."""

from jiule.books.faults import FAULTS
from jiule.runtime.codes import Code
from jiule.runtime.errors import NotFound, Stale
from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb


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
    if not (row := await connection.fetchrow(f"SELECT * FROM {FAULTS} WHERE id = $1", fault_id)):
        raise NotFound("the audit has recorded no such fault", code=Code.NO_SUCH_FAULT)
    if row["state"] == "gone":
        raise Stale("that fault is gone, or has changed and has a newer record")
    return pb.ExamineFaultResponse(fault=pb.Fault(**row), repeated=not is_new)
