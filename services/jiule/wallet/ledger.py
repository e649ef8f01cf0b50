"""Accounts, and the double-entry transfers that are the only way to change a balance."""

from collections.abc import Collection, Mapping
from typing import Final

from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection, column, numbers
from jiule.v1 import events_pb2, game_pb2
from jiule.wallet.stakes import Account
from jiule.wallet.store import SCHEMA, account_columns

MINT: Final = "mint"
FORFEITS: Final = "forfeits"


def balance_to_wire(account: Account) -> game_pb2.Balance:
    return game_pb2.Balance(available=account.available, held=account.held, version=account.version)


def fill_balance(wire: game_pb2.Balance, account: Account) -> None:
    """For long lists, where nesting constructors would cost several times as much."""
    wire.available, wire.held, wire.version = account.available, account.held, account.version


async def lock_accounts(connection: Connection, ids: Collection[str]) -> dict[str, Account]:
    """Opens those that do not exist yet."""
    await connection.execute(
        "INSERT INTO jiule_wallet.accounts (id) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING",
        sorted(ids),
    )
    rows = await connection.fetch(
        """SELECT id, balance, held, version FROM jiule_wallet.accounts
           WHERE id = ANY($1::text[]) ORDER BY id FOR NO KEY UPDATE""",
        list(ids),
    )
    return {account_id: Account(*rest) for account_id, *rest in rows}


async def save_accounts(connection: Connection, accounts: Mapping[str, Account]) -> None:
    """They must be locked already: an UPDATE takes its rows in no fixed order."""
    # Not by `column`: for a large round, a scan is the quicker plan.
    await connection.execute(
        """UPDATE jiule_wallet.accounts
           SET balance = new.balance, held = new.held, version = new.version
           FROM unnest($1::text[], $2::text::bigint[], $3::text::bigint[], $4::text::bigint[])
                AS new (id, balance, held, version)
           WHERE accounts.id = new.id""",
        list(accounts),
        *account_columns(accounts.values()),
    )


async def add_transfer(
    connection: Connection,
    key: str,
    kind: str,
    amounts: Mapping[str, int],
    round_id: int | None = None,
) -> tuple[int, int] | None:
    """Returns the transfer's id and time, or None if its key has been used."""
    moved = {account_id: amount for account_id, amount in amounts.items() if amount}
    row = await connection.fetchrow(
        f"""WITH transfer AS (
               INSERT INTO jiule_wallet.transfers (key, kind, round_id, created_at_ms)
               VALUES ($1, $2, $3, jiule_wallet.now_ms())
               ON CONFLICT (key) DO NOTHING RETURNING id, created_at_ms),
           fed AS (INSERT INTO jiule_wallet.feed SELECT id FROM transfer),
           entries AS (
               INSERT INTO jiule_wallet.entries
               SELECT id, moved.*
               FROM transfer, unnest({column(4, "text")}, {column(5, "bigint")}) AS moved)
           SELECT * FROM transfer""",
        key,
        kind,
        round_id,
        list(moved),
        numbers(list(moved.values())),
    )
    return None if row is None else (row["id"], row["created_at_ms"])


async def mint(
    connection: Connection, key: str, kind: str, account_id: str, account: Account, amount: int
) -> bool:
    """Moves coins from the mint to a locked account, or back if negative, once for each key."""
    added = await add_transfer(connection, key, kind, {account_id: amount, MINT: -amount})
    if added:
        account.change(balance=amount)
    # Written even for a repeat, so that its commit waits for a synchronous standby.
    await save_accounts(connection, {account_id: account})
    if not added:
        return False
    entry = game_pb2.Entry(transfer_id=added[0], kind=kind, amount=amount, created_at_ms=added[1])
    fact = events_pb2.CoinsTransferred(
        key=key, player_id=account_id, entry=entry, balance=balance_to_wire(account)
    )
    payload = events_pb2.LedgerEvent(transferred=fact).SerializeToString()
    await add_events(connection, SCHEMA, [Event(Topic.LEDGER, account_id, payload)])
    return True
