"""The SQL of operators' reasons for their transfers."""

from collections.abc import Mapping

from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb


async def add(connection: Connection, operator: str, by_key: Mapping[str, str]) -> None:
    if by_key:
        await connection.execute(
            """INSERT INTO jiule_wallet.reasons
               SELECT key, $1, reason FROM unnest($2::text[], $3::text[]) AS given (key, reason)""",
            operator,
            list(by_key),
            list(by_key.values()),
        )


async def adopt(connection: Connection, request: pb.AdoptReasonsRequest) -> None:
    """A transfer keeps the first that it is given, and a try that made none leaves nothing."""
    await connection.execute(
        """INSERT INTO jiule_wallet.reasons
           SELECT key, operator, reason
           FROM unnest($1::text[], $2::text[], $3::text[])
                WITH ORDINALITY AS given (key, operator, reason, number)
           WHERE EXISTS (SELECT FROM jiule_wallet.reasons_owed) AND EXISTS (
               SELECT FROM jiule_wallet.orders WHERE (key, operator) = (given.key, given.operator)
               UNION ALL
               SELECT FROM jiule_wallet.approvals
               WHERE (key, operator) = (given.key, given.operator) OFFSET 0)
           ORDER BY number ON CONFLICT DO NOTHING""",
        [one.key for one in request.reasons],
        [one.operator for one in request.reasons],
        [one.reason for one in request.reasons],
    )
    if request.last:
        await connection.execute("DELETE FROM jiule_wallet.reasons_owed")
