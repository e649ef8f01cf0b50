"""The pre-upgrade hook. It checks all that this release needs, and only then stops the last one."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Final, TypeVar

from jiule.chart.needs import Needs, refusal
from jiule.chart.workloads import Workloads
from jiule.runtime.errors import Unavailable
from jiule.runtime.identity import VERSION
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.postgres.roles import create_roles, passwords_in

Result = TypeVar("Result")

_PATIENCE_SECONDS: Final = 20
_BACKUP: Final = """SELECT true FROM pg_stat_activity
                    WHERE datname = current_database() AND application_name = 'pg_dump'"""


async def prepare(workloads: Workloads, needs: Needs, image: str, admin_url: str | None) -> str:
    """Says what it did. `admin_url` is given for a database that the chart itself runs."""
    # Argo CD runs this hook at the first sync too.
    if not (images := await workloads.images()):
        return "nothing is running yet"
    lacks = list(needs.lacking_secrets())
    try:
        if admin_url:
            await _patiently(lambda: create_roles(admin_url, passwords_in(needs.secrets.find)))
        if lacks := lacks + await _patiently(needs.lacking_roles):
            raise refusal(lacks)
        running = await _in_database(needs, _releases_in)
    except Unavailable as error:
        # A change of values may be what brings the database back.
        if images == {image} and not lacks:
            return f"the image is the same, so the pods will roll. Roles were not checked: {error}"
        raise refusal([*lacks, f"The database cannot be checked: {error}."]) from None
    if running <= {VERSION}:
        return f"the database is at release {VERSION}, so the pods will roll"
    if images == {image} and await workloads.releases() == {VERSION}:
        return f"release {VERSION} has begun to migrate the database, and is left to finish"
    if await _in_database(needs, lambda connection: connection.fetchval(_BACKUP)):
        raise refusal(["pg_dump is running, and play would rest until it had ended."])
    try:
        await workloads.stop()
        await _in_database(needs, releases.refuse_company)
    except BaseException:
        # Nothing is migrated yet, so the last release can simply play on.
        await workloads.start_again()
        print("the last release is starting again", flush=True)
        raise
    return f"the last release has stopped, and {VERSION} can start"


async def _releases_in(connection: Connection) -> set[str]:
    await releases.refuse_newer(connection)
    return set((await releases.of_schemas(connection)).values())


async def _in_database(needs: Needs, work: Callable[[Connection], Awaitable[Result]]) -> Result:
    async def once() -> Result:
        async with database.statements() as connection:
            return await work(connection)

    with closing(Database(needs.secrets.database_url("wallet"))) as database:
        return await _patiently(once)


async def _patiently(work: Callable[[], Awaitable[Result]]) -> Result:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return await work()
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.25)
