"""Sends a table's newest state to every socket at it, encoded once.

A write costs about the same whatever its size, so news of the crowd goes in the same write as the
next state. It gets a pass of its own only as often as the table's size allows.
"""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play.connection import Connection, offer_to_all
from jiule.gateway.play.frames import write_frame
from jiule.runtime.clock import now_ms
from jiule.v1 import crowd_pb2, game_pb2, play_pb2

# Replies get their turn between slices, each of which takes two or three milliseconds.
_SLICE: Final = 250
# A state that brings only new totals rests between slices, and so leaves them most of the core.
_REST_SECONDS: Final = 0.008
# A rest that ends late shows a busy loop. The next is longer by this many times as much.
_BACKING_OFF: Final = 8
_MOST_RESTS_SECONDS: Final = 4
_CATCH_UP_SECONDS: Final = 0.25
_QUIET_MS_PER_SOCKET: Final = 0.25
_QUIET_MS: Final = 3000
# A write takes about 10 µs, so passes for the crowd alone use at most 0.5% of the core.
_CROWD_PATIENCE_SECONDS_PER_SOCKET: Final = 0.002


class _Frames(dict[bool, bytes]):
    """One frame, by whether it is wanted as JSON. Each form is made when first needed."""

    def __init__(self, frame: play_pb2.ServerFrame) -> None:
        self.frame = frame

    def __missing__(self, as_json: bool) -> bytes:
        data = self[as_json] = write_frame(self.frame, as_json=as_json)
        return data


@dataclass(slots=True, eq=False)
class _Slice:
    """Sockets of one encoding that are written to in one turn."""

    as_json: bool
    with_crowd: bool
    sent: _Frames
    crowd_sent: _Frames | None
    connections: list[Connection] = field(default_factory=list)
    behind: list[Connection] = field(default_factory=list)
    """Those that were too busy for `sent`. They skip to whatever is newest when they are ready."""


class FanOut:
    def __init__(self, metrics: GatewayMetrics) -> None:
        self._metrics = metrics
        self._newest: _Frames | None = None
        self._own_views: Mapping[str, game_pb2.TableState] = {}
        self._crowd: _Frames | None = None
        self._crowd_due: asyncio.TimerHandle | None = None
        self._slices: list[_Slice] = []
        self._members: dict[Connection, _Slice] = {}
        self._news = asyncio.Event()
        self._urgent = asyncio.Event()
        """Set by a state that is more than new totals, until a pass has begun with it."""

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, connection: Connection) -> bool:
        return connection in self._members

    def add(self, connection: Connection, *, with_crowd: bool = False) -> play_pb2.ServerFrame:
        """Returns the state for it to start from."""
        assert self._newest is not None
        if (own := self._members.get(connection)) is None or own.with_crowd is not with_crowd:
            self.remove(connection)
            self._members[connection] = own = self._slice_with_room(connection.as_json, with_crowd)
            own.connections.append(connection)
        # With the time as it is now, since a client sets its countdown by it.
        state = self._own_views.get(connection.player_id, self._newest.frame.table)
        frame = play_pb2.ServerFrame(table=state)
        frame.table.server_time_ms = now_ms()
        return frame

    def remove(self, connection: Connection) -> None:
        if own := self._members.pop(connection, None):
            own.connections.remove(connection)
            own.behind = [one for one in own.behind if one is not connection]
            if not own.connections:
                self._slices.remove(own)

    def show(
        self, state: game_pb2.TableState, own_views: Mapping[str, game_pb2.TableState] | None = None
    ) -> None:
        """The few players who are in `own_views` are sent theirs instead."""
        self._own_views = own_views or {}
        if self._newest is None or _step_of(state) != _step_of(self._newest.frame.table):
            self._urgent.set()
        self._newest = _Frames(play_pb2.ServerFrame(table=state))
        self._news.set()

    def show_crowd(self, crowd: crowd_pb2.Crowd) -> None:
        self._crowd = _Frames(play_pb2.ServerFrame(crowd=crowd))
        if self._crowd_due is None:
            watching = sum(len(one.connections) for one in self._slices if one.with_crowd)
            seconds = watching * _CROWD_PATIENCE_SECONDS_PER_SOCKET
            self._crowd_due = asyncio.get_running_loop().call_later(seconds, self._news.set)

    def newest_crowd(self) -> list[play_pb2.ServerFrame]:
        return [] if self._crowd is None else [self._crowd.frame]

    async def send_for_ever(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            if self._urgent.is_set() and self._slices:
                with self._metrics.fan_out.time():
                    await self._go_round()
            else:
                await self._go_round()
            if behind := sum(len(one.behind) for one in self._slices):
                self._metrics.skipped.inc(behind)
                await _until(self._news, _CATCH_UP_SECONDS)
                self._news.set()

    async def _go_round(self) -> None:
        clock, urgent = asyncio.get_running_loop().time, self._urgent.is_set()
        self._urgent.clear()
        if self._crowd_due:
            self._crowd_due.cancel()
            self._crowd_due = None
        rest, written = _REST_SECONDS, 0
        longest_rest = _MOST_RESTS_SECONDS * _SLICE / max(len(self), _SLICE)
        for one in list(self._slices):
            # Counted, since slices thin out as players leave.
            if written >= _SLICE:
                written = 0
                if urgent or self._urgent.is_set():
                    await asyncio.sleep(0)
                else:
                    due = clock() + rest
                    await _until(self._urgent, rest)
                    rest = min(_REST_SECONDS + _BACKING_OFF * max(0, clock() - due), longest_rest)
            if urgent or self._urgent.is_set() or not self._is_last_call():
                self._send(one)
                written += len(one.connections)
            elif one.behind:
                # What they missed may have been more than totals.
                one.behind = self._offer_state(one.behind, one.as_json, self._crowd_for(one))

    def _is_last_call(self) -> bool:
        """Bets are thickest just before the close, and the cards will bring the final totals."""
        assert self._newest is not None
        left_ms = self._newest.frame.table.closes_at_ms - now_ms()
        return len(self) > _SLICE and 0 < left_ms < min(len(self) * _QUIET_MS_PER_SOCKET, _QUIET_MS)

    def _send(self, to: _Slice) -> None:
        assert self._newest is not None
        is_new = to.sent is not self._newest
        crowd = self._crowd_for(to)
        crowd_is_new = bool(crowd) and to.crowd_sent is not self._crowd
        if is_new:
            after = crowd * (crowd_is_new or bool(to.behind))
            to.behind = self._offer_state(to.connections, to.as_json, after)
        else:
            to.behind = self._offer_state(to.behind, to.as_json, crowd)
            if crowd_is_new:
                to.behind = list({*to.behind, *offer_to_all(to.connections, crowd)})
        to.sent, to.crowd_sent = self._newest, self._crowd

    def _crowd_for(self, to: _Slice) -> bytes:
        return self._crowd[to.as_json] if to.with_crowd and self._crowd is not None else b""

    def _offer_state(self, to: list[Connection], as_json: bool, after: bytes) -> list[Connection]:
        """Returns those that were too busy."""
        assert self._newest is not None
        busy = []
        if views := self._own_views:
            for one in (one for one in to if one.player_id in views):
                frame = play_pb2.ServerFrame(table=views[one.player_id])
                busy += offer_to_all([one], write_frame(frame, as_json=as_json) + after)
            to = [one for one in to if one.player_id not in views]
        return busy + offer_to_all(to, self._newest[as_json] + after)

    def _slice_with_room(self, as_json: bool, with_crowd: bool) -> _Slice:
        assert self._newest is not None
        for one in reversed(self._slices):
            if (one.as_json, one.with_crowd) == (as_json, with_crowd) and len(
                one.connections
            ) < _SLICE:
                return one
        self._slices.append(_Slice(as_json, with_crowd, self._newest, self._crowd))
        return self._slices[-1]


async def _until(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _step_of(state: game_pb2.TableState) -> tuple[object, ...]:
    trouble = state.paused, state.delayed, state.retired, state.notice
    ahead = state.pause_pending, state.closed, state.maintenance.id
    # A seal must beat its beacon. Without one the cards are moments behind, and must not wait.
    shown = state.room.beacon and state.HasField("seal"), state.HasField("opening")
    banker = state.banker.player_id, state.banker.alias
    return state.round, state.phase, shown, banker, trouble, ahead
