"""The SQL of what staff have written about players."""

from jiule.office.store.players import CREATED_AT_MS
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import NEWEST
from jiule.v1 import operator_pb2 as pb


async def add(connection: Connection, player_id: str, operator: str, text: str) -> bool:
    """Says whether it was new. The same words again within a minute are a second click."""
    added = await connection.fetchval(
        """INSERT INTO jiule_office.notes (player_id, operator, text) SELECT $1, $2, $3
           WHERE NOT EXISTS (SELECT FROM jiule_office.notes
                             WHERE player_id = $1 AND operator = $2 AND text = $3
                               AND created_at > now() - interval '1 minute') RETURNING true""",
        player_id,
        operator,
        text,
    )
    return bool(added)


async def page(
    connection: Connection, player_id: str, before: int, limit: int, within: range = range(NEWEST)
) -> pb.NoteList:
    rows = await connection.fetch(
        f"""SELECT * FROM (SELECT id, operator, text, {CREATED_AT_MS} FROM jiule_office.notes
                           WHERE player_id = $1 AND id < $2) AS notes
            WHERE created_at_ms >= $4 AND created_at_ms < $5 ORDER BY id DESC LIMIT $3""",
        player_id,
        before or NEWEST,
        limit,
        within.start,
        within.stop,
    )
    return pb.NoteList(
        notes=[pb.Note(**row) for row in rows], next=rows[-1]["id"] if len(rows) == limit else 0
    )
