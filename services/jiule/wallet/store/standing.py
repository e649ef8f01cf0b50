"""The SQL of where a player's coins are, for staff."""

from jiule.books.packs import horizon
from jiule.books.results import RESULTS, settled_of
from jiule.books.rounds import database_ms
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import MAX_PAGE
from jiule.v1 import books_pb2 as pb
from jiule.wallet.store import limits
from jiule.wallet.store.history import account
from jiule.wallet.wire import limits_to_wire


async def of(connection: Connection, player_id: str) -> pb.GetStandingResponse:
    response = pb.GetStandingResponse(balance=(await account(connection, player_id)).balance)
    if until_ms := (await horizon(connection)).booked_at_ms:
        response.archived_until_ms = until_ms
    if own := await limits.of(connection, player_id):
        response.limits.CopyFrom(limits_to_wire(own, await database_ms(connection)))
    for row in await connection.fetch(
        """SELECT table_id, round, player_id = banker_id AS frozen,
                  CASE WHEN player_id = banker_id THEN frozen
                       ELSE shun + tian + dao + bridge + shun_corner + dao_corner END AS amount
           FROM jiule_wallet.parts
           WHERE settled_at_ms IS NULL AND paid_at_ms IS NULL AND player_id = $1""",
        player_id,
    ):
        response.holds.add(**row)
    run_from = await connection.fetch(
        f"{RESULTS} AND player_id = $1 AND ran_away ORDER BY round_id DESC LIMIT $2",
        player_id,
        MAX_PAGE,
    )
    response.forced_exits.extend(map(settled_of, run_from))
    return response
