"""Looks players and rounds up."""

from contextlib import AbstractAsyncContextManager, suppress
from typing import Final

from jiule.books import account_pages
from jiule.books.results import of_round
from jiule.office.credentials import Caller
from jiule.office.operations.parameters import Parameters
from jiule.office.operations.players import (
    OnePlayer,
    PlayersBets,
    PlayerSearch,
    PlayersHistory,
    SomePlayers,
)
from jiule.office.operations.rooms import OneRound, RoundsDetail, Settlement, TablesHistory
from jiule.office.store import bets, notes, operators, players, search, sums
from jiule.players import store as identities
from jiule.players.directory import Directory, players_in
from jiule.players.subjects import subjects_of
from jiule.rules.accounts import SYSTEM_ACCOUNTS
from jiule.rules.players import is_external
from jiule.runtime.codes import Code
from jiule.runtime.errors import Archived, NotFound, Unavailable
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.known_rooms import KnownRooms
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.rpc.wire import player_to_wire, proof_in
from jiule.runtime.settings.model import Settings
from jiule.v1 import books_pb2, dealer_pb2, game_pb2, play_pb2, table_pb2, wallet_pb2
from jiule.v1 import operator_pb2 as pb

_SECONDS: Final = 20
_KEYS_SECONDS: Final = 2


async def must_exist(peers: Peers, account_id: str) -> None:
    """The ledger's own three accounts have entries, but no balance."""
    if account_id not in SYSTEM_ACCOUNTS:
        await call(peers.wallet.GetAccount, wallet_pb2.GetAccountRequest(player_id=account_id))


class Lookups:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        peers: Peers,
        rooms: KnownRooms,
        directory: Directory,
    ) -> None:
        self._beacon_chain = settings.beacon.chain.model_dump_json()
        self._keeps_passwords = settings.accounts.keeps_passwords
        self._database = database
        self._peers = peers
        self._rooms = rooms
        self._directory = directory

    async def players(self, _: Caller, asked: PlayerSearch) -> pb.ProfileList:
        page = asked.query.strip(), asked.cursor, asked.limit
        async with self._snapshot() as connection:
            if asked.only == "any":
                return await search.find(connection, *page)
            return await search.find_among(connection, asked.only, *page)

    async def names(self, _: Caller, asked: SomePlayers) -> pb.PlayerNames:
        names = pb.PlayerNames(players=filter(None, map(player_to_wire, asked.ids.split(","))))
        async with self._snapshot() as connection:
            found = await identities.profiles(connection, {one.player_id for one in names.players})
        for player in (one for one in names.players if one.player_id in found):
            player.name = found[player.player_id].name
        return names

    async def log_operators(self, _: Caller, asked: Parameters) -> pb.OperatorNames:
        async with self._snapshot() as connection:
            return pb.OperatorNames(names=await operators.in_log(connection))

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
        is_ours = profile is not None and not (profile.erased or is_external(player_id))
        # The house has no profile, nor has a player who was credited before a first visit.
        if profile is None:
            async with self._database.statements() as connection:
                subject = (await subjects_of(connection, [player_id])).get(player_id)
            profile = pb.Profile(player=player_to_wire(player_id), subject=subject)
        takes_link = is_ours and self._keeps_passwords
        return pb.PlayerDetail(profile=profile, standing=standing, takes_password_link=takes_link)

    async def notes(self, _: Caller, asked: PlayersHistory) -> pb.NoteList:
        if await self._profile(asked.player_id) is None:
            await must_exist(self._peers, asked.player_id)
        async with self._snapshot() as connection:
            return await notes.page(connection, asked.player_id, asked.before, asked.limit)

    async def player_bets(self, _: Caller, asked: PlayersBets) -> books_pb2.ListBetsResponse:
        await must_exist(self._peers, asked.player_id)
        async with self._snapshot() as connection:
            return await bets.page(connection, asked.player_id, asked.cursor, asked.limit)

    async def round_bets(self, _: Caller, asked: RoundsDetail) -> books_pb2.ListBetsResponse:
        round = asked.table_id, asked.round
        async with self._snapshot() as connection:
            return await bets.page(connection, round, asked.cursor, asked.limit)

    async def player_results(self, _: Caller, asked: PlayersHistory) -> play_pb2.ResultList:
        await must_exist(self._peers, asked.player_id)
        async with self._snapshot() as connection:
            request = wallet_pb2.ListResultsRequest(**dict(asked))
            found = await account_pages.results(connection, request)
        return play_pb2.ResultList.FromString(found.SerializeToString())

    async def player_entries(self, _: Caller, asked: PlayersHistory) -> play_pb2.EntryList:
        await must_exist(self._peers, asked.player_id)
        async with self._snapshot() as connection:
            request = wallet_pb2.ListEntriesRequest(**dict(asked))
            found = await account_pages.entries(connection, request)
        return play_pb2.EntryList(entries=found.entries, next=found.next)

    async def rounds(self, _: Caller, asked: TablesHistory) -> play_pb2.RoundList:
        found = await self._rounds(table_pb2.ListRoundsRequest(**dict(asked)))
        rounds, through = found.rounds, found.archived_through or None
        # A room that has left the settings keeps its history.
        if not (rounds or through or asked.before or asked.table_id in self._rooms.table_ids):
            raise NotFound("there is no such table", code=Code.NO_SUCH_TABLE)
        return play_pb2.RoundList(rounds=rounds, archived_through=through)

    async def round(self, _: Caller, asked: OneRound) -> pb.RoundDetail:
        table_id, round = asked.table_id, asked.round
        request = table_pb2.ListProofsRequest(table_id=table_id, first=round, last=round)
        proof = proof_in(await call(self._peers.tables.ListProofs, request), round)
        just_this = table_pb2.ListRoundsRequest(table_id=table_id, before=round + 1, limit=1)
        if not (records := (await self._rounds(just_this)).rounds):
            raise Archived
        detail = pb.RoundDetail(record=records[0], proof=proof, beacon_chain=self._beacon_chain)
        # Staff look rounds up during a dealer's outage too.
        with suppress(Unavailable):
            listing = dealer_pb2.ListKeysRequest()
            keys = (await call(self._peers.dealer.ListKeys, listing, _KEYS_SECONDS)).keys
            detail.dealer_keys.extend(key.hex() for key in keys)
        return detail

    async def round_results(
        self, _: Caller, asked: RoundsDetail
    ) -> books_pb2.ListRoundResultsResponse:
        async with self._snapshot() as connection:
            return await bets.round_results(connection, **dict(asked))

    async def settlement(self, _: Caller, asked: Settlement) -> pb.Settlement:
        query, round = asked.query.strip(), (asked.table_id, asked.round)
        async with self._snapshot() as connection:
            summed = await sums.of_round(connection, *round)
            if not query:
                page = await bets.round_results(connection, *round, asked.cursor, asked.limit)
                return pb.Settlement(sums=summed, results=page.results, cursor=page.cursor)
            everybody = await sums.players_of_round(connection, *round)
            found = await search.matching(connection, query, everybody)
            ids = sorted(one for one in found if one > asked.cursor)
            results = await of_round(connection, *round, ids[: asked.limit])
        return pb.Settlement(
            sums=summed,
            results=sorted(results, key=lambda one: one.player_id),
            cursor=ids[asked.limit - 1] if len(ids) > asked.limit else "",
        )

    async def _rounds(self, request: table_pb2.ListRoundsRequest) -> table_pb2.ListRoundsResponse:
        found = await call(self._peers.tables.ListRounds, request)
        await self._directory.name(player for one in found.rounds for player in players_in(one))
        return found

    async def _profile(self, player_id: str) -> pb.Profile | None:
        async with self._snapshot() as connection:
            return await players.profile(connection, player_id)

    def _snapshot(self) -> AbstractAsyncContextManager[Connection]:
        return self._database.transaction(_SECONDS, snapshot=True)
