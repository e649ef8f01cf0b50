"""The SQL of where players have signed in. A place is an address or a browser, and is hashed."""

from typing import Final

from jiule.runtime.postgres.database import Connection

_MOST_KEPT: Final = 20


async def add(connection: Connection, player_id: str, places: list[str]) -> None:
    """Only for a player who has a password. The oldest make room."""
    await connection.execute(
        """WITH seen AS (
               INSERT INTO jiule_gateway.known_places
               SELECT id, jiule_gateway.digest_of(id || place)
               FROM jiule_gateway.players, unnest($2::text[]) AS place
               WHERE id = $1 AND username IS NOT NULL
               ON CONFLICT (player_id, digest) DO UPDATE SET seen_at = now() RETURNING digest)
           DELETE FROM jiule_gateway.known_places WHERE player_id = $1 AND digest IN (
               SELECT digest FROM jiule_gateway.known_places
               WHERE player_id = $1 AND digest NOT IN (SELECT digest FROM seen)
               ORDER BY seen_at DESC OFFSET $3)""",
        player_id,
        places,
        _MOST_KEPT - len(places),
    )


async def first_known(connection: Connection, username: str, places: list[str]) -> str | None:
    found: str | None = await connection.fetchval(
        """SELECT place FROM unnest($2::text[]) WITH ORDINALITY AS asked (place, number),
                             jiule_gateway.players JOIN jiule_gateway.known_places ON player_id = id
           WHERE username = $1 AND digest = jiule_gateway.digest_of(id || place)
           ORDER BY number LIMIT 1""",
        username,
        places,
    )
    return found


async def forget(connection: Connection, player_id: str) -> None:
    query = "DELETE FROM jiule_gateway.known_places WHERE player_id = $1"
    await connection.execute(query, player_id)
