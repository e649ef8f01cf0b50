"""The SQL of what operators have changed of the rooms."""

import json
from dataclasses import astuple

from asyncpg import Record

from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Connection
from jiule.table.orders import Window
from jiule.table.rooms.catalog import Changes


async def revision(connection: Connection) -> int:
    return int(await connection.fetchval("SELECT revision FROM jiule_table.installation"))


async def next_revision(connection: Connection) -> int:
    """Changes take turns here. It is from the clock, so that a restore brings none round again."""
    return int(
        await connection.fetchval(
            """UPDATE jiule_table.installation
               SET revision = greatest(revision + 1, extract(epoch FROM clock_timestamp()) * 1000)
               RETURNING revision"""
        )
    )


async def is_played_by_all(connection: Connection, revision: int) -> bool:
    """Whether every live replica plays by that revision, or a later one."""
    return not await connection.fetchval(
        """SELECT count(*) FROM jiule_table.replicas
           WHERE expires_at BETWEEN clock_timestamp() AND clock_timestamp() + interval '1 minute'
             AND revision < $1""",
        revision,
    )


async def changes(connection: Connection) -> dict[str, Changes]:
    rows = await connection.fetch(
        """SELECT room_id, overrides, opened, closed, paused, notice, version
           FROM jiule_table.room_changes"""
    )
    return {room_id: Changes(json.loads(overrides), *rest) for room_id, overrides, *rest in rows}


async def save(connection: Connection, room_id: str, changes: Changes) -> None:
    await connection.execute(
        """INSERT INTO jiule_table.room_changes VALUES ($1, $2, $3, $4, $5, $6, $7)
           ON CONFLICT (room_id) DO UPDATE
           SET overrides = $2, opened = $3, closed = $4, paused = $5, notice = $6, version = $7""",
        room_id,
        json.dumps(changes.overrides),
        *astuple(changes)[1:],
    )


async def windows(connection: Connection) -> list[Window]:
    """Those that have not ended."""
    rows = await connection.fetch(
        "SELECT * FROM jiule_table.maintenance WHERE ends_at_ms > $1 ORDER BY starts_at_ms, id",
        now_ms(),
    )
    return [Window(**row) for row in rows]


async def add_window(connection: Connection, window: Window) -> int:
    """Also forgets those that have ended."""
    window_id: int = await connection.fetchval(
        """WITH ended AS (DELETE FROM jiule_table.maintenance WHERE ends_at_ms < $5)
           INSERT INTO jiule_table.maintenance (room_id, starts_at_ms, ends_at_ms, text)
           VALUES ($1, $2, $3, $4) RETURNING id""",
        *astuple(window)[1:],
        now_ms(),
    )
    return window_id


async def drop_window(connection: Connection, window_id: int) -> bool:
    query = "DELETE FROM jiule_table.maintenance WHERE id = $1 RETURNING true"
    return bool(await connection.fetchval(query, window_id))


async def tables_paused_alone(connection: Connection, table_ids: list[str]) -> list[str]:
    rows = await connection.fetch(
        """SELECT id FROM jiule_table.tables
           WHERE id = ANY($1::text[]) AND (state::json ->> 'paused')::boolean ORDER BY id""",
        table_ids,
    )
    return [row["id"] for row in rows]


async def played_tables(connection: Connection) -> list[Record]:
    return await connection.fetch(
        """SELECT id AS table_id, last #>> '{room,id}' AS room_id,
                  last #>> '{room,name}' AS room_name, (last ->> 'number')::bigint AS last_round,
                  (last ->> 'closes_at_ms')::bigint AS last_closes_at_ms,
                  (whole ->> 'retired')::boolean IS TRUE AS retired
           FROM jiule_table.tables, LATERAL (SELECT state::jsonb AS whole OFFSET 0) AS parsed,
                LATERAL (SELECT whole -> 'round' AS last) AS part
           WHERE (last ->> 'number')::bigint > 0 ORDER BY id"""
    )
