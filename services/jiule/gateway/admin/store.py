"""The SQL of operators' work on players, and of the log of their actions."""

from typing import Final

from asyncpg import Record

from jiule.gateway.identity import store as identities
from jiule.rules.players import external_id
from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import player_to_wire
from jiule.v1 import operator_pb2 as pb

_CREATED_AT_MS: Final = "(extract(epoch FROM created_at) * 1000)::bigint AS created_at_ms"
_PROFILES: Final = f"SELECT *, {_CREATED_AT_MS} FROM jiule_gateway.players"


def _profile(row: Record) -> pb.Profile:
    fields = {key: row[key] for key in ("username", "suspended", "erased", "created_at_ms")}
    profile = pb.Profile(player=player_to_wire(row["id"]), **fields)
    profile.player.name = row["name"]
    return profile


async def profile(connection: Connection, player_id: str) -> pb.Profile | None:
    row = await connection.fetchrow(f"{_PROFILES} WHERE id = $1", player_id)
    return _profile(row) if row else None


async def find(connection: Connection, query: str, cursor: str, limit: int) -> pb.ProfileList:
    """Exact matches come first, and then names that start with the query, in order."""
    exact = []
    if query and not cursor:
        exact = await connection.fetch(
            f"{_PROFILES} WHERE id IN ($1, $2) OR username = $3",
            query,
            external_id(query),
            query.casefold(),
        )
    after_id, _, after_name = cursor.partition("~")
    named = await connection.fetch(
        f"""{_PROFILES} WHERE name >= $1 AND name < $1 || U&'\\+10FFFF' AND (name, id) > ($2, $3)
            ORDER BY name, id LIMIT $4""",
        query,
        after_name,
        after_id,
        limit,
    )
    return pb.ProfileList(
        profiles=map(_profile, {row["id"]: row for row in [*exact, *named]}.values()),
        cursor=f"{named[-1]['id']}~{named[-1]['name']}" if len(named) == limit else "",
    )


async def set_suspended(connection: Connection, player_id: str, suspended: bool) -> None:
    query = "UPDATE jiule_gateway.players SET suspended = $2 WHERE id = $1 RETURNING true"
    if not await connection.fetchval(query, player_id, suspended):
        raise NotFound("there is no such player")
    await identities.note_change(connection, player_id)


async def erase(connection: Connection, player_id: str) -> None:
    if not await connection.fetchval(
        """UPDATE jiule_gateway.players
           SET name = '', username = NULL, password_hash = NULL, avatar = NULL, erased = true
           WHERE id = $1 RETURNING true""",
        player_id,
    ):
        raise NotFound("there is no such player")
    await identities.end_other_sessions(connection, player_id, None, identities.Ending.ERASED)


async def begin_action(connection: Connection, action: pb.OperatorAction) -> int:
    action_id: int = await connection.fetchval(
        """INSERT INTO jiule_gateway.operator_actions (operator, action, subject, detail, reason)
           VALUES ($1, $2, $3, $4, $5) RETURNING id""",
        action.operator,
        action.action,
        action.subject,
        action.detail,
        action.reason,
    )
    return action_id


async def end_action(connection: Connection, action_id: int, outcome: str) -> None:
    query = "UPDATE jiule_gateway.operator_actions SET outcome = $2 WHERE id = $1"
    await connection.execute(query, action_id, outcome)


async def actions(connection: Connection, before: int, limit: int) -> pb.OperatorActionList:
    rows = await connection.fetch(
        f"""SELECT id, operator, action, subject, detail, reason, outcome, {_CREATED_AT_MS}
            FROM jiule_gateway.operator_actions WHERE id < $1 ORDER BY id DESC LIMIT $2""",
        before,
        limit,
    )
    return pb.OperatorActionList(
        actions=[pb.OperatorAction(**row) for row in rows],
        next=rows[-1]["id"] if len(rows) == limit else 0,
    )
