"""Watches each table's house. Only one that is low has a series, so there are few."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from jiule.rules.players import house_id
from jiule.rules.room import LOW_HOUSE_MINIMUMS
from jiule.runtime.errors import NotFound
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.service import Service
from jiule.table.calls import Calls
from jiule.table.driver import Driver

_BETWEEN_PASSES_SECONDS: Final = 12
_BETWEEN_TABLES_SECONDS: Final = 0.05


async def watch_for_ever(
    service: Service, calls: Calls, drivers: Callable[[], list[Driver]]
) -> None:
    gauge = service.gauge("low_house_coins", "The coins of a house that is low.", "room", "table")
    retried = service.retried("watching houses")
    while True:
        await next_beat(_BETWEEN_PASSES_SECONDS)
        with retried:
            low = await _low_houses(calls, drivers())
            gauge.clear()
            for labels, coins in low.items():
                gauge.labels(*labels).set(coins)


async def _low_houses(calls: Calls, drivers: list[Driver]) -> dict[tuple[str, str], int]:
    low = {}
    for driver in drivers:
        table, room = driver.stored, driver.orders.room
        if room and room.house_banks and not table.retired:
            await asyncio.sleep(_BETWEEN_TABLES_SECONDS)
            # A house is funded only when it first banks.
            with suppress(NotFound):
                balance = (await calls.account(house_id(table.id))).balance
                coins = balance.available + balance.held
                if balance.version and coins < LOW_HOUSE_MINIMUMS * room.banker_minimum:
                    low[room.id, table.id] = coins
    return low
