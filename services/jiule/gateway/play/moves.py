"""Gathers bets and exits into batches for each table, and answers the bets."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play.connection import Connection, SharedWrites
from jiule.gateway.play.devices import Devices
from jiule.gateway.play.route import Route
from jiule.gateway.tables.live_table import LiveTable
from jiule.rules.bets import Bet, Exit, Move
from jiule.rules.refusals import Refusal
from jiule.runtime.clock import now_ms
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import AGAIN, Again, Batches
from jiule.runtime.rpc.moves import Judged
from jiule.runtime.rpc.wire import REFUSAL_WORDS, REFUSALS, verdict_to_wire
from jiule.v1 import game_pb2, play_pb2

# Late copies of old bets need their first answers, but must not crowd out the open rounds.
_OLD_ROUNDS_IN_FLIGHT: Final = 8
# A wallet judges this many in about 10 ms, during which it does nothing else.
_BATCH_SIZE: Final = 1000
# A batch of one costs as much as 60 more bets in it, so a steady stream is left to gather a little.
_REST_SECONDS: Final = 0.015
_GATHERING_SECONDS_PER_PLAYER: Final = 6e-6
_MOST_GATHERING_SECONDS: Final = 0.1
_LAST_CALL_SECONDS: Final = 0.6
# After this long, a player whose moves the wallet keeps setting aside is told to send them again.
_SET_ASIDE_SECONDS: Final = 3
_TELL_TABLE_SECONDS: Final = 0.5

_NOT_OPEN: Final = game_pb2.Verdict(outcome=game_pb2.OUTCOME_RETRY)
"""Stands for the verdict on a move whose round has yet to open."""


class _Round(NamedTuple):
    table_id: str
    number: int
    refusal: Refusal | None = None
    """Why this gateway can take no new bet there."""


class _Leaving(NamedTuple):
    table_id: str
    judged: bool
    """The wallet has accepted these exits."""


Hold: TypeAlias = Callable[[], asyncio.Future[None] | None]
"""Gives what a socket must wait for before it is read again."""

_Queued: TypeAlias = tuple[Move, float]
"""With the time at which it was read."""


class Moves:
    def __init__(
        self,
        service: Service,
        tables: Mapping[str, LiveTable],
        devices: Devices,
        route: Route,
        metrics: GatewayMetrics,
        on_batch: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_batch = on_batch
        self._tables = tables
        self._devices = devices
        self._route = route
        self._replies = SharedWrites()
        self._accepted = play_pb2.ServerFrame(
            reply=play_pb2.Reply(outcome=game_pb2.OUTCOME_ACCEPTED)
        )
        """Filled in again for each bet, which is several times quicker than making one."""
        self._reply, self._balance = self._accepted.reply, self._accepted.reply.balance
        self._balance.SetInParent()
        self._metrics = metrics
        spawn, queue_size = service.lifetime.spawn, service.settings.limits.queued_bets
        self._open: Batches[_Round, _Queued, Judged] = Batches(
            self._play,
            spawn,
            service.retried("placing bets"),
            batch_size=_BATCH_SIZE,
            queue_size=queue_size,
            rest_seconds=_REST_SECONDS,
            gathering_seconds=self._gathering_seconds,
            owner_of=_player_of,
        )
        self._old: Batches[_Round, _Queued, Judged] = Batches(
            self._play,
            spawn,
            service.retried("answering bets on old rounds"),
            batch_size=_BATCH_SIZE,
            queue_size=queue_size,
            owner_of=_player_of,
        )
        self._leavers: Batches[_Leaving, str, bool] = Batches(
            self._tell_table,
            spawn,
            service.retried("telling tables who has left"),
            batch_size=_BATCH_SIZE,
            queue_size=queue_size,
        )

    def _gathering_seconds(self, key: _Round) -> float:
        table = self._tables.get(key.table_id)
        return gathering_seconds(table.state, now_ms()) if table and table.state else 0

    @property
    def begun(self) -> tuple[int, int]:
        """How many moves have found no batch to join: in rounds that may be open, and in others."""
        return self._open.begun, self._old.begun

    def are_waiting(self) -> bool:
        return bool(self._open)

    def bet(
        self, connection: Connection, request_id: int, table: LiveTable, round: int, bet: Bet
    ) -> Hold | None:
        key = _Round(table.table_id, round)
        if table.state is None or not 0 <= round - table.state.round <= 1:
            self._add_old(key, connection, request_id, bet)
            return None
        answer = partial(self._answer, key, connection, request_id)
        if not self._open.add(key, (bet, time.monotonic()), answer):
            self._metrics.note_limit("queued_bets", table_id=table.table_id)
        return partial(self._open.turn_to_add, key) if self._open.is_full(key) else None

    def refuse(
        self,
        connection: Connection,
        request_id: int,
        table_id: str,
        round: int,
        bet: Bet,
        refusal: Refusal,
    ) -> None:
        self._add_old(_Round(table_id, round, refusal), connection, request_id, bet)

    async def exit(
        self, connection: Connection, table: LiveTable, round: int, exit: Exit
    ) -> game_pb2.Verdict | None:
        """The wallet judges it, and then the table is told.

        Whoever has a place at the bank is answered only once the table has stored that they left.
        So if a process dies in between, they send the exit again.
        """
        table_id, player_id = table.table_id, exit.player_id
        verdict = await self._open.ask(_Round(table_id, round), (exit, time.monotonic()))
        # Between rounds the table can answer alone, even while the wallet is away.
        if verdict is _NOT_OPEN or verdict is None:
            left = await self._leavers.ask(_Leaving(table_id, judged=False), player_id)
            return verdict_to_wire(None) if left else None
        assert isinstance(verdict, game_pb2.Verdict)
        if verdict.outcome != game_pb2.OUTCOME_ACCEPTED:
            return verdict
        state = await table.current()
        telling = self._leavers.ask(_Leaving(table_id, judged=True), player_id)
        is_listed = any(one.player_id == player_id for one in (state.banker, *state.queue))
        if is_listed or connection.applied_table_id == table_id:
            return verdict if await telling else None
        # They may have just applied on another device, but a table that is away holds nobody up.
        with suppress(TimeoutError):
            async with asyncio.timeout(_TELL_TABLE_SECONDS):
                await telling
        return verdict

    def _add_old(self, key: _Round, connection: Connection, request_id: int, bet: Bet) -> None:
        answer = partial(self._answer, key, connection, request_id)
        if key in self._old or len(self._old) < _OLD_ROUNDS_IN_FLIGHT:
            self._old.add(key, (bet, time.monotonic()), answer)
        else:
            answer(None)

    async def _play(self, key: _Round, batch: list[_Queued]) -> Sequence[Judged | Again]:
        self._on_batch()
        (table_id, round, refusal), moves = key, [move for move, _ in batch]
        if refusal:
            judged = await self._route.refuse(table_id, round, moves, REFUSALS[refusal])
        elif (placed := await self._route.place(table_id, round, moves)) is None:
            return [_NOT_OPEN] * len(batch)
        else:
            judged = placed
        self._metrics.accepted.inc(sum(isinstance(one, tuple) for one in judged))
        verdicts = _with_those_set_aside(batch, judged)
        for (_, read_at), verdict in zip(batch, verdicts, strict=True):
            if verdict is not AGAIN:
                self._metrics.acknowledge.observe(time.monotonic() - read_at)
                break
        return verdicts

    async def _tell_table(self, key: _Leaving, player_ids: list[str]) -> list[bool]:
        left = await self._route.leave(key.table_id, player_ids, judged=key.judged)
        return [left] * len(player_ids)

    def _answer(
        self, key: _Round, connection: Connection, request_id: int, verdict: Judged | None
    ) -> None:
        if isinstance(verdict, tuple):
            self._devices.note_bet(connection, key.table_id, key.number)
            balance, self._reply.id = self._balance, request_id
            balance.available, balance.held, balance.version = verdict
            self._replies.send(connection, self._accepted)
        elif verdict is None or verdict.outcome == game_pb2.OUTCOME_RETRY:
            if not key.refusal:
                # Even with no verdict, the bet may have been placed.
                self._devices.note_bet(connection, key.table_id, key.number)
            self._metrics.retried.inc()
            self._replies.flush()
            connection.ask_to_retry(request_id)
        else:
            reply = play_pb2.Reply(
                id=request_id,
                outcome=verdict.outcome,
                refusal=verdict.refusal,
                message=verdict.message or REFUSAL_WORDS[verdict.refusal],
                balance=verdict.balance if verdict.HasField("balance") else None,
                refused_before=verdict.refused_before or None,
            )
            self._metrics.refused[verdict.refusal].inc()
            self._replies.send(connection, play_pb2.ServerFrame(reply=reply))


def gathering_seconds(state: game_pb2.TableState, at_ms: int) -> float:
    """At a large table, bets trickle in all through a round. None is held back near the close."""
    wanted = min(state.player_count * _GATHERING_SECONDS_PER_PLAYER, _MOST_GATHERING_SECONDS)
    return max(0, min(wanted, (state.closes_at_ms - at_ms) / 1000 - _LAST_CALL_SECONDS))


def _player_of(queued: _Queued) -> str:
    return queued[0].player_id


def _with_those_set_aside(batch: Sequence[_Queued], verdicts: list[Judged]) -> list[Judged | Again]:
    """A player's moves are all kept or all given up together, so that none overtakes another."""
    answers: list[Judged | Again] = list(verdicts)
    long_ago, given_up = time.monotonic() - _SET_ASIDE_SECONDS, set()
    for number, verdict in enumerate(verdicts):
        if isinstance(verdict, tuple) or verdict.outcome != game_pb2.OUTCOME_RETRY:
            continue
        move, read_at = batch[number]
        if read_at < long_ago:
            given_up.add(move.player_id)
        if move.player_id not in given_up:
            answers[number] = AGAIN
    return answers
