"""Gets each result of a table to its player's sockets: once, in order, with or without Kafka."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final, Protocol, TypeAlias

from jiule.runtime.errors import Unavailable
from jiule.v1 import events_pb2, game_pb2, play_pb2

_FEED_PATIENCE_SECONDS: Final = 0.5
_PLAYERS_PER_CALL: Final = 2000
_MOST_ROUNDS_BEHIND: Final = 100


Fetch: TypeAlias = Callable[[int, list[str]], Awaitable[Iterable[game_pb2.Settled]]]
"""Asks the wallet for some players' results of a round."""


class Socket(Protocol):
    player_id: str

    def send(self, frame: play_pb2.ServerFrame) -> None: ...


@dataclass(slots=True, eq=False)
class Listener:
    connection: Socket
    last_round: int = 0
    active_round: int = 0
    """The table's round when the player last joined or bet."""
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

    def release(self, missed: Iterable[game_pb2.Settled]) -> None:
        held, self.held = self.held or [], None
        for result in sorted([*held, *missed], key=lambda result: result.round):
            self.tell(result)


class Results:
    def __init__(self, fetch: Fetch) -> None:
        self._fetch_some = fetch
        self.listeners: dict[str, list[Listener]] = {}
        self._told: int | None = None
        """Every round up to this one has been told to everyone."""
        self._settled = 0
        self._passed_over = 0
        """The last round whose event came before its turn, and so will not come again."""
        self._chunks: set[int] = set()
        self._progress = asyncio.Event()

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
        if self._told is None:
            # A listener may have bet in this very round before any state came.
            self._told = state.round - 1
        self._progress.set()

    def note_chunk(self, chunk: events_pb2.RoundSettled) -> None:
        if self._told is None or chunk.round <= self._told:
            return
        if chunk.round > self._told + 1:
            self._passed_over = chunk.round
            return
        self._tell(chunk.results)
        self._chunks.add(chunk.chunk)
        if len(self._chunks) == chunk.chunk_count:
            self._advance(chunk.round)
        self._progress.set()

    async def fill_gaps_for_ever(self, feed_is_live: Callable[[], bool]) -> None:
        while True:
            await self._progress.wait()
            self._progress.clear()
            if self._told is None or self._told >= self._settled:
                continue
            if feed_is_live() and self.listeners and self._passed_over <= self._told:
                with suppress(TimeoutError):
                    told = self._told, len(self._chunks)
                    async with asyncio.timeout(_FEED_PATIENCE_SECONDS):
                        while told == (self._told, len(self._chunks)):
                            await self._progress.wait()
                            self._progress.clear()
                    self._progress.set()
                    continue
            try:
                await self._fetch(max(self._told + 1, self._settled - _MOST_ROUNDS_BEHIND))
            except Unavailable:
                await asyncio.sleep(0.25)
            self._progress.set()

    async def _fetch(self, round: int) -> None:
        player_ids = list(self.listeners)
        for start in range(0, len(player_ids), _PLAYERS_PER_CALL):
            self._tell(await self._fetch_some(round, player_ids[start : start + _PLAYERS_PER_CALL]))
        self._advance(round)

    def _advance(self, round: int) -> None:
        if self._told is None or round > self._told:
            self._told = round
            self._chunks.clear()

    def _tell(self, results: Iterable[game_pb2.Settled]) -> None:
        for result in results:
            for listener in self.listeners.get(result.player_id, ()):
                listener.tell(result)
