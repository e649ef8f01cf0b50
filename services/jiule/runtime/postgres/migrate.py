"""Opens a service's database and brings its schema up to date."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Final, TypeVar

import asyncpg

from jiule.runtime import eras
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.identity import VERSION
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import PLAN_FREELY, Connection, Database, DatabaseRefused
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service

Result = TypeVar("Result")

MIGRATION_SECONDS: Final = 6 * 3600
"""One that ran out of time would only be tried again, with the old release already stopped."""
_PARTING_SECONDS: Final = releases.QUIET_SECONDS + 2


async def open_database(service: Service, queue_seconds: float = 2) -> Database:
    """Waits for PostgreSQL for as long as it takes, so that things may start in any order.

    `queue_seconds` must leave a call time to work before its caller gives up.
    """
    database = _pool(service, service.settings.database.pool_size, queue_seconds, keeps_plans=True)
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
    service.background(_stop_when_outdated(service, database))
    return database


async def _stop_when_outdated(service: Service, database: Database) -> None:
    """A process that was cut off during an upgrade was not seen by it, and may come back.

    And after an upgrade that failed halfway, an old one can start on a schema that is still old.
    """
    checking = service.retried("checking the database's release")
    while True:
        await next_beat(releases.QUIET_SECONDS - 1)
        with checking:
            async with database.statements() as connection:
                try:
                    if set((await releases.of_schemas(connection)).values()) != {VERSION}:
                        await releases.refuse_company(connection)
                except releases.AnotherRelease as error:
                    raise SetupError(str(error)) from None


async def until_migrated(service: Service, database: Database, *names: str) -> None:
    """For a service that reads others' schemas. Reading them sooner would hold up a migration."""

    async def behind() -> list[str]:
        async with database.statements() as connection:
            found = await releases.of_schemas(connection)
            await releases.refuse_newer(connection)
        return [name for name in names if found.get(name) != VERSION]

    # Services start together, so a short wait is not worth a warning.
    for tries in count(1):
        if not (late := await _patiently(service, behind)):
            return
        if tries == 100:
            service.log.warning("waiting", cause=f"the {late[0]} has not migrated to {VERSION} yet")
        await asyncio.sleep(0.1)


async def at_start(
    service: Service, database: Database, work: Callable[[Connection], Awaitable[Result]]
) -> Result:
    """A transaction that a service cannot start without. It is tried for as long as it takes."""

    async def once() -> Result:
        async with database.transaction() as connection:
            return await work(connection)

    return await _patiently(service, once)


async def _patiently(service: Service, work: Callable[[], Awaitable[Result]]) -> Result:
    outage, company = Outage(service.log, "postgresql"), Outage(service.log, "migration")
    while True:
        try:
            result = await work()
        except Unavailable as error:
            # It is logged even if PostgreSQL was away first.
            (company if isinstance(error, releases.AnotherRelease) else outage).failed(error)
            await asyncio.sleep(0.5)
        else:
            outage.ended()
            company.ended()
            return result


def extra_pool(service: Service, size: int, *, keeps_plans: bool = False) -> Database:
    """Connections for work that must not hold up the service's main work."""
    return _pool(service, size, math.inf, keeps_plans=keeps_plans)


def _pool(service: Service, size: int, queue_seconds: float, *, keeps_plans: bool) -> Database:
    url, application = service.secrets.database_url(service.name), f"jiule-{service.name}"
    database = Database(url, size, application, queue_seconds, keeps_plans=keeps_plans)
    service.stack.callback(database.close)
    return database


async def migrate(database: Database, name: str) -> None:
    """Applies the missing files of `migrations/` in one transaction, one replica at a time.

    It gives the connections of a release that has only just stopped a moment to end.
    """
    deadline = time.monotonic() + _PARTING_SECONDS
    while True:
        try:
            async with database.transaction(MIGRATION_SECONDS) as connection:
                return await _migrate(connection, name)
        except releases.AnotherRelease:
            # Or two releases that both want to migrate would wait for each other.
            database.close()
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.25)


async def _migrate(connection: Connection, name: str) -> None:
    schema, scripts = f"jiule_{name}", releases.scripts_of(name)
    # A process that is frozen or cut off must not keep the locks for all of the time allowed.
    await connection.execute("SET LOCAL idle_in_transaction_session_timeout = '60s'")
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", schema)
    found = await releases.of_schemas(connection)
    release = found.get(name)
    applied = set() if release is None else await releases.applied(connection, name)
    is_current = release == VERSION and applied == scripts.keys()
    if not is_current or set(found.values()) != {VERSION}:
        await releases.refuse_company(connection)
    if is_current:
        return
    # IF NOT EXISTS would still need the right to create schemas, which a service's role lacks.
    if not await connection.fetchval("SELECT 1 FROM pg_namespace WHERE nspname = $1", schema):
        await connection.execute(f"CREATE SCHEMA {schema}")
    # An administrator who runs a command must not leave tables that the service cannot use.
    await connection.execute(
        """SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class
           WHERE oid = to_regclass($1) AND pg_get_userbyid(relowner) <> current_user
             AND pg_has_role(relowner, 'MEMBER')""",
        f"{schema}.migrations",
    )
    if release is None:
        await connection.execute(
            f"""CREATE TABLE {schema}.migrations (
                version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"""
        )
    # Long enough for PostgreSQL to cancel an autovacuum. Others queue behind this wait, so after
    # that it gives up, and tries again.
    await connection.execute(f"SET LOCAL lock_timeout = '2s'; {PLAN_FREELY}")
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
    await releases.claim(connection, name)
