"""Checks the ledger, the balances and the holds."""

from collections.abc import Mapping, MutableMapping, Sequence
from typing import Final, NamedTuple

from asyncpg import Record

from jiule.runtime.postgres.database import Connection

LONG_LEDGER: Final = 1000


async def transfer_faults(connection: Connection, transfer_ids: Sequence[int] | None) -> list[str]:
    """Of those transfers, or of all."""
    rows = await connection.fetch(
        """SELECT transfer_id, sum(amount) FROM jiule_wallet.entries
           WHERE $1::bigint[] IS NULL OR transfer_id = ANY($1)
           GROUP BY transfer_id HAVING sum(amount) <> 0""",
        transfer_ids,
    )
    faults = [f"transfer {one}: its entries sum to {total}, not 0" for one, total in rows]
    if total := await connection.fetchval("SELECT sum(amount) FROM jiule_wallet.checkpoints"):
        faults.append(f"checkpoints: they sum to {total}, not 0")
    for row in await connection.fetch(
        """SELECT DISTINCT account_id FROM jiule_wallet.entries
           WHERE ($1::bigint[] IS NULL OR transfer_id = ANY($1))
             AND account_id NOT IN ('mint', 'forfeits', 'clearing')
             AND NOT EXISTS (SELECT FROM jiule_wallet.accounts WHERE id = account_id)""",
        transfer_ids,
    ):
        faults.append(f"account {row['account_id']}: it has entries but no balance")
    if transfer_ids is None:
        for row in await connection.fetch(
            """SELECT DISTINCT transfer_id FROM jiule_wallet.entries
               EXCEPT SELECT id FROM jiule_wallet.transfers
                      JOIN jiule_wallet.feed ON transfer_id = id"""
        ):
            faults.append(f"transfer {row['transfer_id']}: its entries are missing from the feed")
    return faults


async def paid_early(connection: Connection) -> str:
    """A query for the rounds that are half paid, and for each bettor there who has been paid.

    A database of release 0.1.0 has no such round, and lacks the view.
    """
    half_paid = "settled_at_ms IS NULL AND results IS NOT NULL"
    if await connection.fetchval(f"SELECT true FROM jiule_wallet.rounds WHERE {half_paid} LIMIT 1"):
        return f"""SELECT round_id, player_id FROM jiule_wallet.parts
                   WHERE {half_paid} AND paid_at_ms IS NOT NULL"""
    return "SELECT 0::bigint AS round_id, '' AS player_id WHERE false"


class Known(NamedTuple):
    """An account's ledger was found to come to this, up to and with this transfer."""

    transfer_id: int
    total: int


async def account_faults(
    connection: Connection, account_ids: Sequence[str] | None, known: MutableMapping[str, Known]
) -> list[str]:
    """Of those accounts, or of all. A long ledger is summed on from what is `known` of it."""
    short_cuts = {one: known[one] for one in known.keys() & (account_ids or ())}
    rows = await _books(connection, account_ids, short_cuts)
    # A short cut goes wrong when entries are archived, so it is never the last word.
    if (
        wrong := {row["id"] for row in rows if row["balance"] != row["by_ledger"]}
        & short_cuts.keys()
    ):
        rows = [row for row in rows if row["id"] not in wrong]
        rows += await _books(connection, sorted(wrong), {})
    faults = []
    for account_id, balance, held, by_rounds, by_ledger, count, last_id in rows:
        if balance != by_ledger or balance < 0:
            faults.append(f"account {account_id}: its balance is {balance}, its ledger {by_ledger}")
            known.pop(account_id, None)
        elif count >= LONG_LEDGER and (account_id in wrong or account_id not in short_cuts):
            known[account_id] = Known(last_id, balance)
        elif account_id in wrong:
            known.pop(account_id, None)
        if held != by_rounds:
            faults.append(f"account {account_id}: it holds {held}, its open rounds {by_rounds}")
    return faults


async def _books(
    connection: Connection, account_ids: Sequence[str] | None, known: Mapping[str, Known]
) -> list[Record]:
    """Of the accounts that are wrong, or that have many entries."""
    return await connection.fetch(
        f"""WITH paid AS MATERIALIZED ({await paid_early(connection)}),
           holds AS (
               SELECT id, sum(amount) AS amount FROM (
                   SELECT player_id AS id, amount
                   FROM jiule_wallet.rounds JOIN jiule_wallet.bets ON round_id = rounds.id
                   WHERE settled_at_ms IS NULL AND position IS NOT NULL AND NOT EXISTS (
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
