"""The routes that anyone may read: tables, rounds, proofs and the dealer's keys."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from aiohttp import web

from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.gateway.play.watch import Watch
from jiule.gateway.web.problems import Problem, page_of, respond, whole_number
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.paging import NEWEST
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import to_json
from jiule.runtime.settings.model import Settings
from jiule.v1 import dealer_pb2, game_pb2, play_pb2, table_pb2

_PROOFS_KEPT: Final = 2000


def table_id_of(request: web.Request) -> str:
    """Not checked against the settings: a table that is gone from them keeps its history."""
    table_id = request.match_info["table"]
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", table_id):
        raise Problem(404, "there is no such table")
    return table_id


async def states_of(watches: Iterable[Watch]) -> list[game_pb2.TableState]:
    """Of those that have started."""

    async def state_of(watch: Watch) -> game_pb2.TableState | None:
        with suppress(Unavailable):
            return await watch.current(seconds=1.5)
        return None

    return list(filter(None, await asyncio.gather(*map(state_of, watches))))


class TableRoutes:
    def __init__(self, settings: Settings, hub: Hub, peers: Peers, directory: Directory) -> None:
        self._limits = settings.limits
        self._hub = hub
        self._peers = peers
        self._directory = directory
        self._lobby = "", 0.0
        self._listing = asyncio.Lock()
        # Every browser at a table asks for the same proof at the same moment.
        self._proofs: dict[tuple[str, int], asyncio.Future[list[str]]] = {}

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
                listed = play_pb2.TableList(tables=await states_of(self._hub.watches.values()))
                started = time.monotonic()
                for state in listed.tables:
                    state.server_time_ms = now_ms()
                text = to_json(listed)
                # A long list is costly to print, so it is kept for longer.
                self._lobby = text, started + 20 * (time.monotonic() - started)
        return web.json_response(text=self._lobby[0])

    async def table(self, request: web.Request) -> web.Response:
        if (watch := self._hub.watches.get(table_id_of(request))) is None:
            raise Problem(404, "there is no such table")
        state = game_pb2.TableState()
        state.CopyFrom(await watch.current())
        state.server_time_ms = now_ms()
        return respond(state)

    async def rounds(self, request: web.Request) -> web.Response:
        table_id = table_id_of(request)
        asked = table_pb2.ListRoundsRequest(table_id=table_id, **page_of(request, self._limits))
        rounds = (await call(self._peers.tables.ListRounds, asked)).rounds
        if not rounds and table_id not in self._hub.watches:
            raise Problem(404, "there is no such table")
        await self._directory.name(player for one in rounds for player in players_in(one))
        return respond(play_pb2.RoundList(rounds=rounds))

    async def proof(self, request: web.Request) -> web.Response:
        key = table_id_of(request), whole_number("round", request.match_info["round"])
        if watch := self._hub.watches.get(key[0]):
            await watch.until_revealed(key[1])
        if (fetch := self._proofs.get(key)) is None:
            if len(self._proofs) >= _PROOFS_KEPT:
                del self._proofs[next(iter(self._proofs))]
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
        if (
            not lines
            and table_id not in self._hub.watches
            and not await self._fetch(table_id, 1, 1)
        ):
            raise Problem(404, "there is no such table")
        return web.Response(text=lines, content_type="application/jsonl")

    async def keys(self, request: web.Request) -> web.Response:
        listed = await call(self._peers.dealer.ListKeys, dealer_pb2.ListKeysRequest())
        return respond({"keys": [key.hex() for key in listed.keys]})

    async def _fetch(self, table_id: str, first: int, last: int) -> list[str]:
        asked = table_pb2.ListProofsRequest(table_id=table_id, first=first, last=last)
        return list((await call(self._peers.tables.ListProofs, asked)).proofs)
