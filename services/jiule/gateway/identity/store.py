"""The SQL of players and sessions."""

from collections.abc import Collection, Sequence

from asyncpg import Record

from jiule.runtime.postgres.database import Connection


async def add_player(connection: Connection, player_id: str, name: str) -> None:
    """For an operator's player, the name in each new token replaces the last."""
    await connection.execute(
        """INSERT INTO jiule_gateway.players (id, name) VALUES ($1, $2)
           ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE NOT players.erased""",
        player_id,
        name,
    )


async def standing(connection: Connection, asked: Sequence[tuple[str, str | None]]) -> list[Record]:
    """For each player and session: the player's row, if any, and whether the session is live."""
    return await connection.fetch(
        """SELECT name, username, suspended, erased,
                  session_id IS NULL OR sessions.id IS NOT NULL AS live
           FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS asked (id, session_id, number)
           LEFT JOIN jiule_gateway.players USING (id)
           LEFT JOIN jiule_gateway.sessions ON sessions.id = session_id
           ORDER BY number""",
        [player_id for player_id, _ in asked],
        [session_id for _, session_id in asked],
    )


async def names(connection: Connection, player_ids: Collection[str]) -> dict[str, str]:
    rows = await connection.fetch(
        "SELECT id, name FROM jiule_gateway.players WHERE id = ANY($1::text[])", list(player_ids)
    )
    return {row["id"]: row["name"] for row in rows}


async def by_username(connection: Connection, username: str) -> Record | None:
    query = "SELECT * FROM jiule_gateway.players WHERE username = $1"
    return await connection.fetchrow(query, username)


async def set_password(
    connection: Connection, player_id: str, username: str, password_hash: str
) -> None:
    await connection.execute(
        """UPDATE jiule_gateway.players SET username = $2, password_hash = $3
           WHERE id = $1 AND NOT erased""",
        player_id,
        username,
        password_hash,
    )


async def add_session(
    connection: Connection, session_id: str, player_id: str, secret_sha256: bytes, days: int
) -> None:
    await connection.execute(
        "INSERT INTO jiule_gateway.sessions VALUES ($1, $2, $3, now() + make_interval(days => $4))",
        session_id,
        player_id,
        secret_sha256,
        days,
    )


async def extend_session(
    connection: Connection, session_id: str, secret_sha256: bytes, days: int
) -> Record | None:
    return await connection.fetchrow(
        """UPDATE jiule_gateway.sessions SET expires_at = now() + make_interval(days => $3)
           FROM jiule_gateway.players
           WHERE sessions.id = $1 AND secret_sha256 = $2 AND expires_at > now()
             AND players.id = player_id
           RETURNING player_id, suspended""",
        session_id,
        secret_sha256,
        days,
    )


async def end_session(connection: Connection, player_id: str, session_id: str) -> None:
    await connection.execute("DELETE FROM jiule_gateway.sessions WHERE id = $1", session_id)
    await note_change(connection, player_id)


async def end_other_sessions(connection: Connection, player_id: str, kept_id: str | None) -> None:
    await connection.execute(
        "DELETE FROM jiule_gateway.sessions WHERE player_id = $1 AND id IS DISTINCT FROM $2",
        player_id,
        kept_id,
    )
    await note_change(connection, player_id)


async def note_change(connection: Connection, player_id: str) -> None:
    await connection.execute("INSERT INTO jiule_gateway.changes (player_id) VALUES ($1)", player_id)


async def recent_changes(connection: Connection, seconds: float) -> dict[int, str]:
    rows = await connection.fetch(
        """SELECT id, player_id FROM jiule_gateway.changes
           WHERE created_at > now() - make_interval(secs => $1)""",
        seconds,
    )
    return {row["id"]: row["player_id"] for row in rows}


async def drop_expired(connection: Connection) -> None:
    await connection.execute(
        """DELETE FROM jiule_gateway.changes WHERE created_at < now() - interval '1 hour';
           DELETE FROM jiule_gateway.sessions WHERE id IN (
               SELECT id FROM jiule_gateway.sessions WHERE expires_at < now()
               LIMIT 5000 FOR UPDATE SKIP LOCKED)"""
    )
