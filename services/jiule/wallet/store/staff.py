"""The SQL of when operators were last seen, and of what they have moved in the last day."""

from typing import Final

from jiule.runtime.postgres.database import Connection

NOTED_WITHIN_MS: Final = 5000

_MINUTES_IN_A_DAY: Final = 1440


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
    """It is taken after any account, and in the order of each person's least name."""
    await connection.execute(
        """SELECT pg_advisory_xact_lock(hashtextextended(min(name COLLATE "C"), 9))
           FROM jiule_wallet.names_of($1) AS name""",
        operator,
    )


async def moved_in_a_day(connection: Connection, operator: str) -> int:
    """Under any of that person's names."""
    coins = await connection.fetchval(
        """SELECT sum(coins) FROM jiule_wallet.moved
           WHERE operator = ANY (array(SELECT jiule_wallet.names_of($1)))
             AND minute >= (SELECT jiule_wallet.now_ms() / 60000 - $2)""",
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
