"""Checks the ledger, the balances and the holds."""

from collections.abc import Collection, Mapping, MutableMapping, Sequence
from typing import Final, NamedTuple

from asyncpg import Record

from jiule.audit.faults import Fault, FaultRecord, Subject
from jiule.rules.accounts import SYSTEM_ACCOUNTS
from jiule.runtime.postgres.database import Connection

LONG_LEDGER: Final = 1000

PAID_EARLY: Final = """SELECT round_id, player_id FROM jiule_wallet.parts
    WHERE paid_at_ms IS NOT NULL AND round_id = ANY (array(
        SELECT id FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL AND state = 'decided'))"""
"""The bettors who have been paid in the rounds that are half paid."""


async def transfer_faults(
    connection: Connection, transfer_ids: Collection[int] | None
) -> list[Fault]:
    """Of those transfers, or of all."""
    faults = []
    for one, total, is_fed in await connection.fetch(
        """SELECT * FROM (
               SELECT transfer_id, sum(amount), EXISTS (
                   SELECT FROM jiule_wallet.transfers
                   JOIN jiule_wallet.feed ON feed.transfer_id = id
                   WHERE id = entries.transfer_id) AS is_fed
               FROM jiule_wallet.entries WHERE $1::bigint[] IS NULL OR transfer_id = ANY($1)
               GROUP BY transfer_id) AS summed
           WHERE sum <> 0 OR NOT is_fed ORDER BY transfer_id""",
        transfer_ids,
    ):
        subject = Subject("transfer", str(one))
        if total:
            faults.append(Fault(subject, f"transfer {one}: its entries sum to {total}, not 0"))
        if not is_fed:
            faults.append(Fault(subject, f"transfer {one}: its entries are missing from the feed"))
    return faults


async def checkpoint_faults(connection: Connection) -> list[Fault]:
    total = await connection.fetchval("SELECT sum(amount) FROM jiule_wallet.checkpoints")
    return (
        [Fault(Subject("checkpoints"), f"checkpoints: they sum to {total}, not 0")] if total else []
    )


async def missing_accounts(
    connection: Connection,
    transfer_ids: Collection[int] | None,
    account_ids: Collection[str] | None,
) -> list[Fault]:
    """Among those accounts, and those of those transfers."""
    rows = await connection.fetch(
        """SELECT account_id FROM (
               SELECT account_id FROM jiule_wallet.entries
               WHERE $1::bigint[] IS NULL OR transfer_id = ANY($1)
               UNION SELECT unnest($2::text[])) AS named
           WHERE account_id <> ALL ($3::text[])
             AND NOT EXISTS (SELECT FROM jiule_wallet.accounts WHERE id = account_id)
             AND EXISTS (SELECT FROM jiule_wallet.entries WHERE account_id = named.account_id)""",
        transfer_ids,
        account_ids,
        SYSTEM_ACCOUNTS,
    )
    return [
        Fault(Subject("account", one), f"account {one}: it has entries but no balance")
        for (one,) in rows
    ]


class Known(NamedTuple):
    """An account's ledger was found to come to this, up to and with this transfer."""

    transfer_id: int
    total: int
    off_by: int
    """How much more than that its balance was."""


def _gist_of(off_by: int) -> str:
    return f"balance {off_by:+}"


def forget_doubted(known: MutableMapping[str, Known], records: Sequence[FaultRecord]) -> None:
    """A short cut can neither find an old entry wrong, nor find it put right.

    So it is kept only for an account that has no record, or is off by what was examined.
    """
    recorded = [one for one in records if one.subject.about == "account"]
    excused = {(one.subject.id, key) for one in recorded if one.is_examined for key in one.keys}
    off = {account_id for account_id, one in known.items() if one.off_by}
    for account_id in (off | {one.subject.id for one in recorded}) & known.keys():
        if (account_id, _gist_of(known[account_id].off_by)) not in excused:
            del known[account_id]


async def account_faults(
    connection: Connection, account_ids: Collection[str] | None, known: MutableMapping[str, Known]
) -> list[Fault]:
    """Of those accounts, or of all. A long ledger is summed on from what is `known` of it."""
    short_cuts = {one: known[one] for one in known.keys() & (account_ids or ())}
    rows = await _books(connection, account_ids, short_cuts)
    # A short cut goes wrong when entries are archived, so it is never the last word.
    off_by = {row["id"]: row["balance"] - row["by_ledger"] for row in rows}
    if doubted := {one for one, cut in short_cuts.items() if off_by.get(one, 0) != cut.off_by}:
        rows = [row for row in rows if row["id"] not in doubted]
        rows += await _books(connection, doubted, {})
    for account_id in doubted:
        known.pop(account_id, None)
    faults = []
    for account_id, balance, held, by_rounds, by_ledger, count, last_id in rows:
        subject = Subject("account", account_id)
        if count >= LONG_LEDGER and (account_id in doubted or account_id not in short_cuts):
            known[account_id] = Known(last_id, int(by_ledger), int(balance - by_ledger))
        if balance != by_ledger or balance < 0:
            words = f"account {account_id}: its balance is {balance}, its ledger {by_ledger}"
            faults.append(Fault(subject, words, _gist_of(balance - by_ledger)))
        if held != by_rounds:
            words = f"account {account_id}: it holds {held}, its open rounds {by_rounds}"
            faults.append(Fault(subject, words, f"held {held - by_rounds:+}"))
    return faults


async def _books(
    connection: Connection, account_ids: Collection[str] | None, known: Mapping[str, Known]
) -> list[Record]:
    """Of the accounts that are wrong, or that have many entries."""
    return await connection.fetch(
        f"""WITH paid AS MATERIALIZED ({PAID_EARLY}),
           holds AS (
               SELECT id, sum(amount) AS amount FROM (
                   SELECT player_id AS id, amount
                   FROM jiule_wallet.rounds JOIN jiule_wallet.bets ON round_id = rounds.id
                   WHERE settled_at_ms IS NULL AND place IS NOT NULL AND NOT EXISTS (
                       SELECT FROM paid
                       WHERE (paid.round_id, paid.player_id) = (bets.round_id, bets.player_id))
                   UNION ALL
                   SELECT banker_id, frozen FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL
               ) AS each GROUP BY id)
           SELECT * FROM (
               SELECT id, balance, held, coalesce(holds.amount, 0) AS by_rounds,
                      coalesce(known.total, checkpoints.amount, 0) + coalesce(sum, 0) AS by_ledger,
                      count, max
               FROM jiule_wallet.accounts LEFT JOIN holds USING (id)
               LEFT JOIN jiule_wallet.checkpoints ON checkpoints.account_id = id
               LEFT JOIN unnest($2::text[], $3::bigint[], $4::bigint[])
                         AS known (id, after, total) USING (id),
               LATERAL (SELECT sum(amount), count(*), max(transfer_id) FROM jiule_wallet.entries
                        WHERE account_id = accounts.id
                          AND transfer_id > coalesce(after, 0)) AS ledger
               WHERE $1::text[] IS NULL OR id = ANY($1) OFFSET 0) AS books
           WHERE balance <> by_ledger OR held <> by_rounds OR balance < 0 OR count >= $5
           ORDER BY id""",
        account_ids,
        list(known),
        [one.transfer_id for one in known.values()],
        [one.total for one in known.values()],
        LONG_LEDGER,
    )
