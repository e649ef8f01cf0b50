"""Runs the checks in one snapshot, so that live play can never look like a fault."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

import asyncpg
from cachetools import TTLCache

from jiule.audit import coins, faults
from jiule.audit.faults import Fault, Subject
from jiule.audit.rounds import round_faults
from jiule.audit.scope import Marks, Scope, next_scope
from jiule.fairness.beacon import Chain
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.postgres.roles import AUDITED

_LONGEST_SECONDS: Final = 24 * 3600
_ROUNDS_AT_ONCE: Final = 50
_BETS_AT_ONCE: Final = 50_000
_LONG_LEDGERS_KEPT: Final = 100_000
_LONG_LEDGERS_KEPT_SECONDS: Final = 6 * 3600

Progress = Callable[[int, int], None]


@dataclass(slots=True)
class Report:
    rounds: int
    bets: int
    accounts: int
    faults: list[str] = field(default_factory=list)
    """Apart from those that an operator has examined."""
    examined: int = 0
    unrecorded: str = ""
    """Why the record of faults could not be brought up to date, as on a standby."""


class Auditor:
    """The first run checks everything, and each later one what `next_scope` chooses."""

    def __init__(self, database: Database, chain: Chain) -> None:
        self._database = database
        self._chain = chain
        self._marks: Marks | None = None
        self._ran_at = 0.0
        self._suspects: set[Subject] = set()
        self._known: TTLCache[str, coins.Known] = TTLCache(
            _LONG_LEDGERS_KEPT, _LONG_LEDGERS_KEPT_SECONDS
        )

    async def run(self, progress: Progress = lambda done, total: None) -> Report:
        began = time.monotonic()
        try:
            async with self._database.transaction(_LONGEST_SECONDS, snapshot=True) as connection:
                await _check_migrated(connection)
                records = await faults.standing(connection)
                coins.forget_doubted(self._known, records)
                if self._marks is None:
                    scope, marks = Scope(), await Marks.now(connection)
                else:
                    # A fault stays in view, run after run, until it is put right or examined.
                    suspects = self._suspects | {
                        one.subject for one in records if not one.is_examined
                    }
                    scope, marks = await next_scope(
                        connection, self._marks, began - self._ran_at, suspects
                    )
                found, report = await self._check(connection, scope, progress)
        except (asyncpg.UndefinedTableError, asyncpg.InvalidSchemaNameError):
            raise SetupError("the services have never run on this database") from None
        except asyncpg.InsufficientPrivilegeError as error:
            raise SetupError(f"the audit's role cannot read the books: {error}") from None
        unexamined = faults.unexamined(found, records)
        self._marks, self._ran_at, self._suspects = (
            marks,
            began,
            {one.subject for one in unexamined},
        )
        report.faults = [one.words for one in unexamined]
        report.examined = len(found) - len(unexamined)
        try:
            await faults.record(self._database, found, records, scope.has)
        except (Unavailable, asyncpg.SyntaxOrAccessError) as error:
            report.unrecorded = str(error)
        return report

    async def _check(
        self, connection: Connection, scope: Scope, progress: Progress
    ) -> tuple[list[Fault], Report]:
        round_ids, transfer_ids, account_ids = scope
        found = await coins.transfer_faults(connection, transfer_ids)
        found += await coins.checkpoint_faults(connection)
        found += await coins.missing_accounts(connection, transfer_ids, account_ids)
        found += await coins.account_faults(connection, account_ids, self._known)
        rounds = await connection.fetch(
            """SELECT id, bet_count FROM jiule_wallet.rounds
               WHERE $1::bigint[] IS NULL OR id = ANY($1) ORDER BY id""",
            round_ids,
        )
        done = 0
        for some in _batches(rounds):
            found += await round_faults(connection, some, self._chain)
            done += len(some)
            progress(done, len(rounds))
            await asyncio.sleep(0)
        count = "SELECT count(*) FROM jiule_wallet.accounts"
        accounts = await connection.fetchval(count) if account_ids is None else len(account_ids)
        return found, Report(len(rounds), sum(row["bet_count"] for row in rounds), accounts)


async def _check_migrated(connection: Connection) -> None:
    """Books of another shape would be misread. The audit changes nothing, so it cannot migrate."""
    await releases.refuse_newer(connection)
    for name in AUDITED:
        if releases.scripts_of(name).keys() - await releases.applied(connection, name):
            raise SetupError(
                "the database is from an earlier release, and must be migrated first: "
                "start the services on it, with `jiule up` or `jiule serve`"
            )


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
