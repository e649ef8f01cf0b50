"""Hands the wallet the reasons of transfers that releases 0.1.0 and 0.2.0 made.

They are only in the log of operators' actions, which no migration of the wallet can read.
"""

from functools import partial
from typing import Final

from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.postgres.migrate import at_start
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1.books_pb2 import AdoptReasonsRequest

_AT_ONCE: Final = 1000


async def hand_over(service: Service, database: Database, peers: Peers) -> None:
    """Before the office serves, so that no feed or export is ever read without them."""
    after: int | None = 0
    while after is not None:
        after = await at_start(service, database, partial(_hand_over_some, peers, after))


async def _hand_over_some(peers: Peers, after: int, connection: Connection) -> int | None:
    """Says where in the log to go on from, if any are still owed."""
    if not await connection.fetchval("SELECT only_row FROM jiule_wallet.reasons_owed"):
        return None
    # Of the tries that may have gone through, the first is the one that counts.
    rows = await connection.fetch(
        """SELECT id, nullif(detail, '')::jsonb ->> 'key' AS key, operator, reason
           FROM jiule_office.operator_actions
           WHERE action = 'transfer' AND id > $1
             AND coalesce(outcome, '') IN ('', 'done', 'waiting')
           ORDER BY id LIMIT $2""",
        after,
        _AT_ONCE,
    )
    request = AdoptReasonsRequest(last=len(rows) < _AT_ONCE)
    for row in rows:
        request.reasons.add(key=row["key"], operator=row["operator"], reason=row["reason"])
    await call(peers.books.AdoptReasons, request)
    return None if request.last else int(rows[-1]["id"])
