"""Admits WebSockets.

The HTTP server would double what a returning player costs. So a plain handshake that meets no limit
is taken straight from a new connection. Any other goes through the server, which explains refusals.
"""

import asyncio
import socket
from contextlib import suppress
from typing import Final

from aiohttp import web

from jiule.gateway.play import frames
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.handshakes import acceptance, plain_handshake
from jiule.gateway.play.reader import Reader, ReaderContext
from jiule.gateway.shares.files import most_sockets
from jiule.gateway.shares.turns import Turns
from jiule.gateway.web.admission import Admission
from jiule.runtime.process.visitors import SPARE_PLACES
from jiule.runtime.web.problems import Problem

# The kernel would otherwise let a socket that never reads hold megabytes.
_KERNEL_BUFFER_BYTES: Final = 64 * 1024
_MOST_HANDSHAKE_BYTES: Final = 4096


class Sockets:
    def __init__(self, admission: Admission, turns: Turns, context: ReaderContext) -> None:
        self._turns = turns
        self._admission = admission
        self._context = context
        self._handshake = web.WebSocketResponse(protocols=(frames.PROTO, frames.JSON))

    async def take_if_plain(self, newcomer: socket.socket, host: str) -> bool:
        """Raises OSError."""
        hub, limits = self._context.hub, self._context.limits
        try:
            received = newcomer.recv(_MOST_HANDSHAKE_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        if not (handshake := plain_handshake(received, host)):
            return False
        address = self._admission.proxies.address_of(handshake)
        if not (
            len(hub.connections) + SPARE_PLACES < most_sockets(limits)
            and hub.by_address[address] + SPARE_PLACES < limits.connections_per_address
            and self._turns.has_one_for_a_socket(address)
            and self._admission.admits_at_once(handshake, address)
        ):
            return False
        self._turns.charge_for_a_socket(address)
        newcomer.recv(len(received))
        transport, _ = await self._context.loop.connect_accepted_socket(asyncio.Protocol, newcomer)
        if not transport.is_closing():
            key = handshake.headers["Sec-WebSocket-Key"]
            self._open(transport, newcomer, address, key, handshake.protocol)
        return True

    async def serve(self, request: web.Request) -> web.Response:
        address = self._admission.address_of(request)
        protocol = self._handshake.can_prepare(request).protocol
        if protocol is None:
            words = f"open a WebSocket of version 13, with {frames.PROTO} or {frames.JSON}"
            refusal = Problem(400, words).to_response()
            refusal.headers["Sec-WebSocket-Version"] = "13"
            return refusal
        self._admit(request, address)
        transport, key = _take_over(request), request.headers["Sec-WebSocket-Key"]
        self._open(transport, transport.get_extra_info("socket"), address, key, protocol)
        # aiohttp wants an answer, though it no longer has anywhere to write it.
        return web.Response(status=101)

    def _open(
        self,
        transport: asyncio.Transport,
        own: socket.socket,
        address: str,
        key: str,
        protocol: str,
    ) -> None:
        context = self._context
        with suppress(OSError):
            own.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES)
        connection = Connection(
            transport,
            address,
            context.limits.unsent_bytes,
            context.loop.time(),
            as_json=protocol == frames.JSON,
        )
        if not transport.get_write_buffer_size():
            connection.descriptor = own.fileno()
        context.hub.add(connection)
        transport.set_protocol(Reader(connection, context))
        connection.send_ready(acceptance(key, protocol))

    def _admit(self, request: web.Request, address: str) -> None:
        hub, limits = self._context.hub, self._context.limits
        self._admission.admit_newcomer()
        if len(hub.connections) >= most_sockets(limits):
            self._context.metrics.note_limit("connections")
            raise Problem(503, "this server is full", retry_after_seconds=5)
        if hub.by_address[address] >= limits.connections_per_address:
            self._admission.note_limit(request, "connections_per_address")
            raise Problem(429, "too many connections from this address", retry_after_seconds=5)


def _take_over(request: web.Request) -> asyncio.Transport:
    """Tells aiohttp that the socket is gone, so that it frees the request and its two tasks."""
    transport, http = request.transport, request.protocol
    if transport is None or transport.is_closing():
        raise ConnectionResetError
    http.transport = None
    http.connection_lost(None)
    transport.resume_reading()
    return transport
