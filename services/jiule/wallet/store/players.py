"""The SQL of what the gateways have said of players."""

from collections.abc import Collection, Mapping, Sequence
from typing import Final

from jiule.rules.players import is_external
from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb
from jiule.v1.wallet_pb2 import RecordNewsRequest

# A chunk of results must fit in one event, with every player's subject.
_LONGEST_SUBJECT: Final = 200


async def subjects(connection: Connection, player_ids: Collection[str]) -> dict[str, str]:
    """Of those who have one."""
    if not (external_ids := list(filter(is_external, player_ids))):
        return {}
    rows = await connection.fetch(
        """SELECT id, subject FROM jiule_wallet.players
           WHERE id = ANY((SELECT $1::text[])::text[]) AND length(subject) <= $2""",
        external_ids,
        _LONGEST_SUBJECT,
    )
    return {row["id"]: row["subject"] for row in rows}


async def erased_and_locked(
    connection: Connection, player_ids: Collection[str]
) -> dict[str, tuple[bool, bool]]:
    """A player who is left out is neither."""
    query = "SELECT id, erased, coins_locked FROM jiule_wallet.players WHERE id = ANY($1::text[])"
    rows = await connection.fetch(query, list(player_ids))
    return {player_id: (erased, coins_locked) for player_id, erased, coins_locked in rows}


async def add_subjects(connection: Connection, by_id: Mapping[str, str]) -> None:
    """The accounts must be locked first, or two calls for a new player could deadlock."""
    if by_id:
        await connection.execute(
            """INSERT INTO jiule_wallet.players SELECT * FROM unnest($1::text[], $2::text[])
               ORDER BY 1 ON CONFLICT DO NOTHING""",
            list(by_id),
            list(by_id.values()),
        )


async def update(connection: Connection, news: Sequence[RecordNewsRequest.News]) -> None:
    """A player of whom there is nothing to remember gets no row."""
    latest = sorted({one.player_id: one for one in news}.items())
    await connection.execute(
        """INSERT INTO jiule_wallet.players
           SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[], $4::boolean[])
                         AS new (id, subject, coins_locked, erased)
           WHERE subject IS NOT NULL OR coins_locked OR erased
              OR EXISTS (SELECT FROM jiule_wallet.players WHERE id = new.id OFFSET 0)
           ON CONFLICT (id) DO UPDATE
           SET subject = CASE WHEN NOT (players.erased OR excluded.erased)
                              THEN coalesce(excluded.subject, players.subject) END,
               coins_locked = excluded.coins_locked, erased = players.erased OR excluded.erased""",
        [player_id for player_id, _ in latest],
        [one.subject or None for _, one in latest],
        [one.coins_locked for _, one in latest],
        [one.erased for _, one in latest],
    )


async def add_changes(
    connection: Connection, news: Sequence[RecordNewsRequest.News]
) -> list[pb.PlayerChange]:
    """Puts them in the feed, and returns those that were not there yet."""
    rows = await connection.fetch(
        """WITH added AS (
               INSERT INTO jiule_wallet.transfers (key, kind, player_id, created_at_ms)
               SELECT concat_ws(':', kind, player_id, id), kind, player_id, jiule_wallet.now_ms()
               FROM unnest($1::bigint[], $2::text[], $3::text[]) AS news (id, kind, player_id)
               WHERE kind <> '' ORDER BY id ON CONFLICT (key) DO NOTHING RETURNING *),
           fed AS (INSERT INTO jiule_wallet.feed SELECT id FROM added)
           SELECT key, kind, player_id, created_at_ms FROM added ORDER BY id""",
        [one.id for one in news],
        [one.kind for one in news],
        [one.player_id for one in news],
    )
    return [pb.PlayerChange(**row) for row in rows]
