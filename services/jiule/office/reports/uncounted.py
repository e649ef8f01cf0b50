"""Finds the settled rounds that a running total has yet to take in.

Most of the work is for each player, however many of their rounds it covers. So a large table's
rounds are left to gather, and are counted together just after one of them has been paid.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Final

from asyncpg import Record

from jiule.runtime.postgres.database import Connection, fetch_one

_MOST_ROUNDS: Final = 500
_MOST_BETS: Final = 250_000
_LARGE_BETS: Final = 2000
_ROUNDS_TOGETHER: Final = 5
_LONGEST_WAIT_MS: Final = 150_000
_EVERY_TABLE_SECONDS: Final = 300

_EVERY_TABLE: Final = """
    WITH RECURSIVE tables (id) AS (
        SELECT min(table_id) FROM jiule_wallet.rounds
        UNION ALL SELECT (SELECT min(table_id) FROM jiule_wallet.rounds WHERE table_id > tables.id)
                  FROM tables WHERE id IS NOT NULL)
    SELECT array(SELECT id FROM tables WHERE id IS NOT NULL)"""


@dataclass(slots=True)
class Batch:
    by_day: dict[int, list[int]] = field(default_factory=dict)
    """The rounds' ids."""
    bets: int = 0
    left_from_ms: int | None = None
    """When the first of the rounds that were left closed."""
    is_full: bool = False


class Uncounted:
    def __init__(self, marks: str) -> None:
        """`marks` is the table of each table's last counted round."""
        self._marks = f"jiule_wallet.{marks}"
        self._table_ids: set[str] = set()
        """Those that may have a round which was opened by `_after_id`, and is not counted."""
        self._after_id = 0
        self._every_table_at = 0.0

    async def take(
        self,
        connection: Connection,
        day_at: Callable[[int], int],
        now_ms: int,
        *,
        since_ms: int = -1,
        at_once: bool = False,
    ) -> Batch:
        """Marks them as counted, oldest first. Only one replica may do so at a time."""
        rounds = await self._find(connection, since_ms)
        batch, through = Batch(is_full=len(rounds) == _MOST_ROUNDS), {}
        gathering = set() if at_once or batch.is_full else _gathering(rounds, now_ms)
        for round_id, table_id, round, closes_at_ms, bet_count in rounds:
            if table_id not in gathering and batch.bets < _MOST_BETS:
                batch.by_day.setdefault(day_at(closes_at_ms), []).append(round_id)
                through[table_id] = round
                batch.bets += bet_count
            else:
                batch.is_full |= table_id not in gathering
                batch.left_from_ms = batch.left_from_ms or max(1, closes_at_ms)
        if batch.is_full and not batch.left_from_ms:
            batch.left_from_ms = max(1, rounds[-1]["closes_at_ms"])
        if through:
            await connection.execute(
                f"""INSERT INTO {self._marks} SELECT * FROM unnest($1::text[], $2::bigint[])
                    ON CONFLICT (table_id) DO UPDATE SET round = excluded.round""",
                list(through),
                list(through.values()),
            )
        if batch.bets > _LARGE_BETS:
            await connection.execute("SET LOCAL work_mem = '64MB'")
        return batch

    async def _find(self, connection: Connection, since_ms: int) -> list[Record]:
        """It looks at the tables that are playing, and now and then at all, to be sure."""
        if time.monotonic() >= self._every_table_at:
            self._after_id = await connection.fetchval(
                "SELECT coalesce(max(id), 0) FROM jiule_wallet.rounds"
            )
            self._table_ids = set(await connection.fetchval(_EVERY_TABLE))
            self._every_table_at = time.monotonic() + _EVERY_TABLE_SECONDS
        last_id, new_ids, open_ids = await fetch_one(
            connection,
            """SELECT coalesce(max(id), $1), coalesce(array_agg(DISTINCT table_id), '{}'),
                      array(SELECT table_id FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL)
               FROM jiule_wallet.rounds WHERE id > $1""",
            self._after_id,
        )
        table_ids = self._table_ids.union(new_ids, open_ids)
        rounds = await connection.fetch(
            f"""SELECT new.* FROM unnest($1::text[]) AS asked (id),
                LATERAL (SELECT id, table_id, round, closes_at_ms, bet_count
                         FROM jiule_wallet.rounds
                         WHERE table_id = asked.id AND settled_at_ms IS NOT NULL
                           AND round > coalesce((SELECT round FROM {self._marks}
                                                 WHERE table_id = asked.id), 0)
                           AND closes_at_ms > $2
                         ORDER BY round LIMIT $3) AS new
                ORDER BY new.id LIMIT $3""",
            list(table_ids),
            since_ms,
            _MOST_ROUNDS,
        )
        if len(rounds) < _MOST_ROUNDS:
            table_ids = {*open_ids, *(one["table_id"] for one in rounds)}
        self._table_ids, self._after_id = table_ids, last_id
        return rounds


def _gathering(rounds: list[Record], now_ms: int) -> set[str]:
    of_table, found = itemgetter("table_id"), set()
    for table_id, group in groupby(sorted(rounds, key=of_table), of_table):
        own = list(group)
        is_large = sum(one["bet_count"] for one in own) > _LARGE_BETS
        is_recent = now_ms < own[0]["closes_at_ms"] + _LONGEST_WAIT_MS
        if is_large and is_recent and len(own) < _ROUNDS_TOGETHER:
            found.add(table_id)
    return found
