"""The wallet's gRPC methods for operators' transfers and for what they look up."""

from contextlib import AbstractAsyncContextManager
from typing import Final

from jiule.runtime.errors import Forbidden
from jiule.runtime.events.outbox import Outbox, add_events
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.v1 import books_pb2 as pb
from jiule.v1.books_pb2_grpc import BooksServiceServicer
from jiule.wallet import store
from jiule.wallet.feeds import events, feed
from jiule.wallet.operators import approvals, transfers
from jiule.wallet.operators.staff import Staff
from jiule.wallet.store import reports

_LOOKUP_SECONDS: Final = 10


class BooksApi(BooksServiceServicer):
    def __init__(
        self, service: Service, database: Database, lookups: Database, outbox: Outbox, staff: Staff
    ) -> None:
        """Whatever only reads uses `lookups`, and leaves the other connections to play."""
        self._approval_above = service.settings.staff.approval_above
        self._database = database
        self._lookups = lookups
        self._staff = staff
        self._outbox = outbox

    async def MakeTransfer(
        self, request: pb.MakeTransferRequest, context: Context
    ) -> pb.MakeTransferResponse:
        async with self._database.transaction() as connection:
            response = await transfers.make(connection, request, self._staff, self._approval_above)
        self._outbox.nudge()
        return response

    async def GetTransfer(
        self, request: pb.GetTransferRequest, context: Context
    ) -> pb.GetTransferResponse:
        async with self._database.transaction(snapshot=True) as connection:
            return await transfers.find(connection, request)

    async def ListApprovals(
        self, request: pb.ListApprovalsRequest, context: Context
    ) -> pb.ListApprovalsResponse:
        async with self._look_up() as connection:
            return await store.approvals.page(connection, request)

    async def DecideApproval(
        self, request: pb.DecideApprovalRequest, context: Context
    ) -> pb.DecideApprovalResponse:
        async with self._database.transaction() as connection:
            response = await approvals.decide(connection, request, self._staff)
        self._outbox.nudge()
        return response

    async def ReadLedger(
        self, request: pb.ReadLedgerRequest, context: Context
    ) -> pb.ReadLedgerResponse:
        await self._number_the_feed()
        async with self._look_up() as connection:
            return await feed.read(connection, request)

    async def ReadStatement(
        self, request: pb.ReadStatementRequest, context: Context
    ) -> pb.ReadStatementResponse:
        if not request.cursor:
            await self._number_the_feed()
        # One at a time, since a page can take long.
        async with self._lookups.browsing(60) as connection:
            return await store.statements.read(connection, request)

    async def ReadPack(self, request: pb.ReadPackRequest, context: Context) -> pb.ReadPackResponse:
        async with self._look_up() as connection:
            return pb.ReadPackResponse(packs=await store.statements.next_packs(connection, request))

    async def RecordNews(
        self, request: pb.RecordNewsRequest, context: Context
    ) -> pb.RecordNewsResponse:
        async with self._database.transaction() as connection:
            if any(one.coins_locked or one.erased for one in request.news):
                await store.tokens.lock_to_change(connection)
            ids = {one.player_id for one in request.news}
            # Read first, so that an erasure's own event can say whose it was.
            subjects = await store.players.subjects(connection, ids)
            subjects |= {one.player_id: one.subject for one in request.news if one.subject}
            changes = await store.players.add_changes(connection, request.news)
            await store.players.update(connection, request.news)
            await store.limits.forget(connection, [n.player_id for n in request.news if n.erased])
            for change in changes:
                if change.player_id in subjects:
                    change.subject = subjects[change.player_id]
            await add_events(connection, store.SCHEMA, list(map(events.changed, changes)))
        self._outbox.nudge()
        return pb.RecordNewsResponse()

    async def GetStanding(
        self, request: pb.GetStandingRequest, context: Context
    ) -> pb.GetStandingResponse:
        async with self._look_up() as connection:
            return await reports.standing(connection, request.player_id)

    async def ListBets(self, request: pb.ListBetsRequest, context: Context) -> pb.ListBetsResponse:
        async with self._look_up() as connection:
            return await reports.bets(connection, request)

    async def ListRoundResults(
        self, request: pb.ListRoundResultsRequest, context: Context
    ) -> pb.ListRoundResultsResponse:
        async with self._look_up() as connection:
            return await reports.round_results(connection, request)

    async def GetTotals(
        self, request: pb.GetTotalsRequest, context: Context
    ) -> pb.GetTotalsResponse:
        async with self._look_up(30) as connection:
            periods = await reports.periods(connection, request)
            return pb.GetTotalsResponse(periods=periods, coins=await reports.coins(connection))

    async def ListFaults(
        self, request: pb.ListFaultsRequest, context: Context
    ) -> pb.ListFaultsResponse:
        async with self._look_up() as connection:
            return await store.faults.page(connection, request)

    async def ExamineFault(
        self, request: pb.ExamineFaultRequest, context: Context
    ) -> pb.ExamineFaultResponse:
        async with self._database.transaction() as connection:
            operator = await self._staff.acting(connection, request.operator_token)
            if operator.scope != "all":
                raise Forbidden("this credential may not excuse a fault", code="wrong_scope")
            return await store.faults.examine(connection, request.id, operator.name, request.reason)

    def _look_up(self, seconds: float = _LOOKUP_SECONDS) -> AbstractAsyncContextManager[Connection]:
        return self._lookups.transaction(seconds, snapshot=True)

    async def _number_the_feed(self) -> None:
        async with self._lookups.transaction() as connection:
            await store.feed.extend(connection)
