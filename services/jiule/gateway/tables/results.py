"""Gets each result of a table to its player's sockets: once, in order, with or without Kafka.

One loop delivers them, a round at a time. It takes what Kafka has brought, and asks the wallet when
that stops short of a round that is known to be settled.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final, Protocol, TypeAlias

from jiule.runtime.errors import Unavailable
from jiule.v1 import events_pb2, game_pb2, play_pb2

_FEED_PATIENCE_SECONDS: Final = 0.5
_PLAYERS_PER_CALL: Final = 1000
_SOCKETS_PER_TURN: Final = 200
_MOST_ROUNDS_BEHIND: Final = 100
_MOST_ROUNDS_KEPT: Final = 3


Fetch: TypeAlias = Callable[[int, list[str]], Awaitable[Iterable[game_pb2.Settled]]]
"""Asks the wallet for some players' results of a round."""


class Socket(Protocol):
    player_id: str

    def send(self, frame: play_pb2.ServerFrame) -> None: ...


@dataclass(slots=True, eq=False)
class Listener:
    """Knows which results one socket is still owed."""

    connection: Socket
    last_round: int = 0
    active_round: int = 0
    """The table's round when the player last joined or bet."""
    has_left: bool = False
    """It stays only for the result of the round that the player left in."""
    held: list[game_pb2.Settled] | None = None
    """Results wait here while a join fetches older ones."""

    def tell(self, result: game_pb2.Settled) -> None:
        if self.held is not None:
            self.held.append(result)
        elif result.round > self.last_round:
            self.last_round = result.round
            self.connection.send(play_pb2.ServerFrame(settled=result))

    def skip_to(self, round: int) -> None:
        self.last_round = max(self.last_round, round)

    def release(self, missed: Iterable[game_pb2.Settled]) -> list[play_pb2.ServerFrame]:
        """Returns what the caller must now send."""
        held, self.held, frames = self.held or [], None, []
        for result in sorted([*held, *missed], key=lambda result: result.round):
            if result.round > self.last_round:
                self.last_round = result.round
                frames.append(play_pb2.ServerFrame(settled=result))
        return frames


@dataclass(slots=True)
class _Brought:
    """What Kafka has brought of one round."""

    chunk_count: int
    numbers: set[int] = field(default_factory=set)
    untold: list[events_pb2.RoundSettled] = field(default_factory=list)


class Results:
    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self.listeners: dict[str, list[Listener]] = {}
        self.on_told: Callable[[Iterable[game_pb2.Settled]], None] = lambda _: None
        self._due = 0
        """The round to tell next, or 0 until the table's first state has come."""
        self._settled = 0
        self._brought: dict[int, _Brought] = {}
        self._news = asyncio.Event()

    def add(self, connection: Socket) -> Listener:
        listener = Listener(connection)
        self.listeners.setdefault(connection.player_id, []).append(listener)
        return listener

    def remove(self, listener: Listener) -> None:
        player_id = listener.connection.player_id
        self.listeners[player_id].remove(listener)
        if not self.listeners[player_id]:
            del self.listeners[player_id]

    def note_state(self, state: game_pb2.TableState) -> None:
        over = state.phase == game_pb2.PHASE_REVEAL or state.paused or state.retired
        self._settled = state.round if over else state.round - 1
        # A listener may have bet in this very round before any state came.
        self._due = self._due or max(1, state.round)
        self._news.set()

    def note_chunk(self, chunk: events_pb2.RoundSettled) -> None:
        if self._due and 0 <= chunk.round - self._due < _MOST_ROUNDS_KEPT:
            brought = self._brought.setdefault(chunk.round, _Brought(chunk.chunk_count))
            if chunk.chunk not in brought.numbers:
                brought.numbers.add(chunk.chunk)
                brought.untold.append(chunk)
                self._news.set()

    async def deliver_for_ever(self, feed_is_live: Callable[[], bool]) -> None:
        clock, ask_at = asyncio.get_running_loop().time, None
        while True:
            self._news.clear()
            brought = self._brought.get(self._due)
            if brought and brought.untold:
                await self._tell(brought.untold.pop(0).results)
                ask_at = None
            elif brought and len(brought.numbers) == brought.chunk_count:
                self._finish(self._due)
                ask_at = None
            elif not self._due or self._due > self._settled:
                await self._news.wait()
            else:
                ask_at = ask_at or clock() + _FEED_PATIENCE_SECONDS
                may_come = feed_is_live() and self.listeners and self._due == self._settled
                if may_come and clock() < ask_at:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(ask_at - clock() + 0.001):
                            await self._news.wait()
                else:
                    round = max(self._due, self._settled - _MOST_ROUNDS_BEHIND)
                    await self._ask_wallet(round)
                    ask_at = None

    async def _ask_wallet(self, round: int) -> None:
        """For the last of a round's results."""
        player_ids = list(self.listeners)
        try:
            for start in range(0, len(player_ids), _PLAYERS_PER_CALL):
                some = player_ids[start : start + _PLAYERS_PER_CALL]
                await self._tell(await self._fetch(round, some))
        except Unavailable:
            await asyncio.sleep(0.25)
        else:
            self._finish(round)

    def _finish(self, round: int) -> None:
        self._due = round + 1
        self._brought = {later: one for later, one in self._brought.items() if later > round}

    async def _tell(self, results: Iterable[game_pb2.Settled]) -> None:
        told = 0
        for result in results:
            for listener in self.listeners.get(result.player_id, ()):
                listener.tell(result)
                told += 1
            if told >= _SOCKETS_PER_TURN:
                told = 0
                await asyncio.sleep(0)
        self.on_told(results)
        await asyncio.sleep(0)
