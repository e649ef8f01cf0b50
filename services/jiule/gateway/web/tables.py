"""The routes that anyone may read: tables, rounds, proofs and the dealer's keys."""

import asyncio
import time
from typing import Final

from aiohttp import web
from cachetools import LRUCache

from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.gateway.web.bodies import respond
from jiule.gateway.web.parameters import page_of, table_id_of, whole_number
from jiule.gateway.web.problems import Problem
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.paging import NEWEST
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import to_json
from jiule.runtime.settings.model import Settings
from jiule.v1 import dealer_pb2, game_pb2, play_pb2, table_pb2

_PROOFS_KEPT: Final = 2000


class TableRoutes:
    def __init__(self, settings: Settings, hub: Hub, peers: Peers, directory: Directory) -> None:
        self._limits = settings.limits
        self._hub = hub
        self._peers = peers
        self._directory = directory
        self._lobby = "", 0.0
        self._listing = asyncio.Lock()
        # Every browser at a table asks for the same proof at the same moment.
        self._proofs: LRUCache[tuple[str, int], asyncio.Future[list[str]]] = LRUCache(_PROOFS_KEPT)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/tables", self.tables),
            web.get("/v1/tables/{table}", self.table),
            web.get("/v1/tables/{table}/rounds", self.rounds),
            web.get("/v1/tables/{table}/rounds/{round}/proof", self.proof),
            web.get("/v1/tables/{table}/proofs", self.proofs),
            web.get("/v1/dealer/keys", self.keys),
        ]

    async def tables(self, request: web.Request) -> web.Response:
        async with self._listing:
            if time.monotonic() > self._lobby[1]:
                listed = play_pb2.TableList(tables=await self._hub.states())
                started = time.monotonic()
                for state in listed.tables:
                    state.server_time_ms = now_ms()
                text = to_json(listed)
                # A long list is costly to print, so it is kept for longer.
                self._lobby = text, started + 20 * (time.monotonic() - started)
        return web.json_response(text=self._lobby[0])

    async def table(self, request: web.Request) -> web.Response:
        if (table := self._hub.tables.get(table_id_of(request))) is None:
            raise Problem(404, "there is no such table")
        state = game_pb2.TableState()
        state.CopyFrom(await table.current())
        state.server_time_ms = now_ms()
        return respond(state)

    async def rounds(self, request: web.Request) -> web.Response:
        table_id = table_id_of(request)
        asked = table_pb2.ListRoundsRequest(table_id=table_id, **page_of(request, self._limits))
        rounds = (await call(self._peers.tables.ListRounds, asked)).rounds
        if not rounds and table_id not in self._hub.tables:
            raise Problem(404, "there is no such table")
        await self._directory.name(player for one in rounds for player in players_in(one))
        return respond(play_pb2.RoundList(rounds=rounds))

    async def proof(self, request: web.Request) -> web.Response:
        key = table_id_of(request), whole_number("round", request.match_info["round"])
        if table := self._hub.tables.get(key[0]):
            await table.until_revealed(key[1])
        if (fetch := self._proofs.get(key)) is None:
            fetch = self._proofs[key] = asyncio.ensure_future(self._fetch(*key, key[1]))
        found = []
        try:
            found = await asyncio.shield(fetch)
        finally:
            if not found:
                self._proofs.pop(key, None)
        if not found:
            raise Problem(404, "that round has not been revealed")
        return web.json_response(text=found[0])

    async def proofs(self, request: web.Request) -> web.Response:
        """Up to 100, as JSON Lines, from the round `from`."""
        table_id = table_id_of(request)
        first = whole_number("from", request.query.get("from", "1"))
        lines = "".join(f"{proof}\n" for proof in await self._fetch(table_id, first, NEWEST))
        if not lines and table_id not in self._hub.tables and not await self._fetch(table_id, 1, 1):
            raise Problem(404, "there is no such table")
        return web.Response(text=lines, content_type="application/jsonl")

    async def keys(self, request: web.Request) -> web.Response:
        listed = await call(self._peers.dealer.ListKeys, dealer_pb2.ListKeysRequest())
        return respond({"keys": [key.hex() for key in listed.keys]})

    async def _fetch(self, table_id: str, first: int, last: int) -> list[str]:
        asked = table_pb2.ListProofsRequest(table_id=table_id, first=first, last=last)
        return list((await call(self._peers.tables.ListProofs, asked)).proofs)
