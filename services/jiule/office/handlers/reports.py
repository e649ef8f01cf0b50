"""The daily totals and the reports."""

from datetime import date
from typing import Final

from jiule.books.counted import progress
from jiule.books.totals import coins
from jiule.office.credentials import Caller
from jiule.office.date_ranges import Days
from jiule.office.operations.books import USUAL_DAYS, Activity, Passing, Totals
from jiule.office.reports import activity, pairs, passing
from jiule.office.store import sums
from jiule.players.directory import Directory
from jiule.rules.days import day_of, number_of, week_of
from jiule.runtime.clock import now_ms
from jiule.runtime.codes import Code
from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.known_rooms import KnownRooms
from jiule.runtime.settings.model import Settings
from jiule.runtime.web.problems import Problem
from jiule.v1 import books_pb2
from jiule.v1 import reports_pb2 as pb

_MOST_DAYS: Final = 366
_SECONDS: Final = 30


async def daily_totals(database: Database, days: Days) -> books_pb2.GetTotalsResponse:
    async with database.transaction(_SECONDS, snapshot=True) as connection:
        periods = await sums.periods(connection, days.bounds_ms())
        totals = books_pb2.GetTotalsResponse(periods=periods, coins=await coins(connection))
    totals.time_zone = str(days.zone)
    for period in totals.periods:
        period.date = days.local(period.starts_at_ms).date().isoformat()
    return totals


class Reports:
    def __init__(
        self, settings: Settings, database: Database, directory: Directory, rooms: KnownRooms
    ) -> None:
        self._rooms = rooms
        self._zone = settings.zone
        self._database = database
        self._directory = directory

    async def totals(self, _: Caller, asked: Totals) -> books_pb2.GetTotalsResponse:
        return await daily_totals(self._database, asked.range())

    async def activity(self, _: Caller, asked: Activity) -> pb.GetActivityResponse:
        last = _number_of(asked.to) if asked.to else day_of(now_ms(), self._zone)
        first = _number_of(asked.from_) if asked.from_ else last - USUAL_DAYS + 1
        if not 0 <= last - first < _MOST_DAYS:
            raise Problem(
                422,
                f"from should be the last day, or up to {_MOST_DAYS - 1} days before",
                code=Code.BAD_DATES,
            )
        # After a change of zone, the day that is being counted may be ahead of today's date.
        last += 0 if asked.to else 2
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            report = await activity.report(connection, first, last, asked.room_id)
        known = asked.room_id in ("", *(room.id for room in self._rooms.catalog.rooms))
        if not (known or report.play):
            raise NotFound(
                "there is no such room, and none with that id played on those days",
                code=Code.NO_SUCH_ROOM,
            )
        return report

    async def coin_passing(self, _: Caller, asked: Passing) -> pb.FindPassingResponse:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            so_far = await progress(connection)
            first_week = week_of(day_of(now_ms(), so_far.zone)) - asked.weeks + 1
            found = passing.report(await pairs.notable(connection, first_week, passing.LEAST_SHARE))
        found.counted_until_ms = so_far.counted_until_ms
        lines = [line for finding in found.findings for line in finding.evidence]
        await self._directory.name(player for one in lines for player in (one.player, one.other))
        return found


def _number_of(day: str) -> int:
    return number_of(date.fromisoformat(day))
