"""What the wallet does on a schedule, whether or not anybody calls it."""

import asyncio
from datetime import tzinfo
from functools import partial
from typing import Final

from jiule.rules.days import day_of, start_ms
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.postgres.migrate import at_start
from jiule.runtime.process.service import Service
from jiule.wallet.operators import hiring, sweeps
from jiule.wallet.operators.staff import Staff
from jiule.wallet.reports import tally
from jiule.wallet.store import feed, limits, reports, rounds, standings

_COUNTING_SECONDS: Final = 60
_MIDNIGHTS_AHEAD: Final = 2000
_SWEEP_SECONDS: Final = 0.5
_TALLY_SECONDS: Final = 3


async def follow_settings(service: Service, database: Database, staff: Staff) -> None:
    """Once, before the wallet serves anybody."""
    await at_start(service, database, partial(_follow_zone, zone=service.settings.zone))
    if stopped := await at_start(service, database, partial(hiring.follow_file, staff=staff)):
        cause = "whoever made their tokens is no longer an `all` operator in the settings file"
        service.log.warning("operators stopped", names=sorted(stopped), cause=cause)


async def _follow_zone(connection: Connection, zone: tzinfo) -> None:
    today = day_of(await rounds.now_ms(connection), zone)
    days = range(today, today + _MIDNIGHTS_AHEAD)
    await limits.set_midnights(connection, [start_ms(day, zone) for day in days])
    await tally.follow_zone(connection, zone)


async def keep_for_ever(service: Service, database: Database) -> None:
    """Keeps the feed numbered and the gauges fresh. Every replica reports the same coins."""
    staked = service.gauge("held_coins", "Coins staked in open rounds.", "room")
    frozen = service.gauge("frozen_coins", "Bankers' frozen coins.", "room")
    house = service.gauge("house_balance_coins", "The house's coins.", "room")
    retried = service.retried("numbering the feed")
    while True:
        with retried:
            async with database.transaction() as connection:
                await feed.extend(connection)
                rooms = await reports.coins(connection)
            for gauge in (staked, frozen, house):
                gauge.clear()
            for room in rooms:
                staked.labels(room.room_id).set(room.staked)
                frozen.labels(room.room_id).set(room.frozen)
                house.labels(room.room_id).set(room.house_balance)
        await asyncio.sleep(2)


async def rank_for_ever(service: Service, database: Database) -> None:
    """Apart from settlement, and with no lock that a bet or a payment could want."""
    retried = service.retried("counting leaderboards")
    while True:
        await asyncio.sleep(2)
        with retried:
            async with database.transaction(_COUNTING_SECONDS) as connection:
                table_ids = await rounds.table_ids(connection)
                so_far, now_ms = await tally.progress(connection), await rounds.now_ms(connection)
                day_at = partial(so_far.day_of, now_ms=now_ms)
                await standings.count_new_rounds(connection, table_ids, day_at)


async def tally_for_ever(service: Service, database: Database) -> None:
    """With a backlog, as after an upgrade, it works for half of the time."""
    clock, retried = asyncio.get_running_loop().time, service.retried("counting reports")
    while True:
        started, behind = clock(), False
        with retried:
            behind = await tally.count_some(database)
        await asyncio.sleep(clock() - started if behind else _TALLY_SECONDS)


async def sweep_for_ever(
    service: Service, database: Database, outbox: Outbox, staff: Staff
) -> None:
    """Apart from settlement, which therefore never waits for a withdrawal."""
    approval_above, retried = service.settings.staff.approval_above, service.retried("sweeping")
    while True:
        swept = 0
        with retried:
            async with database.transaction() as connection:
                swept = await sweeps.sweep(connection, staff, approval_above)
        if swept:
            outbox.nudge()
        await asyncio.sleep(0.02 if swept else _SWEEP_SECONDS)
