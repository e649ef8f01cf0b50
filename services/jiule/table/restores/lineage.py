"""The SQL of which database the tables have been playing on, and of whether they must halt."""

from typing import Final, NamedTuple

from jiule.runtime.postgres.database import Connection, fetch_one

# Loading a dump gives new object ids. Recovering from WAL, or promoting, begins a timeline.
THIS_DATABASE: Final = """concat_ws('/',
    (SELECT system_identifier FROM pg_control_system()),
    left(pg_walfile_name(pg_current_wal_lsn()), 8),
    (SELECT oid FROM pg_database WHERE datname = current_database()),
    'jiule_table.tables'::regclass::oid)"""


class Lineage(NamedTuple):
    era: int
    halted: str | None
    copied: bool
    """Its files were copied, and so perhaps those of the Kafka that would vouch for it."""
    moved: bool
    """This is not the database on which the tables last played."""
    known: bool
    """It has been noted which that was."""
    used: bool
    """It has a table that has played, and could play on."""


async def read(connection: Connection) -> Lineage:
    return Lineage._make(
        await fetch_one(
            connection,
            f"""SELECT era, halted, copied, (database <> {THIS_DATABASE}) IS TRUE,
                       database IS NOT NULL,
                       EXISTS (SELECT FROM jiule_table.tables WHERE state IS NOT NULL
                               AND (state::jsonb ->> 'retired')::boolean IS NOT TRUE)
                FROM jiule_table.installation""",
        )
    )


async def adopt_database(connection: Connection) -> None:
    await connection.execute(f"UPDATE jiule_table.installation SET database = {THIS_DATABASE}")


async def set_copied(connection: Connection, copied: bool) -> None:
    await connection.execute("UPDATE jiule_table.installation SET copied = $1", copied)


async def halt(connection: Connection, cause: str, era: int) -> None:
    """Unless another era has begun since."""
    query = "UPDATE jiule_table.installation SET halted = $1 WHERE halted IS NULL AND era = $2"
    await connection.execute(query, cause, era)


async def start_afresh(connection: Connection) -> None:
    """The tables of a new era have no past to contradict."""
    await connection.execute(
        f"""UPDATE jiule_table.installation
            SET halted = NULL, copied = false, database = {THIS_DATABASE}"""
    )


async def is_any_table_playing(connection: Connection) -> bool:
    query = "SELECT EXISTS (SELECT FROM jiule_table.tables WHERE NOT resting)"
    return bool(await connection.fetchval(query))
