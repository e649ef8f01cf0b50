"""Reads one socket, and hands over its requests in order.

It is called back by the transport, with no task of its own, so an idle socket costs little memory
and a bet wakes nothing.
"""

import asyncio
from typing import Final

from websockets.frames import Frame, Opcode

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play import frames
from jiule.gateway.play.connection import Close, Connection
from jiule.gateway.play.hub import Hub
from jiule.gateway.play.moves import Hold
from jiule.gateway.play.requests import Requests
from jiule.gateway.play.unframing import Found, Parser, take_whole
from jiule.runtime.process.service import Service
from jiule.runtime.web.rates import Rates
from jiule.v1 import play_pb2

# One read can bring thousands of frames, and they must not hold the loop.
_BYTES_PER_TURN: Final = 1024
_STRANGER_FRAMES: Final = 100


class ReaderContext:
    """What all of a gateway's readers use."""

    def __init__(
        self, service: Service, hub: Hub, requests: Requests, metrics: GatewayMetrics
    ) -> None:
        self.limits = limits = service.settings.limits
        self.log, self.spawn = service.log, service.lifetime.spawn
        self.hub, self.requests, self.metrics = hub, requests, metrics
        self.loop = asyncio.get_running_loop()
        # By player, not by socket, so that more sockets buy no more room.
        self.messages = Rates(limits.messages_per_second, limits.message_burst)
        self.excess = Rates(limits.messages_per_second, limits.message_burst)


class Reader(asyncio.Protocol):
    __slots__ = (
        "_connection", "_context", "_frames", "_hold", "_lost", "_parser", "_stranger_frames",
        "_unread", "_waiting",
    )  # fmt: skip

    def __init__(self, connection: Connection, context: ReaderContext) -> None:
        self._connection = connection
        self._context = context
        self._parser: Parser | None = None
        self._unread = b""
        self._frames: list[Found] = []
        """Parsed and not yet handled, the next one last."""
        self._hold: Hold | None = None
        self._stranger_frames = 0
        self._waiting = self._lost = False

    def data_received(self, data: bytes) -> None:
        if self._connection.open:
            self._unread += data
            if self._waiting:
                self._connection.transport.pause_reading()
            else:
                self._take_turn()
        else:
            # Reading on would only cost more. The socket is cut when its moment is up.
            self._connection.transport.pause_reading()

    def eof_received(self) -> bool:
        """Left to itself, the transport would wait for ever to flush to a peer that never reads."""
        self._connection.stop_writing()
        self._connection.transport.abort()
        return True

    def connection_lost(self, error: Exception | None) -> None:
        """What was sent before the socket closed is still done."""
        self._connection.stop_writing()
        self._lost = True
        if not self._waiting:
            self._leave()

    def _leave(self) -> None:
        self._context.hub.remove(self._connection)
        if self._parser:
            self._parser.close()

    def _take_turn(self) -> None:
        if not (found := self._frames):
            data, self._unread = self._unread[:_BYTES_PER_TURN], self._unread[_BYTES_PER_TURN:]
            if rest := data if self._parser else take_whole(data, found):
                self._parser = self._parser or Parser(self._context.limits.frame_bytes)
                self._parser.take(rest, found)
            found.reverse()
        while found:
            if work := self._handle(found.pop()):
                self._wait_for(work)
                return
        if self._parser:
            self._finish_with(self._parser)
        # Only now, so that the bets of one read share a batch, and their replies a write.
        hold, self._hold = self._hold, None
        if hold and (work := hold()):
            self._wait_for(work)
        elif self._unread:
            self._waiting = True
            self._context.loop.call_soon(self._resume)

    def _finish_with(self, parser: Parser) -> None:
        # Pongs, and the closing handshake.
        for data in parser.data_to_send():
            if data:
                self._connection.send_ready(data)
            else:
                self._unread = b""
                self._connection.hang_up()
        if parser.is_between_messages():
            parser.close()
            self._parser = None

    def _wait_for(self, work: asyncio.Future[None]) -> None:
        self._waiting = True
        work.add_done_callback(self._resume)

    def _resume(self, _: object = None) -> None:
        self._waiting = False
        try:
            self._take_turn()
        except Exception:
            self._fail()
        if self._waiting:
            return
        if self._lost:
            self._leave()
        elif not self._connection.transport.is_closing():
            self._connection.transport.resume_reading()

    def _handle(self, frame: Found) -> asyncio.Future[None] | None:
        """Returns what the next frame must wait for."""
        connection, context = self._connection, self._context
        connection.heard_at = context.loop.time()
        wait = 0.0
        if player_id := connection.player_id:
            wait = context.messages.take(player_id)
            flooding = wait > 0 and context.excess.take(player_id) > 0
        else:
            self._stranger_frames += 1
            flooding = self._stranger_frames > _STRANGER_FRAMES
        if flooding or connection.sent_away:
            if flooding:
                context.metrics.note_limit("flood", player_id=player_id)
            self._send_away(Close.FLOODING)
        elif frame is not None and (request := self._request_in(frame)):
            if wait:
                context.metrics.note_limit("messages_per_second", player_id=player_id)
                connection.ask_to_retry(request.id, "Too many messages.", int(wait * 1000) + 500)
            elif request.HasField("bet"):
                self._hold = context.requests.bet(connection, request.id, request.bet) or self._hold
            elif request.HasField("ping"):
                context.requests.ping(connection, request.id)
            elif request.HasField("say"):
                context.requests.crowd.say(connection, request.id, request.say)
            elif request.HasField("list_players"):
                context.requests.crowd.list_players(connection, request.id, request.list_players)
            else:
                return context.spawn(self._answer(request))
        return None

    def _request_in(self, message: bytes | Frame) -> play_pb2.ClientFrame | None:
        try:
            return frames.read_frame(
                message if isinstance(message, bytes) else _payload_of(message),
                as_json=self._connection.as_json,
                json_depth=self._context.limits.json_depth,
            )
        except UnicodeDecodeError:
            self._send_away(Close.NOT_UTF8)
        except frames.Unreadable as error:
            self._connection.refuse(error.request_id, error.refusal, error.message)
        return None

    async def _answer(self, request: play_pb2.ClientFrame) -> None:
        try:
            await self._context.requests.other(self._connection, request)
        except Exception:
            self._fail()

    def _send_away(self, code: Close) -> None:
        self._frames.clear()
        self._unread = b""
        self._connection.close(code)

    def _fail(self) -> None:
        """A bug that one socket meets ends that socket alone."""
        self._context.log.error("request failed", exc_info=True)
        self._frames.clear()
        self._unread = b""
        self._connection.drop()


def _payload_of(frame: Frame) -> str | bytes:
    return str(frame.data, "utf-8") if frame.opcode is Opcode.TEXT else bytes(frame.data)
