"""Gathers bets and exits into batches for each table, and answers the bets."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from typing import Final, TypeAlias

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.peers import Peers
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.watch import Watch
from jiule.rules.bets import Bet, Exit, Move
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import Batches
from jiule.runtime.rpc.wire import REFUSAL_WORDS
from jiule.v1 import game_pb2, play_pb2, table_pb2

# Late copies of old bets need their first answers, but must not crowd out the open rounds.
_OLD_ROUNDS_IN_FLIGHT: Final = 8

_Round: TypeAlias = tuple[str, int]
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
        self, connection: Connection, request_id: int, watch: Watch, round: int, bet: Bet
    ) -> asyncio.Future[None] | None:
        """Returns what to wait for before the socket's next request."""
        key, batches = (watch.table_id, round), self._open
        if watch.state is None or not 0 <= round - watch.state.round <= 1:
            batches = self._old
            if key not in batches and len(batches) >= _OLD_ROUNDS_IN_FLIGHT:
                self._answer(connection, request_id, None)
                return None
        batches.add(key, (bet, time.monotonic()), partial(self._answer, connection, request_id))
        return self._open.turn_to_add(key)

    async def exit(self, table_id: str, round: int, exit: Exit) -> game_pb2.Verdict | None:
        return (await self._open.ask((table_id, round), [(exit, time.monotonic())]))[0]

    async def _play(self, key: _Round, batch: list[_Queued]) -> Sequence[game_pb2.Verdict]:
        request = table_pb2.PlayRequest(table_id=key[0], round=key[1])
        # Filled in place, which is several times quicker than nesting constructors.
        for move, _ in batch:
            wire = request.moves.add()
            if isinstance(move, Bet):
                stake = wire.stake
                wire.player_id, stake.bet_id, stake.area, stake.amount = move  # type: ignore[assignment]
            else:
                wire.player_id, wire.exit.force = move
        response = await self._peers.ask_owner(lambda table: table.Play, request)
        self._metrics.acknowledge.observe(time.monotonic() - batch[0][1])
        return response.verdicts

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
            reply.refusal, reply.message = refusal, REFUSAL_WORDS.get(refusal, "")
        self._metrics.refused.get(refusal, self._metrics.accepted).inc()
        connection.send(frame)
