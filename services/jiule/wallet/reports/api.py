"""The wallet's gRPC methods for reports."""

from typing import Final

from jiule.rules.days import date_of, day_of, offset_minutes, week_of
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.server import Context
from jiule.v1 import reports_pb2 as pb
from jiule.v1.reports_pb2_grpc import ReportsServiceServicer
from jiule.wallet.reports import activity, pairs, passing, tally

_SECONDS: Final = 10


class ReportsApi(ReportsServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def GetActivity(
        self, request: pb.GetActivityRequest, context: Context
    ) -> pb.GetActivityResponse:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            zone, other_until, until_ms, _ = so_far = await tally.progress(connection)
            today = so_far.day_of(now_ms(), now_ms())
            report = pb.GetActivityResponse(
                play=await activity.play(connection, request, today),
                coins=await activity.coins(connection, request, today),
                time_zone=str(zone),
                utc_offset_minutes=offset_minutes(now_ms(), zone),
                counted_until_ms=until_ms,
            )
        if other_until is not None and request.first_day <= other_until:
            report.other_zone_until = str(date_of(other_until))
        return report

    async def FindPassing(
        self, request: pb.FindPassingRequest, context: Context
    ) -> pb.FindPassingResponse:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            zone, _, until_ms, _ = await tally.progress(connection)
            first_week = week_of(day_of(now_ms(), zone)) - request.weeks + 1
            found = await pairs.notable(connection, first_week, passing.LEAST_SHARE)
        response = passing.report(found)
        response.counted_until_ms = until_ms
        return response
