"""The SQL of operators' work on players, and of the log of their actions."""

from collections.abc import Sequence
from typing import Final

from asyncpg import Record

from jiule.gateway.identity import store as identities
from jiule.gateway.identity.subjects import links, subjects_of
from jiule.rules.players import external_id
from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import player_to_wire
from jiule.v1 import books_pb2
from jiule.v1 import operator_pb2 as pb

_CREATED_AT_MS: Final = "(extract(epoch FROM created_at) * 1000)::bigint AS created_at_ms"
_PROFILES: Final = f"""SELECT players.*, subject, {_CREATED_AT_MS}
    FROM jiule_gateway.players LEFT JOIN jiule_gateway.subjects ON player_id = id"""


def _profile(row: Record) -> pb.Profile:
    keys = "username", "suspended", "erased", "created_at_ms", "subject"
    profile = pb.Profile(player=player_to_wire(row["id"]), **{key: row[key] for key in keys})
    if row["suspended"]:
        profile.coins_locked = row["coins_locked"]
    profile.player.name = row["name"]
    return profile


async def profile(connection: Connection, player_id: str) -> pb.Profile | None:
    row = await connection.fetchrow(f"{_PROFILES} WHERE id = $1", player_id)
    return _profile(row) if row else None


async def profiles_after(connection: Connection, player_id: str, limit: int) -> list[pb.Profile]:
    """By id, so that a player who is renamed between pages is still listed once."""
    rows = await connection.fetch(
        f"{_PROFILES} WHERE id > $1 ORDER BY id LIMIT $2", player_id, limit
    )
    return list(map(_profile, rows))


async def find(connection: Connection, query: str, cursor: str, limit: int) -> pb.ProfileList:
    """Exact matches come first, and then names that start with the query, in order."""
    exact = []
    if query and not cursor:
        linked = await links(connection, [query, external_id(query)])
        exact = await connection.fetch(
            f"{_PROFILES} WHERE id = ANY($1::text[]) OR username = $2",
            [query, *(link.player_id for link in linked)],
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


async def add_absent(connection: Connection, player_id: str) -> None:
    """Makes a row for a user who has never visited, so that they can be suspended or erased."""
    await connection.execute(
        """INSERT INTO jiule_gateway.players (id, name, visited)
           SELECT player_id, '', false FROM jiule_gateway.subjects WHERE player_id = $1
           ON CONFLICT DO NOTHING""",
        player_id,
    )


async def set_suspended(
    connection: Connection, player_id: str, suspended: bool, coins_locked: bool | None
) -> None:
    """With None, a player who is already suspended keeps the choice that was made then."""
    await add_absent(connection, player_id)
    if not await connection.fetchval(
        """UPDATE jiule_gateway.players
           SET suspended = $2, coins_locked = coalesce($3, suspended AND coins_locked)
           WHERE id = $1 RETURNING true""",
        player_id,
        suspended,
        coins_locked,
    ):
        raise NotFound("there is no such player")
    await identities.note_change(connection, player_id)


async def erase(connection: Connection, player_id: str) -> None:
    await add_absent(connection, player_id)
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


async def annotate(
    connection: Connection,
    lines: Sequence[books_pb2.ReadLedgerResponse.Line],
    changes: Sequence[books_pb2.PlayerChange] = (),
) -> None:
    """Adds what the wallet does not keep: each player's `sub`, and each transfer's reason."""
    ids = {line.account_id for line in lines} | {change.player_id for change in changes}
    subjects = await subjects_of(connection, ids)
    # The first try that may have gone through is the one that counts.
    rows = await connection.fetch(
        """SELECT operator, nullif(detail, '')::jsonb ->> 'key', reason
           FROM jiule_gateway.operator_actions
           WHERE action = 'transfer' AND nullif(detail, '')::jsonb ->> 'key' = ANY($1::text[])
             AND coalesce(outcome, '') IN ('', 'done') ORDER BY id DESC""",
        list({line.operator_key for line in lines if line.operator}),
    )
    reasons = {(operator, key): reason for operator, key, reason in rows}
    for line in lines:
        if line.account_id in subjects:
            line.subject = subjects[line.account_id]
        if (line.operator, line.operator_key) in reasons:
            line.reason = reasons[line.operator, line.operator_key]
    for change in changes:
        if change.player_id in subjects:
            change.subject = subjects[change.player_id]
