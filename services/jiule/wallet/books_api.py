"""The gRPC methods for operators, and the gauges of where the coins are."""

import asyncio
from contextlib import suppress

from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Unavailable
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.settings.model import OperatorSettings
from jiule.runtime.settings.operators import operator_with
from jiule.v1 import books_pb2 as pb
from jiule.v1.books_pb2_grpc import BooksServiceServicer
from jiule.wallet import books, history, ledger, store
from jiule.wallet.stakes import Account


class BooksApi(BooksServiceServicer):
    def __init__(self, service: Service, database: Database, outbox: Outbox) -> None:
        self._service = service
        self._database = database
        self._outbox = outbox

    async def MakeTransfer(
        self, request: pb.MakeTransferRequest, context: Context
    ) -> pb.MakeTransferResponse:
        operator = operator_with(self._service.settings, request.operator_token)
        if operator is None or operator.scope == "read":
            raise Forbidden("this credential may not move coins")
        player_id, kind = request.player_id, kind_of(request.player_id)
        if not player_id.startswith(kind):
            raise NotFound("there is no such account")
        async with self._database.transaction() as connection:
            if kind is PlayerKind.HOUSE:
                if operator.scope != "all":
                    raise Forbidden("this credential may not move the house's coins")
                await history.account(connection, player_id)
            account = (await ledger.lock_accounts(connection, [player_id]))[player_id]
            response = await _transfer(connection, request, operator, account)
        self._outbox.nudge()
        return response

    async def GetTransfer(
        self, request: pb.GetTransferRequest, context: Context
    ) -> pb.GetTransferResponse:
        async with self._database.transaction(snapshot=True) as connection:
            found = await books.find_transfer(connection, request.key)
        if found is None:
            raise NotFound("no transfer has that key")
        return pb.GetTransferResponse(transfer=found[0])

    async def ReadLedger(
        self, request: pb.ReadLedgerRequest, context: Context
    ) -> pb.ReadLedgerResponse:
        async with self._database.transaction() as connection:
            await books.extend_feed(connection)
            return await books.read_ledger(connection, request)

    async def GetStanding(
        self, request: pb.GetStandingRequest, context: Context
    ) -> pb.GetStandingResponse:
        async with self._database.browsing() as connection:
            return await books.standing(connection, request.player_id)

    async def ListBets(self, request: pb.ListBetsRequest, context: Context) -> pb.ListBetsResponse:
        async with self._database.browsing() as connection:
            return await books.bets(connection, request)

    async def ListRoundResults(
        self, request: pb.ListRoundResultsRequest, context: Context
    ) -> pb.ListRoundResultsResponse:
        async with self._database.browsing() as connection:
            return await books.round_results(connection, request)

    async def GetTotals(
        self, request: pb.GetTotalsRequest, context: Context
    ) -> pb.GetTotalsResponse:
        async with self._database.browsing(30) as connection:
            periods = await books.periods(connection, request.from_ms, max(1, request.period_ms))
            return pb.GetTotalsResponse(periods=periods, coins=await books.coins(connection))

    async def keep_for_ever(self) -> None:
        """Keeps the feed numbered and the gauges fresh. Every replica reports the same coins."""
        staked = self._service.gauge("held_coins", "Coins staked in open rounds.", "room")
        frozen = self._service.gauge("frozen_coins", "Bankers' frozen coins.", "room")
        house = self._service.gauge("house_balance_coins", "The house's coins.", "room")
        while True:
            with suppress(Unavailable):
                async with self._database.transaction() as connection:
                    await books.extend_feed(connection)
                    rooms = await books.coins(connection)
                for gauge in (staked, frozen, house):
                    gauge.clear()
                for room in rooms:
                    staked.labels(room.room_id).set(room.staked)
                    frozen.labels(room.room_id).set(room.frozen)
                    house.labels(room.room_id).set(room.house_balance)
            await asyncio.sleep(2)


async def _transfer(
    connection: Connection,
    request: pb.MakeTransferRequest,
    operator: OperatorSettings,
    account: Account,
) -> pb.MakeTransferResponse:
    takes_all = not request.HasField("amount")
    if found := await books.find_transfer(connection, request.key):
        transfer, took_all = found
        asked = request.player_id, takes_all, transfer.amount if takes_all else request.amount
        if asked != (transfer.player_id, took_all, transfer.amount):
            raise Conflict("that key was used for another transfer")
    else:
        transfer = pb.Transfer(
            key=request.key,
            player_id=request.player_id,
            amount=-account.available if takes_all else request.amount,
            operator=operator.name,
            created_at_ms=await store.now_ms(connection),
        )
        if operator.ceiling is not None and abs(transfer.amount) > operator.ceiling:
            raise Forbidden(f"this credential moves at most {operator.ceiling} coins at a time")
        if -transfer.amount > account.available:
            raise Conflict(f"only {account.available} coins are available; held ones stay")
        if transfer.amount > account.headroom:
            raise Conflict("the balance would pass the largest there can be")
    key = f"operator:{request.key}"
    moved = await ledger.mint(
        connection, key, "operator", request.player_id, account, transfer.amount
    )
    if moved:
        await books.add_transfer(connection, transfer, takes_all)
    elif not found:
        raise Conflict("that key was used for another transfer")
    balance = ledger.balance_to_wire(account)
    return pb.MakeTransferResponse(transfer=transfer, repeated=not moved, balance=balance)
