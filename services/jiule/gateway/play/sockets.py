"""Admits WebSockets, and reads them."""

import asyncio
import socket
from contextlib import suppress
from typing import Final

from aiohttp import WSMsgType, web

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play import frames
from jiule.gateway.play.connection import Close, Connection
from jiule.gateway.play.hub import Hub
from jiule.gateway.play.requests import Requests
from jiule.gateway.rates import Rates
from jiule.gateway.web.door import Door
from jiule.gateway.web.problems import Problem
from jiule.runtime.service import Service

# aiohttp hands over buffered frames without yielding, so one socket could hold the loop.
_FRAMES_PER_TURN: Final = 16
# The kernel would otherwise let a socket that never reads hold megabytes.
_KERNEL_BUFFER_BYTES: Final = 64 * 1024
_STRANGER_FRAMES: Final = 100


class Sockets:
    def __init__(
        self, service: Service, door: Door, hub: Hub, requests: Requests, metrics: GatewayMetrics
    ) -> None:
        self._limits = service.settings.limits
        self._door = door
        self._hub = hub
        self._requests = requests
        self._metrics = metrics
        self._clock = asyncio.get_running_loop().time
        # By player, not by socket, so that more sockets buy no more room.
        self._messages = Rates(self._limits.messages_per_second, self._limits.message_burst)
        self._excess = Rates(self._limits.messages_per_second, self._limits.message_burst)

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        address = self._door.address_of(request)
        self._admit(address)
        # Compression would cost six times the memory, and rule out encoding once.
        ws = web.WebSocketResponse(
            protocols=(frames.PROTO, frames.JSON),
            compress=False,
            autoping=False,
            max_msg_size=self._limits.frame_bytes + 1,
            timeout=2,
        )
        protocol = ws.can_prepare(request).protocol
        if protocol is None or (transport := request.transport) is None or transport.is_closing():
            raise Problem(400, f"open a WebSocket with {frames.PROTO} or {frames.JSON}")
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES
            )
        connection = Connection(
            transport,
            address,
            self._limits.unsent_bytes,
            self._clock(),
            as_json=protocol == frames.JSON,
        )
        self._hub.add(connection)
        try:
            with suppress(ConnectionError):
                await ws.prepare(request)
                await self._read(ws, connection)
        finally:
            self._hub.remove(connection)
        return ws

    def _admit(self, address: str) -> None:
        self._door.admit_newcomer()
        if len(self._hub.connections) >= self._limits.connections:
            self._metrics.limited.labels("connections").inc()
            raise Problem(503, "this server is full", retry_after_seconds=5)
        if self._hub.by_address[address] >= self._limits.connections_per_address:
            self._metrics.limited.labels("connections_per_address").inc()
            raise Problem(429, "too many connections from this address", retry_after_seconds=5)

    async def _read(self, ws: web.WebSocketResponse, connection: Connection) -> None:
        count = 0
        async for kind, data, _ in ws:
            count += 1
            if not count % _FRAMES_PER_TURN:
                await asyncio.sleep(0)
            connection.heard_at = self._clock()
            wait = 0.0
            if connection.player_id:
                wait = self._messages.take(connection.player_id)
                flooding = wait > 0 and self._excess.take(connection.player_id) > 0
            else:
                flooding = count > _STRANGER_FRAMES
            if flooding or not connection.open:
                self._metrics.limited.labels("flood").inc(flooding)
                connection.close(Close.FLOODING)
                # Reading on would only cost more. The socket is cut when its moment is up.
                await asyncio.sleep(1)
                return
            if kind is WSMsgType.PING:
                connection.send_ready(frames.pong(bytes(data)))
            elif kind is WSMsgType.BINARY or kind is WSMsgType.TEXT:
                try:
                    frame = frames.read_frame(
                        data, as_json=connection.as_json, json_depth=self._limits.json_depth
                    )
                except frames.Unreadable as error:
                    connection.refuse(error.request_id, error.refusal, error.message)
                    continue
                if wait:
                    self._metrics.limited.labels("messages_per_second").inc()
                    connection.ask_to_retry(frame.id, "Too many messages.", int(wait * 1000) + 500)
                elif frame.HasField("bet"):
                    if turn := self._requests.turn_for(frame.bet):
                        await turn
                    self._requests.bet(connection, frame.id, frame.bet)
                else:
                    await self._requests.other(connection, frame)
                # An idle socket should not keep its last message alive.
                del frame, data
