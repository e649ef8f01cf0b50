"""The wallet's gRPC methods for operators, which the protos call `BooksService`."""

from jiule.runtime.errors import NotFound
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.settings.operators import operator_with
from jiule.v1 import books_pb2 as pb
from jiule.v1.books_pb2_grpc import BooksServiceServicer
from jiule.wallet import operator_transfers
from jiule.wallet.store import feed, reports, transfers


class OperatorApi(BooksServiceServicer):
    def __init__(self, service: Service, database: Database, outbox: Outbox) -> None:
        self._settings = service.settings
        self._database = database
        self._outbox = outbox

    async def MakeTransfer(
        self, request: pb.MakeTransferRequest, context: Context
    ) -> pb.MakeTransferResponse:
        operator = operator_with(self._settings, request.operator_token)
        async with self._database.transaction() as connection:
            response = await operator_transfers.make(connection, request, operator)
        self._outbox.nudge()
        return response

    async def GetTransfer(
        self, request: pb.GetTransferRequest, context: Context
    ) -> pb.GetTransferResponse:
        async with self._database.transaction(snapshot=True) as connection:
            found = await transfers.find_operators(connection, request.key)
        if found is None:
            raise NotFound("no transfer has that key")
        return pb.GetTransferResponse(transfer=found[0])

    async def ReadLedger(
        self, request: pb.ReadLedgerRequest, context: Context
    ) -> pb.ReadLedgerResponse:
        async with self._database.transaction() as connection:
            await feed.extend(connection)
            return await feed.read(connection, request)

    async def GetStanding(
        self, request: pb.GetStandingRequest, context: Context
    ) -> pb.GetStandingResponse:
        async with self._database.browsing() as connection:
            return await reports.standing(connection, request.player_id)

    async def ListBets(self, request: pb.ListBetsRequest, context: Context) -> pb.ListBetsResponse:
        async with self._database.browsing() as connection:
            return await reports.bets(connection, request)

    async def ListRoundResults(
        self, request: pb.ListRoundResultsRequest, context: Context
    ) -> pb.ListRoundResultsResponse:
        async with self._database.browsing() as connection:
            return await reports.round_results(connection, request)

    async def GetTotals(
        self, request: pb.GetTotalsRequest, context: Context
    ) -> pb.GetTotalsResponse:
        async with self._database.browsing(30) as connection:
            periods = await reports.periods(connection, request.from_ms, max(1, request.period_ms))
            return pb.GetTotalsResponse(periods=periods, coins=await reports.coins(connection))
