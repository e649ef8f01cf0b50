"""Chooses what a pass checks: what is new, what was wrong, and the next slice of all the rest."""

import math
from collections.abc import Collection
from typing import Final, NamedTuple, Self

from jiule.audit.faults import Subject
from jiule.runtime.postgres.database import Connection, fetch_one

CYCLE_SECONDS: Final = 12 * 3600
"""The slices cover everything in this time, or sooner."""

# A round with a lower id than these may yet commit.
_RECENT_MS: Final = 60_000
_LEAST_ROUNDS: Final = 100
_LEAST_TRANSFERS: Final = 200
_LEAST_ACCOUNTS: Final = 2000
# The rounds beyond those that are due stop at this many bets.
_SPARE_BETS: Final = 20_000


class Marks(NamedTuple):
    """How far the passes have got."""

    feed_position: int
    rounds_from: int
    """The rounds from this id on may still change."""
    old_round: int = 0
    old_transfer: int = 0
    old_account: str = ""
    """Where the last slice of each ended."""

    @classmethod
    async def now(cls, connection: Connection) -> Self:
        position, rounds_from = await fetch_one(
            connection,
            """SELECT (SELECT coalesce(max(position), 0) FROM jiule_wallet.feed),
                      -- The `+ 0` keeps each from walking up through every round by its id.
                      least((SELECT min(id + 0) FROM jiule_wallet.rounds
                             WHERE settled_at_ms IS NULL),
                            (SELECT min(id + 0) FROM jiule_wallet.rounds WHERE closes_at_ms >
                                 extract(epoch FROM now())::bigint * 1000 - $1::bigint),
                            (SELECT max(id) FROM jiule_wallet.rounds))""",
            _RECENT_MS,
        )
        return cls(position, rounds_from or 0)


class Scope(NamedTuple):
    """None is all of them."""

    round_ids: set[int] | None = None
    transfer_ids: set[int] | None = None
    account_ids: set[str] | None = None

    def has(self, subject: Subject) -> bool:
        if subject.about == "account":
            return self.account_ids is None or subject.id in self.account_ids
        ids = {"round": self.round_ids, "transfer": self.transfer_ids}.get(subject.about)
        return ids is None or int(subject.id) in ids


async def next_scope(
    connection: Connection, last: Marks, seconds: float, suspects: Collection[Subject]
) -> tuple[Scope, Marks]:
    """`seconds` is the time since the pass that left those marks."""
    round_ids, transfer_ids, *sizes = await fetch_one(
        connection,
        """SELECT array(SELECT id FROM jiule_wallet.rounds WHERE id >= $1),
                  array(SELECT transfer_id FROM jiule_wallet.feed
                        WHERE position > $2 OR position IS NULL),
                  (SELECT max(id) - min(id) + 1 FROM jiule_wallet.rounds),
                  (SELECT max(id) FROM jiule_wallet.transfers),
                  (SELECT count(*) FROM jiule_wallet.accounts)""",
        last.rounds_from,
        last.feed_position,
    )
    rounds, transfers, accounts = (
        math.ceil((n or 0) * min(1, seconds / CYCLE_SECONDS)) for n in sizes
    )
    old_rounds, more_rounds = await _old_rounds(connection, last, rounds)
    accounts = max(accounts, _LEAST_ACCOUNTS)
    # Transfers are sliced by a span of ids, since the archive leaves wide gaps among them.
    busy, old_transfers, old_accounts = await fetch_one(
        connection,
        """SELECT array(SELECT DISTINCT account_id FROM jiule_wallet.entries
                        WHERE transfer_id = ANY($1::bigint[])),
                  array((SELECT DISTINCT transfer_id FROM jiule_wallet.entries
                         WHERE transfer_id > $2 ORDER BY 1 LIMIT $3)
                        UNION SELECT transfer_id FROM jiule_wallet.entries
                        WHERE transfer_id > $2 AND transfer_id <= $2 + $4),
                  array(SELECT id FROM jiule_wallet.accounts WHERE id > $5 ORDER BY id LIMIT $6)""",
        *(transfer_ids, last.old_transfer, _LEAST_TRANSFERS, transfers, last.old_account, accounts),
    )
    old_transfer = max([last.old_transfer + transfers, *old_transfers])
    scope = Scope(
        {*round_ids, *old_rounds, *(int(one.id) for one in suspects if one.about == "round")},
        {
            *transfer_ids,
            *old_transfers,
            *(int(one.id) for one in suspects if one.about == "transfer"),
        },
        {*busy, *old_accounts, *(one.id for one in suspects if one.about == "account")},
    )
    return scope, (await Marks.now(connection))._replace(
        old_round=old_rounds[-1] if more_rounds else 0,
        old_transfer=old_transfer if old_transfers and old_transfer < (sizes[1] or 0) else 0,
        old_account=old_accounts[-1] if len(old_accounts) == accounts else "",
    )


async def _old_rounds(connection: Connection, last: Marks, due: int) -> tuple[list[int], bool]:
    """Also says whether there are more after them."""
    rows = await connection.fetch(
        """SELECT id, CASE WHEN archived THEN 0 ELSE bet_count END FROM jiule_wallet.rounds
           WHERE id > $1 AND id < $2 ORDER BY id LIMIT $3""",
        last.old_round,
        last.rounds_from,
        (most := max(due, _LEAST_ROUNDS)) + 1,
    )
    round_ids: list[int] = []
    bets = 0
    for round_id, bet_count in rows[:most]:
        if len(round_ids) < due or bets < _SPARE_BETS:
            round_ids.append(round_id)
            bets += bet_count
    return round_ids, len(round_ids) < len(rows)
