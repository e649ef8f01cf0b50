"""A loopback proxy in front of a gateway, which can change, lose and refuse what passes through."""

import asyncio
import json
from contextlib import suppress

import aiohttp
from aiohttp import web

from jiule.local.children import free_port
from jiule.v1.play_pb2 import ClientFrame, ServerFrame

# A proof is overdue after 20 s.
PAST_THE_DEADLINE_MS = 60_000
PASSED_ON = "Authorization", "Content-Type", "Content-Disposition", "Content-Security-Policy"


def cards_of(state):
    """The deals that a state holds, for changing in place."""
    return [getattr(state, name) for name in ("early_deal", "deal") if state.HasField(name)]


def swap_hands(frame):
    """Gives the first two seats each other's cards."""
    for deal in cards_of(frame.table):
        first, second = deal.hands[0], deal.hands[1]
        first.cards[:], second.cards[:] = list(second.cards), list(first.cards)


def drop_opening(frame):
    if frame.table.HasField("opening"):
        frame.table.ClearField("opening")


def as_json(change):
    def answer(status, body):
        if status == 200:
            change(fields := json.loads(body))
            body = json.dumps(fields).encode()
        return status, body

    return answer


class Meddler:
    def __init__(self, site, url=None):
        self._http, self._target, self._port = site.http, url or site.url, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self.table_url = f"{self.url}/#/table/hall-1"
        self.to_client, self.to_server = [], []
        """Each may change a frame in place, or return False to lose it."""
        self.answers = {}
        """By the end of a path: takes the real status and body, and returns those to give."""
        self.paths = []
        self.is_cut = False
        """Sockets stay open and lose every frame, and nothing new gets through."""
        self._sockets = set()

    @classmethod
    async def before(cls, site, url=None):
        meddler, app = cls(site, url), web.Application()
        app.add_routes(
            [web.get("/v1/play", meddler._socket), web.route("*", "/{_:.*}", meddler._ask)]
        )
        await (runner := web.AppRunner(app, shutdown_timeout=0.1)).setup()
        await web.TCPSite(runner, "127.0.0.1", meddler._port).start()
        site.stack.push_async_callback(runner.cleanup)
        site.stack.push_async_callback(meddler.hang_up)
        return meddler

    async def hang_up(self):
        await asyncio.gather(*(one.close() for one in list(self._sockets)))

    async def _ask(self, request):
        if self.is_cut:
            return web.Response(status=502)
        self.paths.append(request.path)
        headers = {name: request.headers[name] for name in PASSED_ON[:2] if name in request.headers}
        url, data = self._target + request.path_qs, await request.read()
        try:
            async with self._http.request(
                request.method, url, data=data, headers=headers
            ) as answer:
                status, body = answer.status, await answer.read()
        except aiohttp.ClientError:
            return web.Response(status=502)
        for ending, change in self.answers.items():
            if request.path.endswith(ending):
                status, body = change(status, body)
        headers = {name: answer.headers[name] for name in PASSED_ON if name in answer.headers}
        return web.Response(status=status, body=body, headers=headers)

    async def _socket(self, request):
        near, protocols = web.WebSocketResponse(protocols=["jiule.v1.proto"]), ["jiule.v1.proto"]
        with suppress(aiohttp.ClientError, ConnectionError):
            if not self.is_cut:
                async with self._http.ws_connect(
                    f"{self._target}/v1/play", protocols=protocols
                ) as far:
                    await near.prepare(request)
                    self._sockets.add(near)
                    await asyncio.gather(
                        self._pump(near, far, ClientFrame, self.to_server),
                        self._pump(far, near, ServerFrame, self.to_client),
                    )
        self._sockets.discard(near)
        return near if near.prepared else web.Response(status=502)

    async def _pump(self, source, sink, kind, changes):
        with suppress(ConnectionError):
            async for message in source:
                if message.type is not aiohttp.WSMsgType.BINARY:
                    break
                frame = kind.FromString(message.data)
                if not self.is_cut and all(change(frame) is not False for change in changes):
                    await sink.send_bytes(frame.SerializeToString())
        await sink.close()
