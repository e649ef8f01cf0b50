"""The commands that work on the database directly: audit, retire, archive and roles."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from jiule.cli.options import Config, Data, database_secrets, run
from jiule.cli.progress import progress_bar
from jiule.runtime.errors import SetupError


def audit(data: Data = None, config: Config = None) -> None:
    """Recompute every balance, hold and settlement. Exits 0 if the books are right, 1 if not."""
    from jiule.audit.auditor import Auditor, Report
    from jiule.runtime.postgres.database import Database
    from jiule.runtime.settings.file import load_settings

    chain = load_settings(config).beacon.chain.to_chain()

    async def work() -> Report:
        async with database_secrets(data) as secrets:
            database = Database(secrets.database_url("audit"))
            with closing(database), progress_bar("Rounds") as progress:
                return await Auditor(database, chain).run(progress)

    report = run(work())
    for fault in report.faults:
        print(fault)
    verdict = f"{len(report.faults)} faults" if report.faults else "the books are right"
    print(f"{verdict}: {report.accounts} accounts, {report.rounds} rounds, {report.bets} bets")
    raise typer.Exit(bool(report.faults))


def retire(
    table: Annotated[str, typer.Argument(help="The table's id.")], data: Data = None
) -> None:
    """End a table for ever, and return its open round's stakes. A last resort: docs/recovery.md."""
    from jiule.dealer import store as dealer
    from jiule.runtime.postgres.database import Database
    from jiule.runtime.postgres.migrate import migrate
    from jiule.table import store as tables
    from jiule.wallet import retirement as wallet

    async def work() -> int:
        async with database_secrets(data) as secrets:
            at_dealer, at_wallet, at_table = (
                Database(secrets.database_url(name)) for name in ("dealer", "wallet", "table")
            )
            with closing(at_dealer), closing(at_wallet), closing(at_table):
                async with at_table.transaction() as connection:
                    await tables.load(connection, table)
                # A restored backup may be older than this program, with no service started yet.
                await migrate(at_dealer, "dealer")
                await migrate(at_wallet, "wallet")
                await migrate(at_table, "table")
                # The dealer first: whatever happens next, no more cards are dealt there.
                async with at_dealer.transaction(30) as connection:
                    await dealer.retire_table(connection, table)
                returned = await wallet.retire_table(at_wallet, table)
                async with at_table.transaction(30) as connection:
                    await tables.retire_table(connection, table)
                return returned

    print(f"{table} is retired for ever; {run(work())} staked coins went back")


def archive(
    to: Annotated[Path, typer.Option(help="The folder for the files.", metavar="DIR")],
    older_than_days: Annotated[float, typer.Option(min=0, help="Since the round was settled.")],
    data: Data = None,
    config: Config = None,
) -> None:
    """Audit old rounds, write their bets and entries to files, and drop them from the database."""
    from jiule.audit.rounds import round_faults
    from jiule.runtime.clock import now_ms
    from jiule.runtime.postgres.database import Database
    from jiule.runtime.postgres.migrate import migrate
    from jiule.runtime.settings.file import load_settings
    from jiule.wallet.archive import archive, next_batch

    chain = load_settings(config).beacon.chain.to_chain()
    before_ms = max(0, now_ms() - int(min(older_than_days, 1e6) * 86_400_000))
    try:
        to.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot make the folder {to}: {error.strerror}") from None

    async def one_batch(wallet: Database, books: Database) -> int:
        async with wallet.transaction(600) as connection:
            if round_ids := await next_batch(connection, before_ms):
                async with books.transaction(600, snapshot=True) as reader:
                    faults = await round_faults(reader, round_ids, chain)
                if faults:
                    raise SetupError(f"nothing more is archived while the audit fails: {faults[0]}")
                await archive(connection, round_ids, to)
        return len(round_ids)

    async def work() -> int:
        async with database_secrets(data) as secrets:
            wallet, books = (Database(secrets.database_url(name)) for name in ("wallet", "audit"))
            with closing(wallet), closing(books), progress_bar("Rounds") as progress:
                await migrate(wallet, "wallet")
                total = 0
                while count := await one_batch(wallet, books):
                    total += count
                    progress(total, None)
                return total

    print(f"archived {run(work())} rounds to {to}")


def roles() -> None:
    """Create each service's role and schema, as the administrator in JIULE_DATABASE_URL.

    The passwords are taken from the services' own URLs, such as JIULE_WALLET_DATABASE_URL.
    """
    from urllib.parse import unquote, urlsplit

    import asyncpg

    from jiule.runtime.postgres.roles import ROLES, create_roles
    from jiule.runtime.settings.secrets import Secrets

    secrets = Secrets(os.environ)
    urls = {role: secrets.find(f"JIULE_{role.upper()}_DATABASE_URL") or "" for role in ROLES}
    passwords = {role: unquote(word) for role in ROLES if (word := urlsplit(urls[role]).password)}
    try:
        run(create_roles(secrets.get("JIULE_DATABASE_URL"), passwords))
    except asyncpg.InsufficientPrivilegeError as error:
        raise SetupError(f"PostgreSQL: {error}") from None
    print("ready:", ", ".join(f"jiule_{role}" for role in ROLES))
