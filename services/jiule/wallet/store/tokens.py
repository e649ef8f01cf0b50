"""The SQL of operators' tokens."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from typing import Final

from jiule.runtime.postgres.database import Connection

_LOCK: Final = "hashtextextended('staff', 8)"


@dataclass(frozen=True, slots=True)
class Token:
    """The migration `011_who_holds_tokens.sql` explains the columns."""

    token_sha256: str
    name: str
    source: str
    scope: str
    ceiling: int | None = None
    daily_ceiling: int | None = None
    expires_at_ms: int | None = None
    added_by: str | None = None
    sub: str | None = None
    listed: bool = False
    since_ms: int = 0
    seen_by: list[str] = field(default_factory=list)
    known_as: list[str] = field(default_factory=list)
    added_at_ms: int = 0
    replaced_at_ms: int | None = None
    state: str = "active"


_GIVEN: Final = "added_at_ms", "replaced_at_ms", "state"
_WRITTEN: Final = [one.name for one in fields(Token) if one.name not in _GIVEN]
_READ: Final = f"""SELECT {", ".join(_WRITTEN)}, added_at_ms, replaced_at_ms,
    CASE WHEN removed OR parted THEN 'removed' WHEN restored THEN 'restored'
         WHEN replaced_at_ms <= jiule_wallet.now_ms() THEN 'replaced'
         WHEN expires_at_ms <= jiule_wallet.now_ms() THEN 'expired' ELSE 'active' END AS state
    FROM jiule_wallet.operator_tokens"""


async def lock_to_change(connection: Connection) -> None:
    """Before a change to who may move coins, or to whose coins may be moved.

    It waits for the transfers that have been judged, so none of them commits after the change.
    """
    await connection.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")


async def lock_to_judge(connection: Connection) -> None:
    """Holds such changes back. Wait for any account first, or they would wait for it too."""
    await connection.execute(f"SELECT pg_advisory_xact_lock_shared({_LOCK})")


async def with_hash(connection: Connection, token_sha256: str) -> Token | None:
    row = await connection.fetchrow(f"{_READ} WHERE token_sha256 = $1", token_sha256)
    return None if row is None else Token(**row)


async def kept(
    connection: Connection, name: str | None = None, *, with_parted: bool = False
) -> list[Token]:
    """Those of everybody who has not been removed, or of one. The newest come first."""
    rows = await connection.fetch(
        f"""{_READ} WHERE NOT removed AND ($2 OR NOT parted) AND ($1::text IS NULL OR name = $1)
            ORDER BY replaced_at_ms IS NOT NULL, added_at_ms DESC""",
        name,
        with_parted,
    )
    return [Token(**row) for row in rows]


async def was_used(connection: Connection, name: str) -> bool:
    query = "SELECT EXISTS (SELECT FROM jiule_wallet.operator_tokens WHERE name = $1)"
    return bool(await connection.fetchval(query, name))


async def newest_session(connection: Connection, sub: str) -> Token | None:
    query = f"{_READ} WHERE sub = $1 ORDER BY added_at_ms DESC LIMIT 1"
    row = await connection.fetchrow(query, sub)
    return None if row is None else Token(**row)


async def names_of(connection: Connection, names: Collection[str]) -> set[str]:
    """With every other name that the same people have."""
    query = "SELECT jiule_wallet.names_of(name) FROM unnest($1::text[]) AS name"
    return {name for (name,) in await connection.fetch(query, list(names))}


async def since_ms(connection: Connection, name: str) -> int:
    """What a new token with that name has for it."""
    found: int = await connection.fetchval(
        """SELECT coalesce(min(since_ms) FILTER (WHERE NOT removed),
                           CASE WHEN count(*) > 0 THEN jiule_wallet.now_ms() END, 0)
           FROM jiule_wallet.operator_tokens WHERE name = $1""",
        name,
    )
    return found


async def save(connection: Connection, token: Token) -> None:
    """One that was replaced stays so. Also forgets the same `sub`'s sessions that have expired."""
    columns, values = ", ".join(_WRITTEN), asdict(token)
    places = {name: f"${number}" for number, name in enumerate(_WRITTEN, 1)}
    await connection.execute(
        f"""WITH old AS (DELETE FROM jiule_wallet.operator_tokens
                         WHERE sub = {places["sub"]} AND expires_at_ms < jiule_wallet.now_ms())
            INSERT INTO jiule_wallet.operator_tokens ({columns})
            VALUES ({", ".join(places.values())}) ON CONFLICT (token_sha256)
            DO UPDATE SET ({columns}, removed, restored)
                        = ({", ".join(places.values())}, false, false)""",
        *(values[name] for name in _WRITTEN),
    )


async def remove(connection: Connection, tokens: Collection[Token]) -> None:
    await connection.execute(
        "UPDATE jiule_wallet.operator_tokens SET removed = true WHERE token_sha256 = ANY($1)",
        [one.token_sha256 for one in tokens],
    )


async def set_parted(connection: Connection, tokens: Collection[Token], parted: bool) -> None:
    await connection.execute(
        "UPDATE jiule_wallet.operator_tokens SET parted = $2 WHERE token_sha256 = ANY($1)",
        [one.token_sha256 for one in tokens],
        parted,
    )


async def replace(connection: Connection, tokens: Collection[Token], at_ms: int) -> None:
    """None lasts longer than it would have."""
    await connection.execute(
        """UPDATE jiule_wallet.operator_tokens SET replaced_at_ms = least(replaced_at_ms, $2)
           WHERE token_sha256 = ANY($1)""",
        [one.token_sha256 for one in tokens],
        at_ms,
    )


async def hold_restored(connection: Connection, *, for_good: bool) -> list[str]:
    """Stops all but those that the settings file lists. Says who then needs a new token."""
    names: list[str] = await connection.fetchval(
        """WITH held AS (
               UPDATE jiule_wallet.operator_tokens SET restored = true,
                   replaced_at_ms = CASE WHEN $1 THEN 0 ELSE replaced_at_ms END
               WHERE NOT (listed OR removed) RETURNING name, source)
           SELECT array(SELECT DISTINCT name FROM held WHERE source <> 'sign_in' ORDER BY 1)""",
        for_good,
    )
    return names


async def release_restored(connection: Connection) -> None:
    await connection.execute("UPDATE jiule_wallet.operator_tokens SET restored = false")
