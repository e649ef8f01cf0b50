"""Admits WebSockets, and takes them over from the HTTP server."""

import asyncio
import socket
from contextlib import suppress
from typing import Final

from aiohttp import web
from websockets.utils import accept_key

from jiule.gateway.play import frames
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.reader import Reader, ReaderContext
from jiule.gateway.shares.files import most_sockets
from jiule.gateway.web.admission import Admission
from jiule.runtime.web.problems import Problem

# The kernel would otherwise let a socket that never reads hold megabytes.
_KERNEL_BUFFER_BYTES: Final = 64 * 1024


class Sockets:
    def __init__(self, admission: Admission, context: ReaderContext) -> None:
        self._admission = admission
        self._context = context
        self._handshake = web.WebSocketResponse(protocols=(frames.PROTO, frames.JSON))

    async def serve(self, request: web.Request) -> web.Response:
        address, context = self._admission.address_of(request), self._context
        protocol = self._handshake.can_prepare(request).protocol
        if protocol is None:
            words = f"open a WebSocket of version 13, with {frames.PROTO} or {frames.JSON}"
            refusal = Problem(400, words).to_response()
            refusal.headers["Sec-WebSocket-Version"] = "13"
            return refusal
        self._admit(request, address)
        transport = _take_over(request)
        with suppress(OSError):
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_BUFFER_BYTES
            )
        connection = Connection(
            transport,
            address,
            context.limits.unsent_bytes,
            context.loop.time(),
            as_json=protocol == frames.JSON,
        )
        context.hub.add(connection)
        transport.set_protocol(Reader(connection, context))
        # No compression is agreed: it would cost much memory, and rule out encoding once.
        connection.send_ready(
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
            f"Sec-WebSocket-Accept: {accept_key(request.headers['Sec-WebSocket-Key'])}\r\n"
            f"Sec-WebSocket-Protocol: {protocol}\r\n\r\n".encode()
        )
        # aiohttp wants an answer, though it no longer has anywhere to write it.
        return web.Response(status=101)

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
