"""Events that are written in a service's own transaction, and published afterwards."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import Bus, Event, Topic
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import Service

_BATCH: Final = 32


async def add_events(connection: Connection, schema: str, events: Sequence[Event]) -> None:
    await connection.execute(
        f"""INSERT INTO {schema}.outbox (topic, key, payload)
            SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[])""",
        [event.topic.value for event in events],
        [event.key for event in events],
        [event.payload for event in events],
    )


class Outbox:
    def __init__(self, service: Service, database: Database, bus: Bus) -> None:
        self._database = database
        self._schema = f"jiule_{service.name}"
        self._bus = bus
        self._filled = asyncio.Event()
        self._age = service.gauge("outbox_age_seconds", "Age of the oldest unpublished event.")

    def nudge(self) -> None:
        """Says that a transaction with events has committed."""
        self._filled.set()

    async def drain_for_ever(self) -> None:
        while True:
            self._filled.clear()
            try:
                if await self.drain_once():
                    continue
            except Unavailable:
                await asyncio.sleep(0.5)
            # The time-out picks up what a replica that died left behind.
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._filled.wait()

    async def drain_once(self) -> int:
        """Rows are deleted, not followed by a cursor, since ids commit out of order."""
        async with self._database.transaction(seconds=8) as connection:
            rows = await connection.fetch(
                f"""SELECT id, topic, key, payload,
                           extract(epoch FROM clock_timestamp() - created_at)::float8 AS age
                    FROM {self._schema}.outbox ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED""",
                _BATCH,
            )
            self._age.set(rows[0]["age"] if rows else 0)
            if rows:
                await self._bus.publish(
                    [Event(Topic(row["topic"]), row["key"], row["payload"]) for row in rows]
                )
                await connection.execute(
                    f"DELETE FROM {self._schema}.outbox WHERE id = ANY($1::bigint[])",
                    [row["id"] for row in rows],
                )
        return len(rows)
