"""The wallet's gRPC methods."""

from typing import Final

from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.database import TRANSACTION_SECONDS, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.rpc.wire import (
    refusal_from_wire,
    results_from_wire,
    room_from_wire,
    winners_to_wire,
)
from jiule.v1 import wallet_pb2 as pb
from jiule.v1.wallet_pb2_grpc import WalletServiceServicer
from jiule.wallet import ledger, rounds
from jiule.wallet.bet_proofs import BetProofs
from jiule.wallet.store import history
from jiule.wallet.wire import balance_to_wire, fill_verdicts, move_from_wire

_LONGEST_SECONDS: Final = 300

CALLERS: Final = {
    "table": {
        "SeatBanker", "OpenRound", "PlaceBets", "RefuseBets", "CloseRound", "SettleRound",
        "GetAccount",
    },
    "gateway": {
        "OpenAccount", "TopUp", "GetAccount", "CatchUp", "GetResults", "ListResults",
        "ListEntries", "ProveBets", "MakeTransfer", "GetTransfer", "ReadLedger", "GetStanding",
        "ListBets", "ListRoundResults", "GetTotals", "RefuseBets",
    },
}  # fmt: skip


class WalletApi(WalletServiceServicer):
    def __init__(self, service: Service, database: Database, outbox: Outbox) -> None:
        self._settings = service.settings
        self._log = service.log
        self._database = database
        self._outbox = outbox
        self._bet_proofs = BetProofs()
        self._settling = service.histogram("settlement_duration_seconds", "Time to pay a round.")

    async def OpenAccount(
        self, request: pb.OpenAccountRequest, context: Context
    ) -> pb.OpenAccountResponse:
        coins = self._settings.starting_coins if request.with_grant else 0
        async with self._database.transaction() as connection:
            account = await ledger.open_account(connection, request.player_id, coins)
        self._outbox.nudge()
        return pb.OpenAccountResponse(balance=balance_to_wire(account))

    async def TopUp(self, request: pb.TopUpRequest, context: Context) -> pb.TopUpResponse:
        offer = self._settings.daily_top_up
        async with self._database.transaction() as connection:
            account, granted = await ledger.top_up(connection, request.player_id, offer)
        self._outbox.nudge()
        return pb.TopUpResponse(granted=granted, balance=balance_to_wire(account))

    async def SeatBanker(
        self, request: pb.SeatBankerRequest, context: Context
    ) -> pb.SeatBankerResponse:
        player_ids = list(request.candidate_ids)
        async with self._database.transaction() as connection:
            player_id = await rounds.seat_banker(
                connection, request.table_id, request.turn, player_ids, request.banker_minimum
            )
        return pb.SeatBankerResponse(player_id=player_id or "")

    async def OpenRound(
        self, request: pb.OpenRoundRequest, context: Context
    ) -> pb.OpenRoundResponse:
        terms = room_from_wire(request.room, request.house_coins), request.banker_id
        async with self._database.transaction() as connection:
            opened = await rounds.open_round(
                connection, request.table_id, request.round, *terms, request.closes_at_ms
            )
        return pb.OpenRoundResponse(banker_id=opened.banker_id or "", frozen=opened.frozen)

    async def PlaceBets(
        self, request: pb.PlaceBetsRequest, context: Context
    ) -> pb.PlaceBetsResponse:
        moves = [move_from_wire(move) for move in request.moves]
        async with self._database.transaction() as connection:
            batch = await rounds.place_bets(connection, request.table_id, request.round, moves)
        assert batch.round is not None
        response = pb.PlaceBetsResponse(bet_count=batch.round.bet_count, totals=batch.round.totals)
        fill_verdicts(response.verdicts, moves, batch)
        return response

    async def RefuseBets(
        self, request: pb.RefuseBetsRequest, context: Context
    ) -> pb.RefuseBetsResponse:
        moves = [move_from_wire(move) for move in request.moves]
        refusal = refusal_from_wire(request.refusal)
        async with self._database.transaction() as connection:
            batch = await rounds.refuse_bets(
                connection, request.table_id, request.round, moves, refusal
            )
        response = pb.RefuseBetsResponse()
        fill_verdicts(response.verdicts, moves, batch)
        return response

    async def CloseRound(
        self, request: pb.CloseRoundRequest, context: Context
    ) -> pb.CloseRoundResponse:
        async with self._database.transaction(_seconds_allowed(context)) as connection:
            bets = await rounds.close_round(connection, request.table_id, request.round)
        return pb.CloseRoundResponse(
            bet_count=bets.bet_count, totals=bets.totals, bets_root=bets.bets_root
        )

    async def SettleRound(
        self, request: pb.SettleRoundRequest, context: Context
    ) -> pb.SettleRoundResponse:
        results = results_from_wire(request.results)
        with self._settling.time():
            async with self._database.transaction(_seconds_allowed(context)) as connection:
                banker_net, winners = await rounds.settle_round(
                    connection, request.table_id, request.round, results
                )
        self._outbox.nudge()
        self._log.info("round settled", round_id=f"{request.table_id}/{request.round}")
        return pb.SettleRoundResponse(banker_net=banker_net, winners=winners_to_wire(winners))

    async def GetAccount(
        self, request: pb.GetAccountRequest, context: Context
    ) -> pb.GetAccountResponse:
        async with self._database.transaction(snapshot=True) as connection:
            return await history.account(connection, request.player_id)

    async def CatchUp(self, request: pb.CatchUpRequest, context: Context) -> pb.CatchUpResponse:
        async with self._database.transaction(snapshot=True) as connection:
            return pb.CatchUpResponse(missed=await history.catch_up(connection, request))

    async def GetResults(
        self, request: pb.GetResultsRequest, context: Context
    ) -> pb.GetResultsResponse:
        async with self._database.transaction(snapshot=True) as connection:
            results = await history.results_of_round(
                connection, request.table_id, request.round, list(request.player_ids)
            )
        return pb.GetResultsResponse(results=results)

    async def ListResults(
        self, request: pb.ListResultsRequest, context: Context
    ) -> pb.ListResultsResponse:
        async with self._database.browsing() as connection:
            return await history.results_of_player(connection, request)

    async def ListEntries(
        self, request: pb.ListEntriesRequest, context: Context
    ) -> pb.ListEntriesResponse:
        async with self._database.browsing() as connection:
            return await history.entries_of_player(connection, request)

    async def ProveBets(
        self, request: pb.ProveBetsRequest, context: Context
    ) -> pb.ProveBetsResponse:
        async with self._database.browsing() as connection:
            return pb.ProveBetsResponse(bets=await self._bet_proofs.prove(connection, request))


def _seconds_allowed(context: Context) -> float:
    """The table knows how big the round is, and sets its deadline to suit."""
    return min(max(TRANSACTION_SECONDS, (context.time_remaining() or 0) - 1), _LONGEST_SECONDS)
