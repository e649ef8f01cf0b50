"""The wallet's gRPC methods for operators, which the protos call `BooksService`."""

from jiule.runtime.events.outbox import Outbox, add_events
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.settings.operators import operator_with
from jiule.v1 import books_pb2 as pb
from jiule.v1.books_pb2_grpc import BooksServiceServicer
from jiule.wallet import events, feed, operator_transfers, store
from jiule.wallet.store import reports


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

    async def OrderTransfer(
        self, request: pb.OrderTransferRequest, context: Context
    ) -> pb.OrderTransferResponse:
        return pb.OrderTransferResponse(response=await self.MakeTransfer(request.request, context))

    async def GetTransfer(
        self, request: pb.GetTransferRequest, context: Context
    ) -> pb.GetTransferResponse:
        async with self._database.transaction(snapshot=True) as connection:
            transfer = await operator_transfers.find(connection, request)
        return pb.GetTransferResponse(transfer=transfer)

    async def ReadLedger(
        self, request: pb.ReadLedgerRequest, context: Context
    ) -> pb.ReadLedgerResponse:
        await self._number_the_feed()
        async with self._database.transaction(snapshot=True) as connection:
            return await feed.read(connection, request)

    async def ReadStatement(
        self, request: pb.ReadStatementRequest, context: Context
    ) -> pb.ReadStatementResponse:
        if not request.cursor:
            await self._number_the_feed()
        async with self._database.browsing(60) as connection:
            return await store.statements.read(connection, request)

    async def RecordNews(
        self, request: pb.RecordNewsRequest, context: Context
    ) -> pb.RecordNewsResponse:
        async with self._database.transaction() as connection:
            ids = {one.player_id for one in request.news}
            # Read first, so that an erasure's own event can say whose it was.
            subjects = await store.players.subjects(connection, ids)
            subjects |= {one.player_id: one.subject for one in request.news if one.subject}
            changes = await store.players.add_changes(connection, request.news)
            await store.players.update(connection, request.news)
            for change in changes:
                if change.player_id in subjects:
                    change.subject = subjects[change.player_id]
            await add_events(connection, store.SCHEMA, list(map(events.changed, changes)))
        self._outbox.nudge()
        return pb.RecordNewsResponse()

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
            periods = await reports.periods(connection, request)
            return pb.GetTotalsResponse(periods=periods, coins=await reports.coins(connection))

    async def _number_the_feed(self) -> None:
        async with self._database.transaction() as connection:
            await store.feed.extend(connection)
