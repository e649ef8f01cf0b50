"""Gathers bets and exits into batches for each table, and answers the bets."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.peers import Peers
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.devices import Devices
from jiule.gateway.tables.live_table import LiveTable
from jiule.rules.bets import Bet, Exit, Move
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import Forbidden, NotFound
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import AGAIN, Again, Batches
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import REFUSAL_WORDS, REFUSALS
from jiule.v1 import game_pb2, play_pb2, table_pb2, wallet_pb2

# Late copies of old bets need their first answers, but must not crowd out the open rounds.
_OLD_ROUNDS_IN_FLIGHT: Final = 8
# A wallet judges this many in about 10 ms, during which it does nothing else.
_BATCH_SIZE: Final = 1000
# A batch of one costs as much as 60 more bets in it, so a steady stream is left to gather a little.
_REST_SECONDS: Final = 0.015
# After this long, a player whose moves the wallet keeps setting aside is told to send them again.
_SET_ASIDE_SECONDS: Final = 3
_TELL_TABLE_SECONDS: Final = 0.5


class _Round(NamedTuple):
    table_id: str
    number: int
    refusal: Refusal | None = None
    """Why this gateway can take no new bet there."""
    for_the_table: bool = False
    """These are exits that the wallet has accepted, and that the table must hear of too."""


_Queued: TypeAlias = tuple[Move, float]
"""With the time at which it was read."""


class Moves:
    def __init__(
        self,
        service: Service,
        tables: Mapping[str, LiveTable],
        devices: Devices,
        peers: Peers,
        metrics: GatewayMetrics,
    ) -> None:
        self._tables = tables
        self._devices = devices
        self._peers = peers
        self._metrics = metrics
        spawn, queue_size = service.lifetime.spawn, service.settings.limits.queued_bets
        self._open: Batches[_Round, _Queued, game_pb2.Verdict] = Batches(
            self._play,
            spawn,
            service.retried("placing bets"),
            batch_size=_BATCH_SIZE,
            queue_size=queue_size,
            rest_seconds=_REST_SECONDS,
            owner_of=_player_of,
        )
        self._old: Batches[_Round, _Queued, game_pb2.Verdict] = Batches(
            self._play,
            spawn,
            service.retried("answering bets on old rounds"),
            batch_size=_BATCH_SIZE,
            queue_size=queue_size,
            owner_of=_player_of,
        )

    def bet(
        self, connection: Connection, request_id: int, table: LiveTable, round: int, bet: Bet
    ) -> asyncio.Future[None] | None:
        """Returns what to wait for before the socket's next request."""
        key = _Round(table.table_id, round)
        if table.state is None or not 0 <= round - table.state.round <= 1:
            self._add_old(key, connection, request_id, bet)
            return None
        answer = partial(self._answer, key, connection, request_id)
        if not self._open.add(key, (bet, time.monotonic()), answer):
            self._metrics.note_limit("queued_bets", table_id=table.table_id)
        return self._open.turn_to_add(key)

    def refuse(
        self,
        connection: Connection,
        request_id: int,
        table_id: str,
        round: int,
        bet: Bet,
        refusal: Refusal,
    ) -> None:
        """Through the wallet, which alone knows whether the bet has been accepted before."""
        self._add_old(_Round(table_id, round, refusal), connection, request_id, bet)

    async def exit(self, table: LiveTable, round: int, exit: Exit) -> game_pb2.Verdict | None:
        key = _Round(table.table_id, round)
        verdict = await self._open.ask(key, (exit, time.monotonic()))
        if not (verdict and verdict.outcome == game_pb2.OUTCOME_ACCEPTED and self._is_direct(key)):
            return verdict
        # The table keeps the bank's queue. It is told even of a player who is not seen to be in it,
        # since they may have only just applied, but then a table that is away holds nobody up.
        unforced = Exit(exit.player_id, force=False), time.monotonic()
        telling = self._open.ask(key._replace(for_the_table=True), unforced)
        state = await table.current()
        if any(one.player_id == exit.player_id for one in (state.banker, *state.queue)):
            return await telling
        with suppress(TimeoutError):
            await asyncio.wait_for(telling, _TELL_TABLE_SECONDS)
        return verdict

    def _add_old(self, key: _Round, connection: Connection, request_id: int, bet: Bet) -> None:
        answer = partial(self._answer, key, connection, request_id)
        if key in self._old or len(self._old) < _OLD_ROUNDS_IN_FLIGHT:
            self._old.add(key, (bet, time.monotonic()), answer)
        else:
            answer(None)

    def _is_direct(self, key: _Round) -> bool:
        """Only the table can say what becomes of a round that is not known to have opened."""
        state = self._tables[key.table_id].state
        if key.for_the_table or state is None or state.retired or not state.direct_bets:
            return False
        return key.number <= state.round - (state.phase == game_pb2.PHASE_WAITING)

    async def _play(self, key: _Round, batch: list[_Queued]) -> Sequence[game_pb2.Verdict | Again]:
        request = wallet_pb2.PlaceBetsRequest(
            table_id=key.table_id, round=key.number, set_aside=True
        )
        # Filled in place, which is several times quicker than nesting constructors.
        for move, _ in batch:
            wire = request.moves.add()
            if isinstance(move, Bet):
                stake = wire.stake
                wire.player_id, stake.bet_id, stake.area, stake.amount = move  # type: ignore[assignment]
            else:
                wire.player_id, wire.exit.force = move
        if key.refusal:
            return await self._refuse(request, key.refusal)
        verdicts: Sequence[game_pb2.Verdict | Again] | None = None
        if self._is_direct(key):
            # A wallet of release 0.1.0 takes bets from the table alone.
            with suppress(Forbidden):
                response = await call(self._peers.wallet.PlaceBets, request)
                verdicts = _with_those_set_aside(batch, list(response.verdicts))
        verdicts = verdicts or await self._relay(request)
        for (_, read_at), verdict in zip(batch, verdicts, strict=True):
            if verdict is not AGAIN:
                self._metrics.acknowledge.observe(time.monotonic() - read_at)
                break
        return verdicts

    async def _relay(self, play: wallet_pb2.PlaceBetsRequest) -> Sequence[game_pb2.Verdict]:
        request = table_pb2.PlayRequest(
            table_id=play.table_id, round=play.round, moves=play.moves, set_aside=True
        )
        try:
            return list((await self._peers.ask_owner(lambda table: table.Play, request)).verdicts)
        except NotFound:
            # It has left the table service's settings, though not yet ours.
            return await self._refuse(play, Refusal.UNKNOWN_TABLE)

    async def _refuse(
        self, play: wallet_pb2.PlaceBetsRequest, refusal: Refusal
    ) -> Sequence[game_pb2.Verdict]:
        request = wallet_pb2.RefuseBetsRequest(
            table_id=play.table_id, round=play.round, moves=play.moves, refusal=REFUSALS[refusal]
        )
        return (await call(self._peers.wallet.RefuseBets, request)).verdicts

    def _answer(
        self, key: _Round, connection: Connection, request_id: int, verdict: game_pb2.Verdict | None
    ) -> None:
        if not (key.refusal or (verdict and verdict.refusal)):
            # Even with no verdict, the bet may have been placed.
            self._devices.note_bet(connection, key.table_id, key.number)
        if verdict is None or (outcome := verdict.outcome) == game_pb2.OUTCOME_RETRY:
            self._metrics.retried.inc()
            connection.ask_to_retry(request_id)
            return
        frame = play_pb2.ServerFrame()
        reply = frame.reply
        reply.id, reply.outcome = request_id, outcome
        if verdict.HasField("balance"):
            reply.balance.CopyFrom(verdict.balance)
        if refusal := verdict.refusal:
            reply.refusal = refusal
            reply.message = verdict.message or REFUSAL_WORDS.get(refusal, "")
            if verdict.refused_before:
                reply.refused_before = True
        self._metrics.refused.get(refusal, self._metrics.accepted).inc()
        connection.send(frame)


def _player_of(queued: _Queued) -> str:
    return queued[0].player_id


def _with_those_set_aside(
    batch: Sequence[_Queued], verdicts: Sequence[game_pb2.Verdict]
) -> list[game_pb2.Verdict | Again]:
    """A player's moves are all kept or all given up together, so that none overtakes another."""
    answers: list[game_pb2.Verdict | Again] = list(verdicts)
    retry, long_ago, given_up = game_pb2.OUTCOME_RETRY, time.monotonic() - _SET_ASIDE_SECONDS, set()
    for number in [number for number, one in enumerate(verdicts) if one.outcome == retry]:
        move, read_at = batch[number]
        if read_at < long_ago:
            given_up.add(move.player_id)
        if move.player_id not in given_up:
            answers[number] = AGAIN
    return answers
