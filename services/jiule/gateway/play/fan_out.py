"""Sends a table's newest state to every socket at it, encoded once."""

import asyncio
from typing import Final

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.frames import write_frame
from jiule.runtime.clock import now_ms
from jiule.v1 import game_pb2, play_pb2

# Replies get their turn between slices, each of which takes a millisecond or two.
_SLICE: Final = 200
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


class FanOut:
    def __init__(self, metrics: GatewayMetrics) -> None:
        self._metrics = metrics
        self._newest: _Frames | None = None
        self._members: dict[Connection, _Frames] = {}
        """What each was last sent."""
        self._news = asyncio.Event()
        self._steps = 0
        """How many states were more than new totals."""

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, connection: Connection) -> bool:
        return connection in self._members

    def add(self, connection: Connection) -> None:
        assert self._newest is not None
        self._members[connection] = self._newest
        # With the time as it is now, since a client sets its countdown by it.
        frame = play_pb2.ServerFrame(table=self._newest.frame.table)
        frame.table.server_time_ms = now_ms()
        connection.send(frame)

    def remove(self, connection: Connection) -> None:
        self._members.pop(connection, None)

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
            started, everyone, behind, steps = loop.time(), list(self._members), 0, self._steps
            for start in range(0, len(everyone), _SLICE):
                if start:
                    await asyncio.sleep(_REST_SECONDS if self._steps == steps_sent else 0)
                behind += self._send(everyone[start : start + _SLICE])
            if everyone and steps != steps_sent:
                self._metrics.fan_out.observe(loop.time() - started)
            steps_sent = steps
            if behind:
                self._metrics.skipped.inc(behind)
                await self._until_news_or(_CATCH_UP_SECONDS)

    async def _until_news_or(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self._news.set)
        try:
            await self._news.wait()
        finally:
            timer.cancel()

    def _send(self, connections: list[Connection]) -> int:
        """A socket that has not taken what it was last sent skips to a later state."""
        members, newest = self._members, self._newest
        assert newest is not None
        due = [one for one in connections if members.get(one, newest) is not newest]
        sent = [one for one in due if one.offer(newest[one.as_json])]
        members.update(dict.fromkeys(sent, newest))
        return len(due) - len(sent)


def _step_of(state: game_pb2.TableState) -> tuple[int, int, bool]:
    return state.round, state.phase, state.HasField("seal")
