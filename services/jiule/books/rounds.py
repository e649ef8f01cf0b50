"""The SQL that finds a round, or says that the archive has taken it."""

from jiule.runtime.codes import Code
from jiule.runtime.errors import Archived, NotFound
from jiule.runtime.postgres.database import Connection


async def database_ms(connection: Connection) -> int:
    """The database's clock: the one that closes betting."""
    return int(await connection.fetchval("SELECT jiule_wallet.now_ms()"))


async def is_dropped(connection: Connection, table_id: str, round: int) -> bool:
    """Whether the archive has taken the whole round."""
    query = """SELECT true FROM jiule_wallet.dropped_rounds
               WHERE table_id = $1 AND $2::bigint BETWEEN 1 AND through"""
    return bool(await connection.fetchval(query, table_id, round))


async def is_archived(connection: Connection, table_id: str, round: int) -> bool:
    query = "SELECT archived FROM jiule_wallet.rounds WHERE table_id = $1 AND round = $2"
    archived = await connection.fetchval(query, table_id, round)
    return await is_dropped(connection, table_id, round) if archived is None else bool(archived)


async def detailed_round(connection: Connection, table_id: str, round: int) -> int:
    """The id of a round whose bets and results are still here."""
    if await is_archived(connection, table_id, round):
        raise Archived
    if (round_id := await round_id_of(connection, table_id, round)) is None:
        raise NotFound("there is no such round", code=Code.NO_SUCH_ROUND)
    return round_id


async def round_id_of(connection: Connection, table_id: str, round: int) -> int | None:
    round_id: int | None = await connection.fetchval(
        "SELECT id FROM jiule_wallet.rounds WHERE table_id = $1 AND round = $2", table_id, round
    )
    return round_id
