"""What each operation does. A method has its operation's name, and takes all but `reason`."""

from contextlib import suppress
from typing import Any, Final, NamedTuple

from jiule.gateway.admin import store
from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.gateway.web.problems import Problem
from jiule.gateway.web.tables import states_of
from jiule.rules.players import external_id
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.paging import MAX_PAGE, NEWEST
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import player_to_wire
from jiule.runtime.settings.model import OperatorSettings
from jiule.v1 import books_pb2, play_pb2, table_pb2, wallet_pb2
from jiule.v1 import operator_pb2 as pb

_MINUTE_MS: Final = 60_000
_DAY_MS: Final = 86_400_000


class Caller(NamedTuple):
    operator: OperatorSettings
    token: str


async def daily_totals(
    peers: Peers, days: int = 30, utc_offset_minutes: int = 0
) -> books_pb2.GetTotalsResponse:
    now = now_ms()
    today_ms = now - (now + utc_offset_minutes * _MINUTE_MS) % _DAY_MS
    request = books_pb2.GetTotalsRequest(from_ms=today_ms - (days - 1) * _DAY_MS, period_ms=_DAY_MS)
    return await call(peers.books.GetTotals, request, 30)


class Handlers:
    def __init__(self, database: Database, peers: Peers, hub: Hub, directory: Directory) -> None:
        self._database = database
        self._peers = peers
        self._hub = hub
        self._directory = directory

    async def overview(self, caller: Caller) -> pb.Overview:
        states = await states_of(self._hub.watches.values())
        overview = pb.Overview(
            operator=caller.operator.name,
            scope=caller.operator.scope,
            tables=states,
            silent_table_ids=sorted(self._hub.watches.keys() - {one.table_id for one in states}),
        )
        from_ms = (now_ms() // _MINUTE_MS - 59) * _MINUTE_MS
        request = books_pb2.GetTotalsRequest(from_ms=from_ms, period_ms=_MINUTE_MS)
        with suppress(Unavailable):
            overview.totals.CopyFrom(await call(self._peers.books.GetTotals, request, 2))
        overview.server_time_ms = now_ms()
        return overview

    async def players(
        self, _: Caller, query: str = "", cursor: str = "", limit: int = MAX_PAGE
    ) -> pb.ProfileList:
        async with self._database.transaction(snapshot=True) as connection:
            return await store.find(connection, query.strip(), cursor, limit)

    async def player(self, _: Caller, player_id: str) -> pb.PlayerDetail:
        request = books_pb2.GetStandingRequest(player_id=player_id)
        standing = await call(self._peers.books.GetStanding, request)
        # The house has no profile, nor has a player who was credited before a first visit.
        profile = await self._profile(player_id) or pb.Profile(player=player_to_wire(player_id))
        return pb.PlayerDetail(profile=profile, standing=standing)

    async def player_bets(self, _: Caller, **page: Any) -> books_pb2.ListBetsResponse:
        await self._must_exist(page["player_id"])
        return await call(self._peers.books.ListBets, books_pb2.ListBetsRequest(**page))

    async def round_bets(self, _: Caller, **page: Any) -> books_pb2.ListBetsResponse:
        return await call(self._peers.books.ListBets, books_pb2.ListBetsRequest(**page))

    async def player_results(self, _: Caller, **page: Any) -> play_pb2.ResultList:
        await self._must_exist(page["player_id"])
        found = await call(self._peers.wallet.ListResults, wallet_pb2.ListResultsRequest(**page))
        return play_pb2.ResultList(results=found.results, next=found.next)

    async def player_entries(self, _: Caller, **page: Any) -> play_pb2.EntryList:
        await self._must_exist(page["player_id"])
        found = await call(self._peers.wallet.ListEntries, wallet_pb2.ListEntriesRequest(**page))
        return play_pb2.EntryList(entries=found.entries, next=found.next)

    async def suspend(self, _: Caller, player_id: str) -> pb.Done:
        async with self._database.transaction() as connection:
            await store.set_suspended(connection, player_id, True)
        return pb.Done()

    async def reinstate(self, _: Caller, player_id: str) -> pb.Done:
        async with self._database.transaction() as connection:
            await store.set_suspended(connection, player_id, False)
        return pb.Done()

    async def erase(self, _: Caller, player_id: str) -> pb.Done:
        async with self._database.transaction() as connection:
            await store.erase(connection, player_id)
        return pb.Done()

    async def transfer(
        self,
        caller: Caller,
        key: str,
        player_id: str = "",
        subject: str = "",
        amount: int = 0,
        take_all: bool = False,
    ) -> books_pb2.MakeTransferResponse:
        if bool(player_id) == bool(subject):
            raise Problem(422, "give either playerId or subject")
        if bool(amount) == take_all:
            raise Problem(422, "give either an amount other than 0, or takeAll")
        # Or a mistyped id would send coins to an account that nobody can ever open.
        if player_id:
            await self._must_exist(player_id)
        request = books_pb2.MakeTransferRequest(
            operator_token=caller.token,
            key=key,
            player_id=player_id or external_id(subject),
            amount=amount or None,
        )
        return await call(self._peers.books.MakeTransfer, request)

    async def find_transfer(self, _: Caller, key: str) -> books_pb2.GetTransferResponse:
        return await call(self._peers.books.GetTransfer, books_pb2.GetTransferRequest(key=key))

    async def ledger(self, _: Caller, **page: Any) -> books_pb2.ReadLedgerResponse:
        return await call(self._peers.books.ReadLedger, books_pb2.ReadLedgerRequest(**page))

    async def rounds(self, _: Caller, **page: Any) -> play_pb2.RoundList:
        found = await call(self._peers.tables.ListRounds, table_pb2.ListRoundsRequest(**page))
        # A room that has left the settings keeps its history.
        if not (found.rounds or "before" in page or page["table_id"] in self._hub.watches):
            raise NotFound("there is no such table")
        await self._directory.name(player for one in found.rounds for player in players_in(one))
        return play_pb2.RoundList(rounds=found.rounds)

    async def round(self, caller: Caller, table_id: str, round: int) -> pb.RoundDetail:
        request = table_pb2.ListProofsRequest(table_id=table_id, first=round, last=round)
        if not (proofs := (await call(self._peers.tables.ListProofs, request)).proofs):
            raise NotFound("that round has not been revealed")
        listed = await self.rounds(caller, table_id=table_id, before=round + 1, limit=1)
        return pb.RoundDetail(record=listed.rounds[0], proof=proofs[0])

    async def round_results(self, _: Caller, **page: Any) -> books_pb2.ListRoundResultsResponse:
        request = books_pb2.ListRoundResultsRequest(**page)
        return await call(self._peers.books.ListRoundResults, request)

    async def pause(self, _: Caller, table_id: str) -> pb.Done:
        return await self._control(table_pb2.ControlRequest(table_id=table_id, paused=True))

    async def resume(self, _: Caller, table_id: str) -> pb.Done:
        return await self._control(table_pb2.ControlRequest(table_id=table_id, paused=False))

    async def notice(self, _: Caller, table_id: str, text: str) -> pb.Done:
        return await self._control(table_pb2.ControlRequest(table_id=table_id, notice=text))

    async def totals(self, _: Caller, **period: int) -> books_pb2.GetTotalsResponse:
        return await daily_totals(self._peers, **period)

    async def actions(
        self, _: Caller, before: int = 0, limit: int = MAX_PAGE
    ) -> pb.OperatorActionList:
        async with self._database.transaction(snapshot=True) as connection:
            return await store.actions(connection, before or NEWEST, limit)

    async def _must_exist(self, player_id: str) -> None:
        await call(self._peers.wallet.GetAccount, wallet_pb2.GetAccountRequest(player_id=player_id))

    async def _profile(self, player_id: str) -> pb.Profile | None:
        async with self._database.transaction(snapshot=True) as connection:
            return await store.profile(connection, player_id)

    async def _control(self, request: table_pb2.ControlRequest) -> pb.Done:
        await self._peers.ask_owner(lambda table: table.Control, request)
        return pb.Done()
