"""Gathers bets and exits into batches for each table, and answers the bets."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from typing import Final, NamedTuple, TypeAlias

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.peers import Peers
from jiule.gateway.play.connection import Connection
from jiule.gateway.tables.live_table import LiveTable
from jiule.rules.bets import Bet, Exit, Move
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import NotFound
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import Batches
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import REFUSAL_WORDS, REFUSALS
from jiule.v1 import game_pb2, play_pb2, table_pb2, wallet_pb2

# Late copies of old bets need their first answers, but must not crowd out the open rounds.
_OLD_ROUNDS_IN_FLIGHT: Final = 8


class _Round(NamedTuple):
    table_id: str
    number: int
    refusal: Refusal | None = None
    """Why this gateway can take no new bet there."""


_Queued: TypeAlias = tuple[Move, float]
"""With the time at which it was read."""


class Moves:
    def __init__(self, service: Service, peers: Peers, metrics: GatewayMetrics) -> None:
        self._peers = peers
        self._metrics = metrics
        spawn, queue_size = service.lifetime.spawn, service.settings.limits.queued_bets
        self._open: Batches[_Round, _Queued, game_pb2.Verdict] = Batches(
            self._play, spawn, batch_size=2000, queue_size=queue_size
        )
        self._old: Batches[_Round, _Queued, game_pb2.Verdict] = Batches(
            self._play, spawn, batch_size=1000, queue_size=queue_size
        )

    def bet(
        self, connection: Connection, request_id: int, table: LiveTable, round: int, bet: Bet
    ) -> asyncio.Future[None] | None:
        """Returns what to wait for before the socket's next request."""
        key = _Round(table.table_id, round)
        if table.state is None or not 0 <= round - table.state.round <= 1:
            self._add_old(key, connection, request_id, bet)
            return None
        self._open.add(key, (bet, time.monotonic()), partial(self._answer, connection, request_id))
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

    async def exit(self, table_id: str, round: int, exit: Exit) -> game_pb2.Verdict | None:
        return (await self._open.ask(_Round(table_id, round), [(exit, time.monotonic())]))[0]

    def _add_old(self, key: _Round, connection: Connection, request_id: int, bet: Bet) -> None:
        answer = partial(self._answer, connection, request_id)
        if key in self._old or len(self._old) < _OLD_ROUNDS_IN_FLIGHT:
            self._old.add(key, (bet, time.monotonic()), answer)
        else:
            answer(None)

    async def _play(self, key: _Round, batch: list[_Queued]) -> Sequence[game_pb2.Verdict]:
        request = table_pb2.PlayRequest(table_id=key.table_id, round=key.number)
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
        try:
            response = await self._peers.ask_owner(lambda table: table.Play, request)
        except NotFound:
            # It has left the table service's settings, though not yet ours.
            return await self._refuse(request, Refusal.UNKNOWN_TABLE)
        self._metrics.acknowledge.observe(time.monotonic() - batch[0][1])
        return response.verdicts

    async def _refuse(
        self, play: table_pb2.PlayRequest, refusal: Refusal
    ) -> Sequence[game_pb2.Verdict]:
        request = wallet_pb2.RefuseBetsRequest(
            table_id=play.table_id, round=play.round, moves=play.moves, refusal=REFUSALS[refusal]
        )
        return (await call(self._peers.wallet.RefuseBets, request)).verdicts

    def _answer(
        self, connection: Connection, request_id: int, verdict: game_pb2.Verdict | None
    ) -> None:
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
        self._metrics.refused.get(refusal, self._metrics.accepted).inc()
        connection.send(frame)
