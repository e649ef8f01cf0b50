"""The wallet's gRPC methods for reports."""

from typing import Final

from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.server import Context
from jiule.v1 import reports_pb2 as pb
from jiule.v1.reports_pb2_grpc import ReportsServiceServicer
from jiule.wallet.reports import activity, pairs, passing, tally
from jiule.wallet.store.standings import day_and_week

_SECONDS: Final = 10


class ReportsApi(ReportsServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def GetActivity(
        self, request: pb.GetActivityRequest, context: Context
    ) -> pb.GetActivityResponse:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            offset, until_ms = await tally.progress(connection)
            today, _ = day_and_week(now_ms(), offset)
            return pb.GetActivityResponse(
                play=await activity.play(connection, request, today),
                coins=await activity.coins(connection, request, today),
                utc_offset_minutes=offset,
                counted_until_ms=until_ms,
            )

    async def FindPassing(
        self, request: pb.FindPassingRequest, context: Context
    ) -> pb.FindPassingResponse:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            offset, until_ms = await tally.progress(connection)
            first_week = day_and_week(now_ms(), offset)[1] - request.weeks + 1
            found = await pairs.notable(connection, first_week, passing.LEAST_SHARE)
        response = passing.report(found)
        response.counted_until_ms = until_ms
        return response
