"""The database roles: one for each service's own schema, and one that reads for the audit."""

from collections.abc import Mapping
from typing import Final

from jiule.runtime.postgres import Database
from jiule.runtime.settings import SERVICES

ROLES: Final = (*SERVICES, "audit")
# The audit needs no personal data, so it cannot read the gateway's.
_AUDITED: Final = ("wallet", "dealer", "table")


async def create_roles(admin_url: str, passwords: Mapping[str, str]) -> None:
    """Safe to repeat. A role with no password here keeps the one that it has."""
    database = Database(admin_url)
    try:
        async with database.transaction(30) as connection:
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('roles', 0))")
            for name in ROLES:
                role = f"jiule_{name}"
                if not await connection.fetchval("SELECT 1 FROM pg_roles WHERE rolname = $1", role):
                    await connection.execute(
                        f"CREATE ROLE {role} LOGIN; GRANT {role} TO CURRENT_USER"
                    )
                if name in passwords:
                    literal = await connection.fetchval(
                        "SELECT quote_literal($1::text)", passwords[name]
                    )
                    await connection.execute(f"ALTER ROLE {role} PASSWORD {literal}")
                if name in SERVICES:
                    await connection.execute(f"CREATE SCHEMA IF NOT EXISTS AUTHORIZATION {role}")
            for role in (f"jiule_{name}" for name in _AUDITED):
                await connection.execute(
                    f"""GRANT USAGE ON SCHEMA {role} TO jiule_audit;
                        GRANT SELECT ON ALL TABLES IN SCHEMA {role} TO jiule_audit;
                        ALTER DEFAULT PRIVILEGES FOR ROLE {role} IN SCHEMA {role}
                            GRANT SELECT ON TABLES TO jiule_audit"""
                )
    finally:
        database.close()
