"""The SQL of balances."""

from collections.abc import Collection, Mapping

from jiule.runtime.postgres.arrays import array_literal
from jiule.runtime.postgres.database import Connection
from jiule.wallet.stakes import Account


async def lock(connection: Connection, ids: Collection[str]) -> dict[str, Account]:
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


async def save(connection: Connection, accounts: Mapping[str, Account]) -> None:
    """They must be locked already: an UPDATE takes its rows in no fixed order."""
    # The planner sees these arrays' sizes, since for a large round a scan is the quicker plan.
    await connection.execute(
        """UPDATE jiule_wallet.accounts
           SET balance = new.balance, held = new.held, version = new.version
           FROM unnest($1::text[], $2::text::bigint[], $3::text::bigint[], $4::text::bigint[])
                AS new (id, balance, held, version)
           WHERE accounts.id = new.id""",
        list(accounts),
        *columns_of(accounts.values()),
    )


def columns_of(accounts: Collection[Account]) -> tuple[str, str, str]:
    """Their balances, held coins and versions."""
    return (
        array_literal([account.balance for account in accounts]),
        array_literal([account.held for account in accounts]),
        array_literal([account.version for account in accounts]),
    )
