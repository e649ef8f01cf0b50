"""Counts the people and the bots who are online, at every gateway together."""

import asyncio
from collections.abc import Collection
from typing import Final

from jiule.rules.players import PlayerKind
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.retried import Retried
from jiule.v1.operator_pb2 import Health

_EVERY_MS: Final = 5000
_WRITTEN_WITHIN_MS: Final = 1500
_KEPT_MS: Final = 3_600_000


async def count_for_ever(database: Database, player_ids: Collection[str], retried: Retried) -> None:
    """`player_ids` is read as it changes."""
    at_ms, bot = 0, str(PlayerKind.BOT)
    while True:
        await asyncio.sleep((_EVERY_MS - now_ms() % _EVERY_MS) / 1000)
        before, at_ms = at_ms, round(now_ms() / _EVERY_MS) * _EVERY_MS
        if at_ms == before or not player_ids:
            continue
        bots = sum(one.startswith(bot) for one in player_ids)
        counts = len(player_ids) - bots, bots
        with retried:
            async with database.statements() as connection:
                await connection.execute(
                    """WITH old AS (DELETE FROM jiule_gateway.head_counts WHERE at_ms < $1)
                       INSERT INTO jiule_gateway.head_counts AS others VALUES ($2, $3, $4)
                       ON CONFLICT (at_ms) DO UPDATE
                       SET people = others.people + $3, bots = others.bots + $4""",
                    at_ms - _KEPT_MS,
                    at_ms,
                    *counts,
                )


def _complete_at_ms() -> int:
    """Of the newest count to which every gateway has added its own."""
    return (now_ms() - _WRITTEN_WITHIN_MS) // _EVERY_MS * _EVERY_MS


async def newest(connection: Connection) -> Health.HeadCount:
    """The larger of the last two, since a busy gateway may be late with its part."""
    at_ms = _complete_at_ms()
    query = """SELECT * FROM jiule_gateway.head_counts WHERE at_ms IN ($1, $2)
               ORDER BY people + bots DESC, at_ms DESC"""
    row = await connection.fetchrow(query, at_ms, at_ms - _EVERY_MS)
    return Health.HeadCount(**(row or {"at_ms": at_ms}))


async def by_minute(connection: Connection, from_ms: int) -> list[Health.HeadCount]:
    rows = await connection.fetch(
        """SELECT at_ms / 60000 * 60000 AS at_ms, max(people) AS people, max(bots) AS bots
           FROM jiule_gateway.head_counts WHERE at_ms BETWEEN $1 AND $2 GROUP BY 1 ORDER BY 1""",
        from_ms,
        _complete_at_ms(),
    )
    return [Health.HeadCount(**row) for row in rows]
