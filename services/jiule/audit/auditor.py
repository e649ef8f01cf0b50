"""Runs the checks in one snapshot, so that live play can never look like a fault."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import asyncpg
from cachetools import TTLCache

from jiule.audit.coins import Known, account_faults, transfer_faults
from jiule.audit.rounds import round_faults
from jiule.fairness.beacon import Chain
from jiule.runtime.errors import SetupError
from jiule.runtime.postgres.database import Connection, Database, fetch_one

_LONGEST_SECONDS: Final = 24 * 3600
_ROUNDS_AT_ONCE: Final = 50
_BETS_AT_ONCE: Final = 50_000
_IDLE_ACCOUNTS_A_RUN: Final = 2000
_LONG_LEDGERS_KEPT: Final = 100_000
_LONG_LEDGERS_KEPT_SECONDS: Final = 6 * 3600


@dataclass(frozen=True, slots=True)
class Report:
    rounds: int
    bets: int
    accounts: int
    faults: list[str]


class Auditor:
    """The first run checks everything. After a clean one, the next checks what has changed."""

    def __init__(self, database: Database, chain: Chain) -> None:
        self._database = database
        self._chain = chain
        self._feed_position: int | None = None
        self._rounds_from = 0
        self._known: TTLCache[str, Known] = TTLCache(_LONG_LEDGERS_KEPT, _LONG_LEDGERS_KEPT_SECONDS)
        self._swept_to = self._sweeping_to = ""

    async def run(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Report:
        try:
            async with self._database.transaction(_LONGEST_SECONDS, snapshot=True) as connection:
                return await self._run(connection, progress)
        except (asyncpg.UndefinedTableError, asyncpg.InvalidSchemaNameError):
            raise SetupError("the services have never run on this database") from None
        except asyncpg.InsufficientPrivilegeError as error:
            raise SetupError(f"the audit's role cannot read the books: {error}") from None

    async def _run(self, connection: Connection, progress: Callable[[int, int], None]) -> Report:
        transfer_ids, account_ids = await self._changed(connection)
        faults = await transfer_faults(connection, transfer_ids)
        faults += await account_faults(connection, account_ids, self._known)
        rounds = await connection.fetch(
            "SELECT id, bet_count FROM jiule_wallet.rounds WHERE id >= $1 ORDER BY id",
            self._rounds_from,
        )
        done = 0
        for round_ids in _batches(rounds):
            faults += await round_faults(connection, round_ids, self._chain)
            done += len(round_ids)
            progress(done, len(rounds))
            await asyncio.sleep(0)
        marks = await fetch_one(
            connection,
            """SELECT (SELECT coalesce(max(position), 0) FROM jiule_wallet.feed) AS position,
                      (SELECT count(*) FROM jiule_wallet.accounts) AS accounts,
                      -- From a minute back too, since a round with a lower id may yet commit.
                      -- The `+ 0` keeps each from walking up through every round by its id.
                      least((SELECT min(id + 0) FROM jiule_wallet.rounds
                             WHERE settled_at_ms IS NULL),
                            (SELECT min(id + 0) FROM jiule_wallet.rounds WHERE closes_at_ms >
                                 extract(epoch FROM now())::bigint * 1000 - 60000),
                            (SELECT max(id) FROM jiule_wallet.rounds)) AS rounds_from""",
        )
        # A fault stays in view, run after run, until it is put right.
        if not faults:
            self._feed_position, self._rounds_from = marks["position"], marks["rounds_from"] or 0
            self._swept_to = self._sweeping_to
        accounts = marks["accounts"] if account_ids is None else len(account_ids)
        return Report(len(rounds), sum(row["bet_count"] for row in rounds), accounts, faults)

    async def _changed(self, connection: Connection) -> tuple[list[int] | None, list[str] | None]:
        """The new transfers and their accounts, and a slice of the idle accounts in turn."""
        self._sweeping_to = ""
        if self._feed_position is None:
            return None, None
        transfer_ids = await connection.fetchval(
            """SELECT array(SELECT transfer_id FROM jiule_wallet.feed
                            WHERE position > $1 OR position IS NULL)""",
            self._feed_position,
        )
        busy, idle = await fetch_one(
            connection,
            """SELECT array(SELECT DISTINCT account_id FROM jiule_wallet.entries
                            WHERE transfer_id = ANY($1::bigint[])),
                      array(SELECT id FROM jiule_wallet.accounts WHERE id > $2
                            ORDER BY id LIMIT $3)""",
            transfer_ids,
            self._swept_to,
            _IDLE_ACCOUNTS_A_RUN,
        )
        self._sweeping_to = idle[-1] if len(idle) == _IDLE_ACCOUNTS_A_RUN else ""
        return transfer_ids, list({*busy, *idle})


def _batches(rounds: Sequence[asyncpg.Record]) -> Iterator[list[int]]:
    batch: list[int] = []
    bets = 0
    for round_id, bet_count in rounds:
        batch.append(round_id)
        bets += bet_count
        if len(batch) >= _ROUNDS_AT_ONCE or bets >= _BETS_AT_ONCE:
            yield batch
            batch, bets = [], 0
    if batch:
        yield batch
