"""Events that are written in a service's own transaction, and published afterwards."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from asyncpg import Record

from jiule.runtime.events.bus import Bus, Event, Topic
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.beats import until_beat
from jiule.runtime.process.service import Service

_BATCH: Final = 32
_FRESH_SECONDS: Final = 10
_REST_SECONDS: Final = 0.02
_SOON_SECONDS: Final = 0.3
_LOOK_SECONDS: Final = 4
_EXPIRED_AT_ONCE: Final = 2000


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
        self._service = service
        self._database = database
        self._schema = f"jiule_{service.name}"
        self._bus = bus
        self._filled = asyncio.Event()
        self._age = service.gauge("outbox_age_seconds", "Age of the oldest unpublished event.")
        self._dropped = service.counter("outbox_dropped_events", "Events too old to publish.")
        self._behind = False
        self._soon_at = 0.0

    def nudge(self) -> None:
        """Says that a transaction with events has committed."""
        self._filled.set()

    def nudge_soon(self) -> None:
        """For events that no player is waiting for, and that can share a trip with others."""
        loop = asyncio.get_running_loop()
        if loop.time() >= self._soon_at - 0.002:
            self._soon_at = loop.time() + _SOON_SECONDS
            loop.call_at(self._soon_at, self._filled.set)

    async def drain_for_ever(self) -> None:
        sending, dropping = map(self._service.retried, ("sending events", "dropping old events"))
        while True:
            self._filled.clear()
            sent = None
            with sending:
                sent = await self.drain_once()
            if sent:
                # Events that come meanwhile share the next trip to Kafka.
                await asyncio.sleep(_REST_SECONDS if sent < _BATCH or self._behind else 0)
            elif sent is None:
                with dropping:
                    await self.drop_expired()
                await asyncio.sleep(1)
            if sent is not None and sent < _BATCH:
                # The time-out picks up what a replica that died left behind.
                with suppress(TimeoutError):
                    async with asyncio.timeout(until_beat(_LOOK_SECONDS)):
                        await self._filled.wait()

    async def drain_once(self) -> int:
        """Rows are deleted, not followed by a cursor, since ids commit out of order."""
        async with self._database.transaction(seconds=8) as connection:
            rows = await self._take(connection, "ASC")
            self._age.set(rows[0]["age"] if rows else 0)
            self._behind = len(rows) == _BATCH and rows[-1]["age"] > _FRESH_SECONDS
            if self._behind:
                # Players are waiting for the newest, so those do not queue behind a backlog.
                rows = await self._take(connection, "DESC", _FRESH_SECONDS) + rows
            if rows:
                await self._bus.publish(
                    [Event(Topic(row["topic"]), row["key"], row["payload"]) for row in rows]
                )
        if len(rows) < _BATCH:
            self._age.set(0)
        return len(rows)

    async def drop_expired(self) -> None:
        """This is what bounds the outbox while Kafka is away. The facts stay in the database."""
        async with self._database.transaction(seconds=8) as connection:
            status = await connection.execute(
                f"""DELETE FROM {self._schema}.outbox
                    WHERE id = ANY (array(SELECT id FROM {self._schema}.outbox
                                          ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED))
                      AND created_at < now() - make_interval(hours => $1)""",
                self._service.settings.kafka.backlog_hours,
                _EXPIRED_AT_ONCE,
            )
        if count := int(status.split()[-1]):
            self._dropped.inc(count)
            self._service.log.warning("events dropped", count=count, cause="kafka.backlog_hours")

    async def _take(
        self, connection: Connection, order: str, most_seconds: float = math.inf
    ) -> list[Record]:
        """They come back if the transaction does not commit."""
        return await connection.fetch(
            f"""WITH taken AS (
                    DELETE FROM {self._schema}.outbox WHERE id = ANY (array(
                        SELECT id FROM {self._schema}.outbox
                        ORDER BY id {order} LIMIT $1 FOR UPDATE SKIP LOCKED))
                      AND extract(epoch FROM clock_timestamp() - created_at)::float8 < $2
                    RETURNING *)
                SELECT topic, key, payload,
                       extract(epoch FROM clock_timestamp() - created_at)::float8 AS age
                FROM taken ORDER BY id""",
            _BATCH,
            most_seconds,
        )
