"""Says how the tables and the books are doing."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from jiule.gateway.admin import head_counts
from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.parameters.base import Parameters
from jiule.gateway.admin.parameters.rooms import OneTable
from jiule.gateway.admin.table_status import awaits_the_house, status_of, takes_bets
from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.rules.room import LOW_HOUSE_MINIMUMS
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import optional_field
from jiule.v1 import books_pb2, lookups_pb2, rooms_pb2
from jiule.v1 import operator_pb2 as pb
from jiule.v1.game_pb2 import TableState
from jiule.v1.staff_pb2 import ListOperatorsRequest, Operator
from jiule.v1.table_pb2 import GetHaltRequest

_MINUTE_MS: Final = 60_000
_SECONDS: Final = 3


class Health:
    def __init__(self, database: Database, peers: Peers, hub: Hub, directory: Directory) -> None:
        self._database = database
        self._peers = peers
        self._hub = hub
        self._directory = directory

    async def overview(self, caller: Caller, _: Parameters) -> pb.Overview:
        states = await self._hub.states()
        overview = pb.Overview(
            operator=caller.operator.name,
            scope=caller.operator.scope,
            tables=states,
            silent_table_ids=sorted(self._hub.rooms.table_ids - {one.table_id for one in states}),
        )
        await self._directory.name(one for state in overview.tables for one in players_in(state))
        await asyncio.gather(self._add_statuses(overview.tables), self._add_halt(overview))
        for state in overview.tables if overview.halted else ():
            state.status = "halted"
        request = books_pb2.GetTotalsRequest(from_ms=_an_hour_ago_ms(), period_ms=_MINUTE_MS)
        if caller.operator.scope != "support":
            with suppress(Unavailable):
                overview.totals.CopyFrom(await call(self._peers.books.GetTotals, request, 2))
        await self._add_tokens(overview, caller)
        overview.server_time_ms = now_ms()
        return overview

    async def health(self, caller: Caller, _: Parameters) -> pb.Health:
        """It answers whatever else is away."""
        health = pb.Health()
        states, *_rest = await asyncio.gather(
            self._hub.states(),
            self._add_books(health),
            self._add_halt(health),
            self._add_head_counts(health),
            self._add_tokens(health, caller),
        )
        health.server_time_ms = now_ms()
        houses = {one.table_id: one.coins for one in health.books.houses}
        by_id = {one.table_id: one for one in states}
        for room in (one for one in self._hub.rooms.catalog.rooms if not one.closed):
            for table_id in room.table_ids:
                table = health.tables.add(table_id=table_id, room_id=room.id, status="silent")
                if state := by_id.get(table_id):
                    table.MergeFrom(_line_of(state, houses.get(table_id), health.server_time_ms))
                if health.halted:
                    table.status, table.takes_bets = "halted", False
                if table_id in houses:
                    _describe_house(table, room, houses[table_id])
        await self._directory.name(one.banker for one in health.tables)
        if caller.operator.scope == "support":
            _hide_coins(health)
        return health

    async def table(self, _: Caller, asked: OneTable) -> TableState:
        if (table := self._hub.tables.get(asked.table_id)) is None:
            raise NotFound("no open room has that table", code="no_such_table")
        state = TableState()
        state.CopyFrom(await table.current())
        await self._directory.name(players_in(state))
        await self._add_statuses([state])
        state.server_time_ms = now_ms()
        state.delayed = state.status == "delayed"
        return state

    async def _add_statuses(self, states: Sequence[TableState]) -> None:
        houses, at_ms = {}, now_ms()
        if any(map(awaits_the_house, states)):
            request = lookups_pb2.GetHealthRequest(from_ms=at_ms)
            with suppress(Unavailable):
                books = await call(self._peers.lookups.GetHealth, request, 1)
                houses = {one.table_id: one.coins for one in books.houses}
        for state in states:
            state.status = status_of(state, houses.get(state.table_id), at_ms)

    async def _add_books(self, health: pb.Health) -> None:
        request = lookups_pb2.GetHealthRequest(from_ms=_an_hour_ago_ms())
        with suppress(Unavailable):
            health.books.CopyFrom(await call(self._peers.lookups.GetHealth, request, _SECONDS))

    async def _add_halt(self, to: pb.Health | pb.Overview) -> None:
        with suppress(Unavailable):
            if cause := (await call(self._peers.tables.GetHalt, GetHaltRequest(), 2)).cause:
                to.halted = cause

    async def _add_tokens(self, to: pb.Health | pb.Overview, caller: Caller) -> None:
        if caller.operator.scope != "support":
            with suppress(Unavailable):
                listed = await call(self._peers.staff.ListOperators, ListOperatorsRequest(), 2)
                to.tokens_to_rotate.extend(one.name for one in listed.operators if _is_due(one))

    async def _add_head_counts(self, health: pb.Health) -> None:
        with suppress(Unavailable):
            async with self._database.transaction(_SECONDS, snapshot=True) as connection:
                health.head_counts.extend(
                    await head_counts.by_minute(connection, _an_hour_ago_ms())
                )
                health.online.CopyFrom(await head_counts.newest(connection))


def _is_due(operator: Operator) -> bool:
    is_stopped = operator.state in ("restored", "replaced") and operator.source != "sign_in"
    return is_stopped or bool(operator.exposed_to)


def _an_hour_ago_ms() -> int:
    return (now_ms() // _MINUTE_MS - 59) * _MINUTE_MS


def _line_of(state: TableState, house_coins: int | None, at_ms: int) -> pb.Health.Table:
    return pb.Health.Table(
        status=status_of(state, house_coins, at_ms),
        takes_bets=takes_bets(state, house_coins, at_ms),
        round=state.round,
        phase=state.phase,
        player_count=state.player_count,
        staked=sum(state.totals),
        **{name: optional_field(state, name) for name in ("banker", "own_notice", "own_pause")},
    )


def _describe_house(table: pb.Health.Table, room: rooms_pb2.CatalogRoom, coins: int) -> None:
    settings, table.house_coins = room.settings.fields, coins
    least = settings["banker_minimum"].number_value
    if settings["house_banks"].bool_value and coins < LOW_HOUSE_MINIMUMS * least:
        table.house = "empty" if coins < least else "low"


def _hide_coins(health: pb.Health) -> None:
    for table in health.tables:
        table.ClearField("house_coins")
    if health.HasField("books"):
        del health.books.minutes[:], health.books.houses[:]
        health.books.waiting_approvals = 0
