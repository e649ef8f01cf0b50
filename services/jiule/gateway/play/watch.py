"""This gateway's view of one table: its newest state, and who is at it here."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from jiule.gateway.identity.directory import Directory, players_in
from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.peers import Peers
from jiule.gateway.play.fan_out import FanOut
from jiule.gateway.play.results import Results
from jiule.rules.room import Room
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Forbidden, NotFound, Unavailable
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import call
from jiule.v1 import game_pb2, table_pb2, wallet_pb2

_BEAT_MS: Final = 2000
_FEED_PATIENCE_MS: Final = 150
_DELAYED_AFTER_MS: Final = 1500


@dataclass(frozen=True, slots=True)
class Shared:
    """What all of a gateway's watches use."""

    service: Service
    gateway_id: str
    peers: Peers
    directory: Directory
    metrics: GatewayMetrics
    send_balance: Callable[[str, game_pb2.Balance], None]


class Watch:
    def __init__(self, table_id: str, room: Room, shared: Shared) -> None:
        self.table_id = table_id
        self.fan_out = FanOut(shared.metrics)
        self.results = Results(table_id, shared.peers)
        self.state: game_pb2.TableState | None = None
        """As players see it, with names."""
        self._shared = shared
        self._beat_ms = max(50, min(_BEAT_MS, room.grace_ms // 4))
        self._newest = game_pb2.TableState()
        self._arrived = asyncio.Event()
        self._shown = asyncio.Event()
        self._wanted = asyncio.Event()
        self._feed_is_live = asyncio.Event()
        self._heard_at_ms = 0
        for work in (
            self._show_for_ever(),
            self._attend_for_ever(),
            self.fan_out.send_for_ever(),
            self.results.fill_gaps_for_ever(self._feed_is_live),
        ):
            shared.service.background(work)

    def offer_from_feed(self, state: game_pb2.TableState) -> None:
        if _order(state) >= _order(self._newest):
            self._feed_is_live.set()
        self._offer(state)

    def wake(self) -> None:
        """Says that somebody has come."""
        self._wanted.set()

    async def current(self, seconds: float = 3) -> game_pb2.TableState:
        """The newest state. Unless one is known to be fresh, it asks. Raises Unavailable."""
        live = self._feed_is_live.is_set() and not self._overdue(_FEED_PATIENCE_MS)
        if self.state is None or not (live or now_ms() - self._heard_at_ms < 250):
            self._wanted.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds if self.state is None else 0.3):
                    await self._shown.wait()
        if self.state is None:
            raise Unavailable("the table has not started")
        return self.state

    async def until_revealed(self, round: int) -> None:
        """Waits briefly for a round that has closed, since a result can outrun its cards."""
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                while (state := self.state) and state.round == round:
                    if state.phase != game_pb2.PHASE_BETTING or now_ms() < state.closes_at_ms:
                        return
                    await self._shown.wait()

    def _offer(self, state: game_pb2.TableState) -> None:
        old = self._newest
        if _order(state) <= _order(old):
            return
        if state.round == old.round and state.bet_count < old.bet_count and not state.retired:
            # A new owner that could not reach the wallet knows fewer bets than we do.
            state.bet_count, state.totals[:] = old.bet_count, old.totals
        self._newest = state
        self._arrived.set()

    def _overdue(self, by_ms: int) -> bool:
        state = self._newest
        resting = state.paused or state.retired
        return not resting and now_ms() > state.phase_ends_at_ms + by_ms

    async def _show_for_ever(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            before, state = self.state, self._newest
            await self._shared.directory.name(players_in(state))
            self.state = state
            self.fan_out.show(state)
            self.results.note_state(state)
            self._announce()
            if state.HasField("deal") and before and not before.HasField("deal"):
                round_id = f"{self.table_id}/{state.round}"
                self._shared.service.log.info(
                    "round shown", round_id=round_id, to=len(self.fan_out)
                )
            froze = state.frozen and (before is None or not before.frozen)
            if froze and state.banker.player_id in self.results.listeners:
                self._shared.service.lifetime.spawn(self._tell_banker(state.banker.player_id))

    def _announce(self) -> None:
        self._shown.set()
        self._shown = asyncio.Event()

    async def _tell_banker(self, player_id: str) -> None:
        request = wallet_pb2.GetAccountRequest(player_id=player_id)
        with suppress(Unavailable, NotFound):
            account = await call(self._shared.peers.wallet.GetAccount, request)
            self._shared.send_balance(player_id, account.balance)

    async def _attend_for_ever(self) -> None:
        """Reports who is here. While Kafka is behind, the same call waits for each new state."""
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            await self._attend(wait_ms=0)
            while self.results.listeners:
                if self._feed_is_live.is_set():
                    due_ms = self._newest.phase_ends_at_ms + _FEED_PATIENCE_MS - now_ms()
                    await asyncio.sleep(min(self._beat_ms, due_ms if due_ms > 0 else 500) / 1000)
                    if now_ms() - self._heard_at_ms >= self._beat_ms or self._overdue(0):
                        await self._attend(wait_ms=0)
                else:
                    await self._attend(wait_ms=self._beat_ms)
                if not self.results.listeners:
                    await self._attend(wait_ms=0)

    async def _attend(self, wait_ms: int) -> None:
        known, here = self._newest, self.results.listeners
        request = table_pb2.AttendRequest(
            table_id=self.table_id,
            gateway_id=self._shared.gateway_id,
            player_count=min(len(here), len(self.fan_out)),
            present_ids=[p.player_id for p in (known.banker, *known.queue) if p.player_id in here],
            wait_ms=wait_ms,
            epoch=known.epoch,
            version=known.version,
        )
        try:
            response = await self._shared.peers.ask_owner(
                lambda table: table.Attend, request, wait_ms / 1000 + 1
            )
        except (Unavailable, NotFound, Forbidden):
            self._mark_delayed()
            await asyncio.sleep(0.1)
            return
        self._heard_at_ms = now_ms()
        if _order(response.state) > _order(self._newest):
            self._feed_is_live.clear()
            self._offer(response.state)
        elif self.state is self._newest:
            self._announce()

    def _mark_delayed(self) -> None:
        """No table replica is there to say so itself."""
        if self.state and not self._newest.delayed and self._overdue(_DELAYED_AFTER_MS):
            state = game_pb2.TableState()
            state.CopyFrom(self._newest)
            state.delayed, state.server_time_ms = True, now_ms()
            self._newest = state
            self._arrived.set()


def _order(state: game_pb2.TableState) -> tuple[int, int]:
    return state.epoch, state.version
