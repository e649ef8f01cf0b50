"""A signed-in socket that outlives its connections."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Final

import aiohttp
from google.protobuf.json_format import ParseDict

from jiule.client.web import WebError, request
from jiule.v1 import game_pb2, play_pb2

_LONGEST_BACKOFF_SECONDS: Final = 5.0
_PING_SECONDS: Final = 5.0


class Refused(Exception):
    """The server will not have this player, or this request."""

    def __init__(self, refusal: game_pb2.Refusal.ValueType, message: str) -> None:
        super().__init__(message)
        self.refusal = refusal


class Link:
    def __init__(
        self,
        http: aiohttp.ClientSession,
        urls: Sequence[str],
        session: play_pb2.Session,
        heard: Callable[[play_pb2.ServerFrame], None],
        rejoin: Callable[[], Awaitable[object]],
    ) -> None:
        self.session = session
        self.url = urls[0]
        self.connections = 0
        self._http = http
        self._urls = urls
        self._heard = heard
        self._rejoin = rejoin
        self._ids = itertools.count(1)
        self._pending: dict[int, tuple[bytes, asyncio.Future[play_pb2.Reply]]] = {}
        self._outgoing: asyncio.Queue[bytes] | None = None

    async def ask(self, frame: play_pb2.ClientFrame) -> play_pb2.Reply:
        """Sends the frame, on as many connections as it takes, until the answer is final."""
        while True:
            reply = await self._ask_once(frame)
            if reply.outcome != game_pb2.OUTCOME_RETRY:
                return reply
            await asyncio.sleep(reply.retry_after_ms / 1000 * random.uniform(0.5, 1.5))

    async def run_for_ever(self) -> None:
        """Raises Refused if the player can no longer sign in."""
        failures = 0
        while True:
            before = self.connections
            with suppress(aiohttp.ClientError, OSError):
                await self._connect()
            failures = 0 if self.connections > before else min(failures + 1, 10)
            # Full jitter, so that a gateway's players do not all come back at once.
            await asyncio.sleep(
                random.uniform(0, min(_LONGEST_BACKOFF_SECONDS, 0.25 * 2**failures))
            )
            self.url = random.choice(self._urls)

    async def refresh(self) -> None:
        body = {"refreshToken": self.session.refresh_token}
        try:
            fields = await request(self._http, "POST", f"{self.url}/v1/sessions/refresh", body)
        except WebError as error:
            if error.status in (401, 403):
                raise Refused(game_pb2.REFUSAL_BAD_TOKEN, str(error)) from None
            raise
        self.session = ParseDict(fields, play_pb2.Session(), ignore_unknown_fields=True)

    async def _ask_once(self, frame: play_pb2.ClientFrame) -> play_pb2.Reply:
        request_id = frame.id = next(self._ids)
        data, answer = frame.SerializeToString(), asyncio.get_running_loop().create_future()
        self._pending[request_id] = data, answer
        if self._outgoing:
            self._outgoing.put_nowait(data)
        try:
            reply: play_pb2.Reply = await answer
            return reply
        finally:
            del self._pending[request_id]

    async def _connect(self) -> None:
        async with asyncio.timeout(5):
            ws = await self._http.ws_connect(
                f"{self.url}/v1/play",
                protocols=["jiule.v1.proto"],
                heartbeat=_PING_SECONDS,
                timeout=aiohttp.ClientWSTimeout(ws_close=0.5),
            )
        expiring = asyncio.Event()
        # Joins and hellos belong to one connection. Only the caller's requests outlive it.
        tasks = [asyncio.create_task(self._renew_for_ever(expiring))]
        try:
            await self._hello(ws)
            outgoing = self._outgoing = asyncio.Queue()
            tasks.append(asyncio.create_task(_write_for_ever(ws, outgoing)))
            tasks.append(asyncio.create_task(self._resume(outgoing, list(self._pending))))
            self.connections += 1
            while True:
                if self._read(await ws.receive()).HasField("token_expiring"):
                    expiring.set()
        finally:
            self._outgoing = None
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, ws.close(), return_exceptions=True)

    async def _resume(self, outgoing: asyncio.Queue[bytes], waiting_ids: list[int]) -> None:
        """Back to the tables first, since a request may need to be made from there."""
        await self._rejoin()
        for request_id in waiting_ids:
            if request_id in self._pending:
                outgoing.put_nowait(self._pending[request_id][0])

    async def _hello(self, ws: aiohttp.ClientWebSocketResponse) -> None:
        for may_refresh in (bool(self.session.refresh_token), False):
            await ws.send_bytes(self._hello_frame().SerializeToString())
            while not (frame := self._read(await ws.receive(timeout=5))).HasField("reply"):
                pass
            if frame.reply.outcome == game_pb2.OUTCOME_ACCEPTED:
                return
            # Our own dead sockets count against the limit until the server notices them.
            crowded = (
                self.connections and frame.reply.refusal == game_pb2.REFUSAL_TOO_MANY_CONNECTIONS
            )
            if crowded or frame.reply.outcome == game_pb2.OUTCOME_RETRY:
                raise ConnectionError(frame.reply.message)
            if not (may_refresh and frame.reply.refusal == game_pb2.REFUSAL_BAD_TOKEN):
                raise Refused(frame.reply.refusal, frame.reply.message)
            await self.refresh()

    def _hello_frame(self) -> play_pb2.ClientFrame:
        return play_pb2.ClientFrame(hello=play_pb2.Hello(token=self.session.token))

    async def _renew_for_ever(self, expiring: asyncio.Event) -> None:
        while True:
            await expiring.wait()
            try:
                await self.refresh()
            except WebError:
                await asyncio.sleep(random.uniform(0.5, 2))
            else:
                expiring.clear()
                await self.ask(self._hello_frame())

    def _read(self, message: aiohttp.WSMessage) -> play_pb2.ServerFrame:
        if message.type is not aiohttp.WSMsgType.BINARY:
            raise ConnectionError("the socket closed")
        frame = play_pb2.ServerFrame.FromString(message.data)
        self._heard(frame)
        if (pending := self._pending.get(frame.reply.id)) and not pending[1].done():
            pending[1].set_result(frame.reply)
        return frame


async def _write_for_ever(
    ws: aiohttp.ClientWebSocketResponse, frames: asyncio.Queue[bytes]
) -> None:
    while True:
        await ws.send_bytes(await frames.get())
