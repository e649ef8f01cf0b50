"""The daily totals and the reports."""

from datetime import date
from typing import Final

from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.date_ranges import Days
from jiule.gateway.admin.parameters.books import USUAL_DAYS, Activity, Passing, Totals
from jiule.gateway.identity.directory import Directory
from jiule.gateway.peers import Peers
from jiule.gateway.tables.rooms import KnownRooms
from jiule.gateway.web.problems import Problem
from jiule.rules.days import day_of, number_of
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import NotFound
from jiule.runtime.rpc.client import call
from jiule.runtime.settings.model import Settings
from jiule.v1 import books_pb2
from jiule.v1 import reports_pb2 as pb

_MOST_DAYS: Final = 366
_SECONDS: Final = 30


async def daily_totals(peers: Peers, days: Days) -> books_pb2.GetTotalsResponse:
    request = books_pb2.GetTotalsRequest(bounds_ms=days.bounds_ms())
    totals = await call(peers.books.GetTotals, request, _SECONDS)
    totals.time_zone = str(days.zone)
    for period in totals.periods:
        period.date = days.local(period.starts_at_ms).date().isoformat()
    return totals


class Reports:
    def __init__(
        self, settings: Settings, peers: Peers, directory: Directory, rooms: KnownRooms
    ) -> None:
        self._rooms = rooms
        self._zone = settings.zone
        self._peers = peers
        self._directory = directory

    async def totals(self, _: Caller, asked: Totals) -> books_pb2.GetTotalsResponse:
        return await daily_totals(self._peers, asked.range())

    async def activity(self, _: Caller, asked: Activity) -> pb.GetActivityResponse:
        last = _number_of(asked.to) if asked.to else day_of(now_ms(), self._zone)
        first = _number_of(asked.from_) if asked.from_ else last - USUAL_DAYS + 1
        if not 0 <= last - first < _MOST_DAYS:
            raise Problem(
                422,
                f"from should be the last day, or up to {_MOST_DAYS - 1} days before",
                code="bad_dates",
            )
        # After a change of zone, the day that is being counted may be ahead of today's date.
        last += 0 if asked.to else 2
        request = pb.GetActivityRequest(first_day=first, last_day=last, room_id=asked.room_id)
        report = await call(self._peers.reports.GetActivity, request, _SECONDS)
        known = asked.room_id in ("", *(room.id for room in self._rooms.catalog.rooms))
        if not (known or report.play):
            raise NotFound(
                "there is no such room, and none with that id played on those days",
                code="no_such_room",
            )
        return report

    async def coin_passing(self, _: Caller, asked: Passing) -> pb.FindPassingResponse:
        request = pb.FindPassingRequest(weeks=asked.weeks)
        found = await call(self._peers.reports.FindPassing, request, _SECONDS)
        lines = [line for finding in found.findings for line in finding.evidence]
        await self._directory.name(player for one in lines for player in (one.player, one.other))
        return found


def _number_of(day: str) -> int:
    return number_of(date.fromisoformat(day))
