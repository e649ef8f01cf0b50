"""Sends a table's newest state to every socket at it, encoded once."""

import asyncio
from dataclasses import dataclass, field
from typing import Final

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play.connection import Connection, offer_to_all
from jiule.gateway.play.frames import write_frame
from jiule.runtime.clock import now_ms
from jiule.v1 import game_pb2, play_pb2

# Replies get their turn between slices, each of which takes two or three milliseconds.
_SLICE: Final = 250
# A state that brings only new totals rests between slices, and so leaves them most of the core.
_REST_SECONDS: Final = 0.008
_CATCH_UP_SECONDS: Final = 0.25


class _Frames(dict[bool, bytes]):
    """One state, by whether it is wanted as JSON. Each form is made when first needed."""

    def __init__(self, state: game_pb2.TableState) -> None:
        self.frame = play_pb2.ServerFrame(table=state)

    def __missing__(self, as_json: bool) -> bytes:
        data = self[as_json] = write_frame(self.frame, as_json=as_json)
        return data


@dataclass(slots=True, eq=False)
class _Slice:
    """Sockets of one encoding that are written to in one turn."""

    as_json: bool
    sent: _Frames
    connections: list[Connection] = field(default_factory=list)
    behind: list[Connection] = field(default_factory=list)
    """Those that were too busy for `sent`. They skip to whatever is newest when they are ready."""


class FanOut:
    def __init__(self, metrics: GatewayMetrics) -> None:
        self._metrics = metrics
        self._newest: _Frames | None = None
        self._slices: list[_Slice] = []
        self._members: dict[Connection, _Slice] = {}
        self._news = asyncio.Event()
        self._steps = 0
        """How many states were more than new totals."""

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, connection: Connection) -> bool:
        return connection in self._members

    def add(self, connection: Connection) -> play_pb2.ServerFrame:
        """Returns the state for it to start from."""
        assert self._newest is not None
        if connection not in self._members:
            self._members[connection] = own = self._slice_with_room(connection.as_json)
            own.connections.append(connection)
        # With the time as it is now, since a client sets its countdown by it.
        frame = play_pb2.ServerFrame(table=self._newest.frame.table)
        frame.table.server_time_ms = now_ms()
        return frame

    def remove(self, connection: Connection) -> None:
        if own := self._members.pop(connection, None):
            own.connections.remove(connection)
            own.behind = [one for one in own.behind if one is not connection]
            if not own.connections:
                self._slices.remove(own)

    def show(self, state: game_pb2.TableState) -> None:
        if self._newest is None or _step_of(state) != _step_of(self._newest.frame.table):
            self._steps += 1
        self._newest = _Frames(state)
        self._news.set()

    async def send_for_ever(self) -> None:
        loop, steps_sent = asyncio.get_running_loop(), 0
        while True:
            await self._news.wait()
            self._news.clear()
            started, slices, steps = loop.time(), list(self._slices), self._steps
            for number, one in enumerate(slices):
                if number:
                    await asyncio.sleep(_REST_SECONDS if self._steps == steps_sent else 0)
                self._send(one)
            if slices and steps != steps_sent:
                self._metrics.fan_out.observe(loop.time() - started)
            steps_sent = steps
            if behind := sum(len(one.behind) for one in slices):
                self._metrics.skipped.inc(behind)
                await self._until_news_or(_CATCH_UP_SECONDS)

    async def _until_news_or(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self._news.set)
        try:
            await self._news.wait()
        finally:
            timer.cancel()

    def _send(self, to: _Slice) -> None:
        assert self._newest is not None
        due = to.behind if to.sent is self._newest else to.connections
        to.sent, to.behind = self._newest, offer_to_all(due, self._newest[to.as_json])

    def _slice_with_room(self, as_json: bool) -> _Slice:
        assert self._newest is not None
        for one in reversed(self._slices):
            if one.as_json is as_json and len(one.connections) < _SLICE:
                return one
        self._slices.append(_Slice(as_json, self._newest))
        return self._slices[-1]


def _step_of(state: game_pb2.TableState) -> tuple[int, int, bool]:
    return state.round, state.phase, state.HasField("seal")
