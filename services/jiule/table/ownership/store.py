"""The SQL of the replicas, and of which owns each table."""

from collections.abc import Collection, Mapping
from typing import Final

from asyncpg import Record

from jiule.runtime.postgres.database import Connection
from jiule.table.ownership.spread import Lease, Replica
from jiule.table.restores.lineage import THIS_DATABASE

# From the clock, so that epochs go on rising even after a database is restored.
NEXT_EPOCH: Final = "greatest(epoch + 1, extract(epoch FROM clock_timestamp()) * 1000)"

_IN_PLAY: Final = "owner_id IS NOT NULL OR NOT resting"
# Without the upper bound, one that died before the clock was put back would seem to live on.
_IS_LIVE: Final = "expires_at - clock_timestamp() BETWEEN '0' AND '1 minute'"
_OUTLINE: Final = f"""concat_ws('|', {THIS_DATABASE},
    (SELECT installation::text FROM jiule_table.installation),
    (SELECT string_agg(concat(id, draining, revision), ',' ORDER BY id)
     FROM jiule_table.replicas WHERE {_IS_LIVE}),
    (SELECT sum(hashtextextended(concat(id, resting), epoch))
     FROM jiule_table.tables WHERE {_IN_PLAY}))"""


async def outline(connection: Connection) -> str:
    """It changes with the rooms, the replicas, the leases, and the database itself."""
    return str(await connection.fetchval(f"SELECT {_OUTLINE}"))


async def extend(connection: Connection, replica_id: str, seconds: float) -> str | None:
    """Renews a replica's lease and nothing else. Returns the outline, unless it had no row."""
    found: str | None = await connection.fetchval(
        f"""UPDATE jiule_table.replicas
            SET expires_at = clock_timestamp() + make_interval(secs => $2)
            WHERE id = $1 RETURNING {_OUTLINE}""",
        replica_id,
        seconds,
    )
    return found


async def add_tables(connection: Connection, table_ids: Collection[str]) -> None:
    await connection.execute(
        "INSERT INTO jiule_table.tables (id) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING",
        sorted(table_ids),
    )


async def renew(
    connection: Connection,
    replica_id: str,
    address: str,
    table_ids: Collection[str],
    draining: bool,
    seconds: float,
    revision: int,
) -> None:
    await connection.execute(
        """INSERT INTO jiule_table.replicas
           VALUES ($1, $2, $3, $4, clock_timestamp() + make_interval(secs => $5), $6)
           ON CONFLICT (id) DO UPDATE
           SET draining = $4, expires_at = excluded.expires_at, revision = $6,
               table_ids = CASE WHEN replicas.revision = $6 THEN replicas.table_ids ELSE $3 END""",
        replica_id,
        address,
        list(table_ids),
        draining,
        seconds,
        revision,
    )


async def forget_replicas(connection: Connection, address: str) -> None:
    """Those long dead, and any that had this address: holding the port proves that it is gone."""
    await connection.execute(
        """DELETE FROM jiule_table.replicas
           WHERE address = $1 OR expires_at < now() - interval '1 hour'""",
        address,
    )


async def live_replicas(connection: Connection) -> dict[str, Replica]:
    rows = await connection.fetch(
        f"SELECT id, address, table_ids, draining FROM jiule_table.replicas WHERE {_IS_LIVE}"
    )
    return {replica_id: Replica(*rest) for replica_id, *rest in rows}


async def leases(connection: Connection, served_ids: Collection[str]) -> dict[str, Lease]:
    """Of those tables, and of any others that are in play."""
    rows = await connection.fetch(
        f"""SELECT id, owner_id, epoch, resting FROM jiule_table.tables
            WHERE id = ANY($1::text[]) OR {_IN_PLAY}""",
        list(served_ids),
    )
    return {table_id: Lease(*rest) for table_id, *rest in rows}


async def assign(
    connection: Connection, moves: Mapping[str, tuple[int, str | None]]
) -> list[Record]:
    """Gives each table its new owner, if its epoch is still the one named.

    A row that a paused owner has locked is left for the next try.
    """
    return await connection.fetch(
        f"""UPDATE jiule_table.tables
            SET owner_id = move.owner_id, epoch = {NEXT_EPOCH}, version = 0
            FROM unnest($1::text[], $2::bigint[], $3::text[]) AS move (id, from_epoch, owner_id)
            WHERE tables.id = move.id AND epoch = from_epoch AND tables.id IN (
                SELECT id FROM jiule_table.tables WHERE id = ANY($1) FOR UPDATE SKIP LOCKED)
            RETURNING tables.id, tables.owner_id, epoch, state""",
        list(moves),
        [epoch for epoch, _ in moves.values()],
        [owner_id for _, owner_id in moves.values()],
    )
