"""The wallet's gRPC methods."""

import asyncio
from typing import Final

from jiule.fairness.merkle import leaf_of, path_of, tree_of
from jiule.rules.bets import Bet, Exit, Move
from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.errors import Conflict
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.database import TRANSACTION_SECONDS, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.rpc.wire import REFUSALS, results_from_wire, winners_to_wire
from jiule.v1 import game_pb2
from jiule.v1 import wallet_pb2 as pb
from jiule.v1.wallet_pb2_grpc import WalletServiceServicer
from jiule.wallet import history, ledger, rounds, store

_DAY_MS: Final = 86_400_000
_LONGEST_SECONDS: Final = 300
_TREES_KEPT: Final = 8

CALLERS: Final = {
    "table": {"SeatBanker", "OpenRound", "PlaceBets", "CloseRound", "SettleRound", "GetAccount"},
    "gateway": {
        "OpenAccount", "TopUp", "GetAccount", "CatchUp", "GetResults", "ListResults",
        "ListEntries", "ProveBets", "MakeTransfer", "GetTransfer", "ReadLedger", "GetStanding",
        "ListBets", "ListRoundResults", "GetTotals",
    },
}  # fmt: skip


class WalletApi(WalletServiceServicer):
    def __init__(self, service: Service, database: Database, outbox: Outbox) -> None:
        self._settings = service.settings
        self._log = service.log
        self._database = database
        self._outbox = outbox
        # One at a time, so that a crowd asking about one round builds its tree once.
        self._proving = asyncio.Lock()
        self._trees: dict[int, list[list[bytes]]] = {}
        self._settling = service.histogram("settlement_duration_seconds", "Time to pay a round.")

    async def OpenAccount(
        self, request: pb.OpenAccountRequest, context: Context
    ) -> pb.OpenAccountResponse:
        player_id = _player_id(request.player_id)
        async with self._database.transaction() as connection:
            account = (await ledger.lock_accounts(connection, [player_id]))[player_id]
            coins = min(self._settings.starting_coins, account.headroom)
            if request.with_grant and coins:
                key = f"grant:{player_id}"
                await ledger.mint(connection, key, "grant", player_id, account, coins)
        self._outbox.nudge()
        return pb.OpenAccountResponse(balance=ledger.balance_to_wire(account))

    async def TopUp(self, request: pb.TopUpRequest, context: Context) -> pb.TopUpResponse:
        player_id, top_up = _player_id(request.player_id), self._settings.daily_top_up
        granted = False
        async with self._database.transaction() as connection:
            account = (await ledger.lock_accounts(connection, [player_id]))[player_id]
            # Held coins count, or staking everything would look like being broke.
            if top_up and account.balance < top_up.below and top_up.coins <= account.headroom:
                key = f"top_up:{player_id}:{await store.now_ms(connection) // _DAY_MS}"
                granted = await ledger.mint(
                    connection, key, "top_up", player_id, account, top_up.coins
                )
        self._outbox.nudge()
        return pb.TopUpResponse(granted=granted, balance=ledger.balance_to_wire(account))

    async def SeatBanker(
        self, request: pb.SeatBankerRequest, context: Context
    ) -> pb.SeatBankerResponse:
        async with self._database.transaction() as connection:
            player_id = await rounds.seat_banker(connection, request)
        return pb.SeatBankerResponse(player_id=player_id or "")

    async def OpenRound(
        self, request: pb.OpenRoundRequest, context: Context
    ) -> pb.OpenRoundResponse:
        async with self._database.transaction() as connection:
            book = await rounds.open_round(connection, request)
        return pb.OpenRoundResponse(banker_id=book.banker_id or "", frozen=book.frozen)

    async def PlaceBets(
        self, request: pb.PlaceBetsRequest, context: Context
    ) -> pb.PlaceBetsResponse:
        moves = [_move(move) for move in request.moves]
        async with self._database.transaction() as connection:
            book, refusals, parts = await rounds.place_bets(
                connection, request.table_id, request.round, moves
            )
        response = pb.PlaceBetsResponse(bet_count=book.bet_count, totals=book.totals)
        add_verdict = response.verdicts.add
        for move, refusal in zip(moves, refusals, strict=True):
            verdict = add_verdict()
            if refusal:
                verdict.outcome, verdict.refusal = game_pb2.OUTCOME_REFUSED, REFUSALS[refusal]
            else:
                verdict.outcome = game_pb2.OUTCOME_ACCEPTED
            ledger.fill_balance(verdict.balance, parts[move.player_id].account)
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
        async with self._database.browsing() as connection, self._proving:
            round_id, bets = await history.own_bets(connection, request)
            if bets and round_id not in self._trees:
                if len(self._trees) >= _TREES_KEPT:
                    del self._trees[next(iter(self._trees))]
                leaves = await store.accepted_bets(connection, round_id)
                self._trees[round_id] = tree_of(leaf_of(*leaf) for leaf in leaves)
            for bet in bets:
                bet.path.extend(path_of(self._trees[round_id], bet.position))
        return pb.ProveBetsResponse(bets=bets)


def _player_id(player_id: str) -> str:
    kind = kind_of(player_id)
    if kind is PlayerKind.HOUSE or not player_id.startswith(kind):
        raise Conflict("that is not a player's id")
    return player_id


def _move(move: game_pb2.Move) -> Move:
    if move.HasField("exit"):
        return Exit(move.player_id, move.exit.force)
    stake = move.stake
    return Bet(move.player_id, stake.bet_id, stake.area, stake.amount)


def _seconds_allowed(context: Context) -> float:
    """The table knows how big the round is, and sets its deadline to suit."""
    return min(max(TRANSACTION_SECONDS, (context.time_remaining() or 0) - 1), _LONGEST_SECONDS)
