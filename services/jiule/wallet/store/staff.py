"""The SQL of stored operators, and of what operators have moved in the last day."""

from typing import Final

from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import optional_field
from jiule.v1.staff_pb2 import Operator

NOTED_WITHIN_MS: Final = 5000

_MINUTES_IN_A_DAY: Final = 1440
_COLUMNS: Final = """name, scope, ceiling, daily_ceiling, expires_at_ms, added_by,
    CASE WHEN sub IS NULL THEN 'api' ELSE 'sign_in' END AS source,
    CASE WHEN removed THEN 'removed' WHEN expires_at_ms <= jiule_wallet.now_ms() THEN 'expired'
         ELSE 'active' END AS state"""


async def take_turn(connection: Connection) -> None:
    """So that two who remove each other at once do not both succeed, nor two add one name."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('staff', 8))")


async def with_hash(connection: Connection, token_sha256: str) -> Operator | None:
    query = f"SELECT {_COLUMNS} FROM jiule_wallet.operator_tokens WHERE token_sha256 = $1"
    row = await connection.fetchrow(query, token_sha256)
    return None if row is None else Operator(**row)


async def newest(connection: Connection, name: str | None = None) -> list[Operator]:
    """The newest token of each name, or of that one."""
    rows = await connection.fetch(
        f"""SELECT DISTINCT ON (name) {_COLUMNS} FROM jiule_wallet.operator_tokens
            WHERE $1::text IS NULL OR name = $1 ORDER BY name, removed, added_at_ms DESC""",
        name,
    )
    return [Operator(**row) for row in rows]


async def name_of(connection: Connection, sub: str) -> str | None:
    query = "SELECT name FROM jiule_wallet.operator_tokens WHERE sub = $1 LIMIT 1"
    name: str | None = await connection.fetchval(query, sub)
    return name


async def add(
    connection: Connection, token_sha256: str, operator: Operator, sub: str | None = None
) -> None:
    """Also forgets the same person's sessions that have expired."""
    await connection.execute(
        """WITH old AS (DELETE FROM jiule_wallet.operator_tokens
                        WHERE sub = $3 AND expires_at_ms < jiule_wallet.now_ms())
           INSERT INTO jiule_wallet.operator_tokens
               (token_sha256, name, sub, scope, ceiling, daily_ceiling, added_by, expires_at_ms)
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8)""",
        token_sha256,
        operator.name,
        sub,
        operator.scope,
        *(
            optional_field(operator, name)
            for name in ("ceiling", "daily_ceiling", "added_by", "expires_at_ms")
        ),
    )


async def remove(connection: Connection, name: str) -> None:
    query = "UPDATE jiule_wallet.operator_tokens SET removed = true WHERE name = $1"
    await connection.execute(query, name)


async def note_use(connection: Connection, name: str) -> None:
    await connection.execute(
        """INSERT INTO jiule_wallet.operator_uses SELECT $1, jiule_wallet.now_ms()
           WHERE NOT EXISTS (SELECT FROM jiule_wallet.operator_uses
                             WHERE name = $1 AND at_ms > jiule_wallet.now_ms() - $2)
           ON CONFLICT (name) DO UPDATE SET at_ms = excluded.at_ms""",
        name,
        NOTED_WITHIN_MS,
    )


async def forget_use(connection: Connection, name: str) -> None:
    await connection.execute("DELETE FROM jiule_wallet.operator_uses WHERE name = $1", name)


async def last_uses(connection: Connection) -> dict[str, int]:
    rows = await connection.fetch("SELECT name, at_ms FROM jiule_wallet.operator_uses")
    return {row["name"]: row["at_ms"] for row in rows}


async def lock_moved(connection: Connection, operator: str) -> None:
    """It is taken after any account, and in the order of the names."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 9))", operator)


async def moved_in_a_day(connection: Connection, operator: str) -> int:
    coins = await connection.fetchval(
        """SELECT sum(coins) FROM jiule_wallet.moved
           WHERE operator = $1 AND minute >= (SELECT jiule_wallet.now_ms() / 60000 - $2)""",
        operator,
        _MINUTES_IN_A_DAY,
    )
    return int(coins or 0)


async def add_moved(connection: Connection, operator: str, coins: int) -> None:
    await connection.execute(
        """WITH now AS (SELECT jiule_wallet.now_ms() / 60000 AS minute),
                old AS (DELETE FROM jiule_wallet.moved
                        WHERE operator = $1 AND minute < (SELECT minute - $3 FROM now))
           INSERT INTO jiule_wallet.moved SELECT $1, minute, $2 FROM now
           ON CONFLICT (operator, minute) DO UPDATE SET coins = moved.coins + $2""",
        operator,
        coins,
        _MINUTES_IN_A_DAY,
    )
