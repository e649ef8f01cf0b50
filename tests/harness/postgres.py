"""A PostgreSQL for tests that do not crash it, on which a site's database is a copy."""

import secrets
from contextlib import closing

import asyncpg

from jiule.local.postgres import Postgres
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.postgres.roles import ROLES
from jiule.runtime.settings.model import SERVICES

PASSWORDS = {role: secrets.token_hex(16) for role in ROLES}
TEMPLATE = "migrated"
SETTINGS = {
    "max_connections": "400",
    "shared_buffers": "64MB",
    "fsync": "off",
    "full_page_writes": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "wal_init_zero": "off",
    # The client repeats these in Python, for every connection.
    "scram_iterations": "1",
}


class QuickPostgres(Postgres):
    """The template is migrated afresh in each run, by the services' own code and roles."""

    async def start(self):
        await super().start(**SETTINGS)
        await self._execute(f"ALTER ROLE postgres PASSWORD '{self._password}'")
        await self.prepare(TEMPLATE, PASSWORDS)
        urls = self.role_urls(TEMPLATE, PASSWORDS)
        for name in SERVICES:
            with closing(Database(urls[f"JIULE_{name.upper()}_DATABASE_URL"])) as database:
                await migrate(database, name)

    async def copy_template(self, database):
        await self._execute(f"CREATE DATABASE {database} TEMPLATE {TEMPLATE} STRATEGY FILE_COPY")
        # What a migration draws at random must differ between sites.
        await self._execute(
            """UPDATE jiule_gateway.installation
               SET salt = gen_random_uuid(), id = left(gen_random_uuid()::text, 8)""",
            database,
        )

    async def drop(self, database):
        await self._execute(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")

    async def _execute(self, statement, database="postgres"):
        connection = await asyncpg.connect(self.url(database), ssl=False)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()
