"""The routes by which players see their own results and coins, and take a top-up."""

from aiohttp import web

from jiule.gateway.identity.identities import Identities, Identity
from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.errors import Archived
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.rpc.wire import to_fields
from jiule.runtime.settings.model import Settings, TopUpSettings
from jiule.runtime.web.bodies import respond, respond_with_list
from jiule.runtime.web.parameters import bearer_of, flag_of, page_of, table_id_of, whole_number
from jiule.runtime.web.problems import Problem
from jiule.v1 import play_pb2, wallet_pb2


class CoinRoutes:
    def __init__(self, settings: Settings, identities: Identities, peers: Peers) -> None:
        self._settings = settings
        self._limits = settings.limits
        self._identities = identities
        self._wallet = peers.wallet

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/me/top-up", self.top_up_offer),
            web.post("/v1/me/top-up", self.top_up),
            web.get("/v1/me/results", self.results),
            web.get("/v1/me/entries", self.entries),
            web.get("/v1/tables/{table}/rounds/{round}/result", self.result),
            web.get("/v1/tables/{table}/rounds/{round}/bets", self.sealed_bets),
        ]

    async def top_up_offer(self, request: web.Request) -> web.Response:
        who = await self._who(request)
        offer, asked = self._offer_for(who), wallet_pb2.GetTopUpRequest(player_id=who.player_id)
        due_in_ms = (await call(self._wallet.GetTopUp, asked)).due_in_ms
        return respond(
            play_pb2.TopUpOffer(coins=offer.coins, below=offer.below, due_in_ms=due_in_ms)
        )

    async def top_up(self, request: web.Request) -> web.Response:
        who = await self._who(request)
        self._offer_for(who)
        asked = wallet_pb2.TopUpRequest(player_id=who.player_id)
        return respond(to_fields(await call(self._wallet.TopUp, asked)))

    async def result(self, request: web.Request) -> web.Response:
        asked = wallet_pb2.GetResultsRequest(
            player_ids=[(await self._who(request)).player_id],
            table_id=table_id_of(request),
            round=whole_number("round", request.match_info["round"]),
        )
        found = await call(self._wallet.GetResults, asked)
        if found.archived:
            raise Archived
        return respond(play_pb2.ResultList(results=found.results))

    async def results(self, request: web.Request) -> web.Response:
        who, page = await self._who(request), page_of(request, self._limits)
        asked = wallet_pb2.ListResultsRequest(
            player_id=who.player_id, with_balances=flag_of(request, "balances"), **page
        )
        return await respond_with_list(await call(self._wallet.ListResults, asked), "results")

    async def entries(self, request: web.Request) -> web.Response:
        who, page = await self._who(request), page_of(request, self._limits)
        asked = wallet_pb2.ListEntriesRequest(
            player_id=who.player_id, with_balances=flag_of(request, "balances"), **page
        )
        found = await call(self._wallet.ListEntries, asked)
        return await respond_with_list(
            play_pb2.EntryList(entries=found.entries, next=found.next), "entries"
        )

    async def sealed_bets(self, request: web.Request) -> web.Response:
        asked = wallet_pb2.ProveBetsRequest(
            player_id=(await self._who(request)).player_id,
            table_id=table_id_of(request),
            round=whole_number("round", request.match_info["round"]),
        )
        bets = (await call(self._wallet.ProveBets, asked)).bets
        return await respond_with_list(play_pb2.SealedBetList(bets=bets), "bets")

    async def _who(self, request: web.Request) -> Identity:
        return await self._identities.identify(bearer_of(request))

    def _offer_for(self, who: Identity) -> TopUpSettings:
        accounts, free_coins = self._settings.accounts, True
        if accounts.external and not who.claims.session_id:
            free_coins = accounts.external.starting_grant
        elif kind_of(who.player_id) is PlayerKind.BOT:
            # With no guests, a bot is an operator's, who must not get past their ceiling by it.
            free_coins = accounts.guests
        if self._settings.daily_top_up is None or not free_coins:
            raise Problem(403, "this server gives you no top-ups")
        return self._settings.daily_top_up
