"""Opens a service's database and brings its schema up to date."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Final, TypeVar

import asyncpg

from jiule.runtime import eras
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.postgres.database import Connection, Database, DatabaseRefused
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service

Result = TypeVar("Result")

MIGRATION_SECONDS: Final = 600


async def open_database(service: Service, queue_seconds: float = 2) -> Database:
    """Waits for PostgreSQL for as long as it takes, so that things may start in any order.

    `queue_seconds` must leave a call time to work before its caller gives up.
    """
    database = _pool(service, service.settings.database.pool_size, queue_seconds)
    busy = service.gauge("database_pool_use_ratio", "Open and waiting transactions, by pool size.")
    busy.set_function(lambda: database.busy / service.settings.database.pool_size)

    async def prepare() -> None:
        try:
            await migrate(database, service.name)
        except (DatabaseRefused, asyncpg.InsufficientPrivilegeError) as error:
            raise SetupError(str(error)) from None
        if service.name in ("table", "gateway"):
            async with database.statements() as connection:
                service.era = await eras.read(connection, service.name)

    await _patiently(service, prepare)
    return database


async def at_start(
    service: Service, database: Database, work: Callable[[Connection], Awaitable[Result]]
) -> Result:
    """A transaction that a service cannot start without. It is tried for as long as it takes."""

    async def once() -> Result:
        async with database.transaction() as connection:
            return await work(connection)

    return await _patiently(service, once)


async def _patiently(service: Service, work: Callable[[], Awaitable[Result]]) -> Result:
    outage = Outage(service.log, "postgresql")
    while True:
        try:
            result = await work()
        except Unavailable as error:
            outage.failed(error)
            await asyncio.sleep(0.5)
        else:
            outage.ended()
            return result


def staff_pool(service: Service, size: int = 5) -> Database:
    """Connections for what staff look up, so that play never waits for one on their account."""
    return _pool(service, size)


def _pool(service: Service, size: int, queue_seconds: float = math.inf) -> Database:
    url = service.secrets.database_url(service.name)
    database = Database(url, size, f"jiule-{service.name} {version('jiule')}", queue_seconds)
    service.stack.callback(database.close)
    return database


async def migrate(database: Database, name: str) -> None:
    """Applies the missing files of `migrations/` in one transaction, one replica at a time.

    A schema that is ahead of this program is left alone: old and new replicas run side by side.
    """
    schema = f"jiule_{name}"
    scripts = _scripts_in(files(f"jiule.{name}") / "migrations")
    async with database.transaction(MIGRATION_SECONDS) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", schema)
        # IF NOT EXISTS would still need the right to create schemas, which a service's role lacks.
        if not await connection.fetchval("SELECT 1 FROM pg_namespace WHERE nspname = $1", schema):
            await connection.execute(f"CREATE SCHEMA {schema}")
        # An administrator who runs a command must not leave tables that the service cannot use.
        await connection.execute(
            """SELECT set_config('role', tableowner, true) FROM pg_tables
               WHERE (schemaname, tablename) = ($1, 'migrations')
                 AND tableowner <> current_user AND pg_has_role(tableowner, 'MEMBER')""",
            schema,
        )
        await connection.execute(
            f"""CREATE TABLE IF NOT EXISTS {schema}.migrations (
                version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"""
        )
        rows = await connection.fetch(f"SELECT version FROM {schema}.migrations")
        applied = {row["version"] for row in rows}
        # Play queues behind a wait for a lock, such as on an audit. So give up, and try again.
        await connection.execute("SET LOCAL lock_timeout = '250ms'")
        for number in sorted(scripts.keys() - applied):
            try:
                await connection.execute(scripts[number].read_text(encoding="utf-8"))
            except (
                asyncpg.SyntaxOrAccessError,
                asyncpg.IntegrityConstraintViolationError,
                asyncpg.DataError,
            ) as error:
                raise SetupError(f"{name}/migrations/{scripts[number].name}: {error}") from None
            await connection.execute(f"INSERT INTO {schema}.migrations VALUES ($1)", number)


def versions_of(name: str) -> set[int]:
    """The numbers of that service's migrations."""
    return set(_scripts_in(files(f"jiule.{name}") / "migrations"))


def _scripts_in(folder: Traversable) -> dict[int, Traversable]:
    scripts: dict[int, Traversable] = {}
    for file in (one for one in folder.iterdir() if one.name.endswith(".sql")):
        if not (number := file.name.partition("_")[0]).isdecimal():
            raise SetupError(f"the migration {file.name} needs a name such as 002_notes.sql")
        if (other := scripts.setdefault(int(number), file)) is not file:
            raise SetupError(f"the migrations {other.name} and {file.name} have the same number")
    return scripts
