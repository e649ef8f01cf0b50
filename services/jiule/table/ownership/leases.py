"""Takes, keeps and hands over this replica's share of the tables."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from asyncpg import Record

from jiule.runtime.codes import Code
from jiule.runtime.errors import NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.beats import until_beat
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service, cancel
from jiule.runtime.rpc.client import NotOwner
from jiule.table.driver import Driver, Ports
from jiule.table.orders import Orders
from jiule.table.ownership import store
from jiule.table.ownership.spread import moves_for, plan_for
from jiule.table.players.requests import Requests
from jiule.table.restores.guard import Mark, RestoreGuard
from jiule.table.rooms.catalog import Catalog
from jiule.table.rooms.live import LiveRooms
from jiule.table.round import new_table
from jiule.table.store import table_from_json

LEASE_SECONDS: Final = 3.0
_POLL_SECONDS: Final = 0.25
# A replica that is alone has nobody's tables to take over.
_ALONE_POLL_SECONDS: Final = 1
_SOONEST_POLL_SECONDS: Final = 0.03


@dataclass(frozen=True, slots=True)
class _Owned:
    requests: Requests
    task: asyncio.Task[None]


class Leases:
    def __init__(
        self,
        service: Service,
        database: Database,
        ports: Ports,
        guard: RestoreGuard,
        rooms: LiveRooms,
    ) -> None:
        self._guard = guard
        self._service = service
        self._database = database
        self._ports = ports
        self._id = secrets.token_hex(8)
        self._address = ""
        self._rooms = rooms
        rooms.listeners.append(self._follow)
        self._owned: dict[str, _Owned] = {}
        self._owner_addresses: dict[str, str | None] | None = None
        """Of every table that is in play anywhere. None before the first look."""
        self._outline: str | None = None
        """As of the last whole poll, if that left nothing to do."""
        self._expires_at = 0.0
        self._is_alone = False
        self._clock = asyncio.get_running_loop().time
        self._wanted = asyncio.Event()
        self._outage = Outage(service.log, "postgresql")
        self._taken = service.counter("lease_moves", "Tables that this replica has taken.")

    def drivers(self) -> list[Driver]:
        return [owned.requests.driver for owned in self._owned.values()]

    def other_owners(self) -> dict[str, str]:
        """Their addresses, by table."""
        addresses = (self._owner_addresses or {}).items()
        return {table_id: one for table_id, one in addresses if one and one != self._address}

    def owned(self, table_id: str) -> Requests:
        owned = self._owned.get(table_id)
        if owned and not owned.task.done() and self._clock() < self._expires_at:
            return owned.requests
        addresses, served = self._owner_addresses, self._rooms.catalog.tables
        if addresses is not None and table_id not in addresses and table_id not in served:
            raise NotFound("there is no such table", code=Code.NO_SUCH_TABLE)
        # It may just have been handed to us.
        self.wake()
        raise NotOwner((addresses or {}).get(table_id))

    def wake(self) -> None:
        self._wanted.set()

    async def keep_for_ever(self, address: str) -> None:
        self._address = address
        introduced = False
        while True:
            is_wanted = self._wanted.is_set()
            self._wanted.clear()
            try:
                if not introduced:
                    async with self._database.transaction() as connection:
                        await store.forget_replicas(connection, address)
                    introduced = True
                if is_wanted or not await self._is_all_as_it_was():
                    await self._poll(draining=False)
                self._outage.ended()
            except Unavailable as error:
                self._outage.failed(error)
                self._guard.lost_touch()
                # Another replica may know of a change.
                self._rooms.wake_watchers()
            polled_at, is_calm = self._clock(), self._is_alone and self._outline is not None
            with suppress(TimeoutError):
                seconds = until_beat(_ALONE_POLL_SECONDS if is_calm else _POLL_SECONDS)
                async with asyncio.timeout(seconds):
                    await self._wanted.wait()
            await asyncio.sleep(polled_at + _SOONEST_POLL_SECONDS - self._clock())

    async def hand_over(self) -> None:
        """Gives every table away in mid-round. Without PostgreSQL, the lease just runs out."""
        with suppress(Unavailable):
            await self._poll(draining=True)
            async with self._database.transaction(1, urgent=True) as connection:
                await store.forget_replicas(connection, self._address)
        await self._stop(list(self._owned))

    async def _is_all_as_it_was(self) -> bool:
        """Renews the lease with one statement, which is all that most polls need."""
        known, self._outline, started = self._outline, None, self._clock()
        if (
            known is None
            or started >= self._expires_at
            or any(one.task.done() for one in self._owned.values())
        ):
            return False
        async with self._database.one_write(LEASE_SECONDS / 2, urgent=True) as connection:
            if await store.extend(connection, self._id, LEASE_SECONDS) != known:
                return False
        self._outline, self._expires_at = known, started + LEASE_SECONDS
        return True

    async def _poll(self, *, draining: bool) -> None:
        self._outline, started = None, self._clock()
        async with self._database.transaction(LEASE_SECONDS / 2, urgent=True) as connection:
            outline = await store.outline(connection)
            await self._rooms.refresh(connection)
            served, revision = self._rooms.catalog.tables, self._rooms.catalog.revision
            await store.renew(
                connection, self._id, self._address, served, draining, LEASE_SECONDS, revision
            )
            replicas = await store.live_replicas(connection)
            served_ids = set(served).union(*(one.table_ids for one in replicas.values()))
            leases = await store.leases(connection, served_ids)
            if new_ids := served.keys() - leases.keys():
                await store.add_tables(connection, new_ids)
                leases = await store.leases(connection, served_ids)
            lost = {
                table_id: Mark.of_table(owned.requests.driver.stored)
                for table_id, owned in self._owned.items()
                if owned.task.done()
                or table_id not in leases
                or owned.requests.driver.epoch != leases[table_id].epoch
            }
            await self._guard.weigh(connection, lost.values(), "a running table")
            running = (driver.stored for driver in self.drivers())
            may_start = await self._guard.may_start(connection, running)
        await self._stop(list(self._owned if self._guard.must_stop else lost))
        self._expires_at, self._is_alone = started + LEASE_SECONDS, len(replicas) == 1
        owners = {table_id: lease.owner_id for table_id, lease in leases.items()}
        plan = plan_for(leases, replicas)
        moves = moves_for(self._id, self._owned, plan, leases, replicas)
        if moves and (may_start or draining):
            await self._stop([table_id for table_id in moves if table_id in self._owned])
            async with self._database.transaction(LEASE_SECONDS / 2, urgent=True) as connection:
                rows = await store.assign(connection, moves)
            for row in rows:
                owners[row["id"]] = row["owner_id"]
                if row["owner_id"] == self._id:
                    self._start(row)
        self._owner_addresses = {
            table_id: replicas[owner_id].address if owner_id in replicas else None
            for table_id, owner_id in owners.items()
            if owner_id in replicas or table_id in plan
        }
        if may_start and not moves:
            self._outline = outline

    def _start(self, row: Record) -> None:
        table_id, orders = row["id"], self._rooms.catalog.tables.get(row["id"], Orders())
        if row["state"]:
            table = table_from_json(row["state"])
        elif orders.room:
            table = new_table(table_id, orders.room)
        else:
            return
        driver = Driver(table, row["epoch"], orders, self._ports)
        spawn = self._service.lifetime.spawn
        self._owned[table_id] = _Owned(Requests(driver), spawn(driver.run()))
        self._taken.inc()
        self._service.log.info("table taken", table_id=table_id, epoch=row["epoch"])

    def _follow(self, catalog: Catalog) -> None:
        for driver in self.drivers():
            driver.follow(catalog.tables.get(driver.stored.id, Orders()))

    async def _stop(self, table_ids: list[str]) -> None:
        await cancel(*(self._owned.pop(table_id).task for table_id in table_ids))
