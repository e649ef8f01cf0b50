"""The pre-upgrade hook. It checks all that this release needs, and only then stops the last one."""

import asyncio
import time
from contextlib import closing
from typing import Final

from jiule.chart.needs import Needs, refusal
from jiule.chart.workloads import Workloads
from jiule.runtime.errors import Unavailable
from jiule.runtime.identity import VERSION
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.postgres.roles import create_roles, passwords_in

_PARTING_SECONDS: Final = 15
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
            await create_roles(admin_url, passwords_in(needs.secrets.find))
        if lacks := lacks + await needs.lacking_roles():
            raise refusal(lacks)
        database = Database(needs.secrets.database_url("wallet"))
        async with database.statements(10) as connection:
            await releases.refuse_newer(connection)
            running = set((await releases.of_schemas(connection)).values())
    except Unavailable as error:
        # A change of values may be what brings the database back.
        if images == {image} and not lacks:
            return f"the image is the same, so the pods will roll. Roles were not checked: {error}"
        raise refusal([*lacks, f"The database cannot be checked: {error}."]) from None
    with closing(database):
        if running <= {VERSION}:
            return f"the database is at release {VERSION}, so the pods will roll"
        async with database.statements(10) as connection:
            if images == {image} and await _is_alone(connection):
                return f"release {VERSION} has begun to migrate the database, and is left to finish"
            if await connection.fetchval(_BACKUP):
                raise refusal(["pg_dump is running, and play would rest until it had ended."])
        await _stop(workloads, database)
    return f"the last release has stopped, and {VERSION} can start"


async def _stop(workloads: Workloads, database: Database) -> None:
    """Nothing is migrated yet, so if this fails, the last release can simply play on."""
    try:
        await workloads.stop()
        await _until_alone(database)
    except BaseException:
        await workloads.start_again()
        print("the last release is starting again", flush=True)
        raise


async def _is_alone(connection: Connection) -> bool:
    try:
        await releases.refuse_company(connection)
    except releases.AnotherRelease:
        return False
    return True


async def _until_alone(database: Database) -> None:
    deadline = time.monotonic() + _PARTING_SECONDS
    while True:
        try:
            async with database.statements() as connection:
                return await releases.refuse_company(connection)
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.25)
