"""Shows the tables, and looks players and rounds up."""

from contextlib import suppress
from typing import Final

from jiule.gateway.admin import store
from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.parameters.base import Parameters
from jiule.gateway.admin.parameters.players import (
    OnePlayer,
    PlayersBets,
    PlayerSearch,
    PlayersHistory,
)
from jiule.gateway.admin.parameters.rooms import OneRound, RoundsDetail, TablesHistory
from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.gateway.web.tables import proof_in
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Archived, NotFound, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import player_to_wire
from jiule.v1 import books_pb2, game_pb2, play_pb2, table_pb2, wallet_pb2
from jiule.v1 import operator_pb2 as pb

_MINUTE_MS: Final = 60_000
_SEARCH_SECONDS: Final = 20


async def must_exist(peers: Peers, account_id: str) -> None:
    """The ledger's own three accounts have entries, but no balance."""
    if account_id not in ("mint", "forfeits", "clearing"):
        await call(peers.wallet.GetAccount, wallet_pb2.GetAccountRequest(player_id=account_id))


class Lookups:
    def __init__(self, database: Database, peers: Peers, hub: Hub, directory: Directory) -> None:
        self._database = database
        self._peers = peers
        self._hub = hub
        self._directory = directory

    async def overview(self, caller: Caller, _: Parameters) -> pb.Overview:
        states = await self._hub.states()
        overview = pb.Overview(
            operator=caller.operator.name,
            scope=caller.operator.scope,
            tables=states,
            silent_table_ids=sorted(self._hub.rooms.table_ids - {one.table_id for one in states}),
        )
        await self._directory.name(one for state in overview.tables for one in players_in(state))
        from_ms = (now_ms() // _MINUTE_MS - 59) * _MINUTE_MS
        request = books_pb2.GetTotalsRequest(from_ms=from_ms, period_ms=_MINUTE_MS)
        if caller.operator.scope != "support":
            with suppress(Unavailable):
                overview.totals.CopyFrom(await call(self._peers.books.GetTotals, request, 2))
        overview.server_time_ms = now_ms()
        return overview

    async def players(self, _: Caller, asked: PlayerSearch) -> pb.ProfileList:
        async with self._database.transaction(_SEARCH_SECONDS, snapshot=True) as connection:
            return await store.search.find(
                connection, asked.query.strip(), asked.cursor, asked.limit
            )

    async def player(self, _: Caller, asked: OnePlayer) -> pb.PlayerDetail:
        player_id = asked.player_id
        request = books_pb2.GetStandingRequest(player_id=player_id)
        profile = await self._profile(player_id)
        try:
            standing = await call(self._peers.books.GetStanding, request)
        except NotFound:
            if profile is None:
                raise
            # Suspended or erased before a first visit.
            standing = books_pb2.GetStandingResponse(balance=game_pb2.Balance())
        # The house has no profile, nor has a player who was credited before a first visit.
        profile = profile or pb.Profile(player=player_to_wire(player_id))
        return pb.PlayerDetail(profile=profile, standing=standing)

    async def notes(self, _: Caller, asked: PlayersHistory) -> pb.NoteList:
        if await self._profile(asked.player_id) is None:
            await must_exist(self._peers, asked.player_id)
        async with self._database.transaction(snapshot=True) as connection:
            return await store.notes.page(connection, asked.player_id, asked.before, asked.limit)

    async def player_bets(self, _: Caller, asked: PlayersBets) -> books_pb2.ListBetsResponse:
        await must_exist(self._peers, asked.player_id)
        return await call(self._peers.books.ListBets, books_pb2.ListBetsRequest(**dict(asked)))

    async def round_bets(self, _: Caller, asked: RoundsDetail) -> books_pb2.ListBetsResponse:
        return await call(self._peers.books.ListBets, books_pb2.ListBetsRequest(**dict(asked)))

    async def player_results(self, _: Caller, asked: PlayersHistory) -> play_pb2.ResultList:
        await must_exist(self._peers, asked.player_id)
        request = wallet_pb2.ListResultsRequest(**dict(asked), for_staff=True)
        found = await call(self._peers.wallet.ListResults, request)
        return play_pb2.ResultList.FromString(found.SerializeToString())

    async def player_entries(self, _: Caller, asked: PlayersHistory) -> play_pb2.EntryList:
        await must_exist(self._peers, asked.player_id)
        request = wallet_pb2.ListEntriesRequest(**dict(asked), for_staff=True)
        found = await call(self._peers.wallet.ListEntries, request)
        return play_pb2.EntryList(entries=found.entries, next=found.next)

    async def rounds(self, _: Caller, asked: TablesHistory) -> play_pb2.RoundList:
        found = await self._rounds(table_pb2.ListRoundsRequest(**dict(asked)))
        rounds, through = found.rounds, found.archived_through or None
        # A room that has left the settings keeps its history.
        if not (rounds or through or asked.before or asked.table_id in self._hub.tables):
            raise NotFound("there is no such table")
        return play_pb2.RoundList(rounds=rounds, archived_through=through)

    async def round(self, _: Caller, asked: OneRound) -> pb.RoundDetail:
        table_id, round = asked.table_id, asked.round
        request = table_pb2.ListProofsRequest(table_id=table_id, first=round, last=round)
        proof = proof_in(await call(self._peers.tables.ListProofs, request), round)
        just_this = table_pb2.ListRoundsRequest(table_id=table_id, before=round + 1, limit=1)
        if not (records := (await self._rounds(just_this)).rounds):
            raise Archived
        return pb.RoundDetail(record=records[0], proof=proof)

    async def round_results(
        self, _: Caller, asked: RoundsDetail
    ) -> books_pb2.ListRoundResultsResponse:
        request = books_pb2.ListRoundResultsRequest(**dict(asked))
        return await call(self._peers.books.ListRoundResults, request)

    async def _rounds(self, request: table_pb2.ListRoundsRequest) -> table_pb2.ListRoundsResponse:
        found = await call(self._peers.tables.ListRounds, request)
        await self._directory.name(player for one in found.rounds for player in players_in(one))
        return found

    async def _profile(self, player_id: str) -> pb.Profile | None:
        async with self._database.transaction(snapshot=True) as connection:
            return await store.players.profile(connection, player_id)
