"""One process's share of the players."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Final, TypeAlias

from jiule.load.sockets import LightSocket
from jiule.v1 import game_pb2, play_pb2

_HELLO, _JOIN, _FIRST_BET = 1, 2, 3
_TABLE_FRAME: Final = 0x12
_RUSH_SECONDS: Final = 2
# A bet sent in the very last moment would only measure the network.
_LAST_CALL_SECONDS: Final = 0.1
_TICK_SECONDS: Final = 0.004
_CONNECTING_AT_ONCE: Final = 100

_Step: TypeAlias = tuple[int, str, float]
"""A round, a step in it, and when that was due."""


@dataclass(frozen=True, slots=True)
class Plan:
    urls: list[str]
    table_id: str
    rounds: int = 3
    bets_each: float = 1
    rush: float = 1 / 3
    """The share of bets that come in the last two seconds."""
    within_seconds: float | None = None
    """Send all bets this soon after betting opens."""

    def url_of(self, number: int) -> str:
        return self.urls[number % len(self.urls)]


@dataclass(slots=True)
class Record:
    """What was seen of one round. Times are in seconds."""

    outcomes: Counter[str] = field(default_factory=Counter)
    acknowledged: list[tuple[float, float]] = field(default_factory=list)
    """When each bet was due to be sent, and how long after that it had its final answer."""
    results: list[float] = field(default_factory=list)
    """How long after the close each result came."""
    late: dict[str, float] = field(default_factory=dict)
    """How long after its deadline the first socket saw each step."""
    latest: dict[str, float] = field(default_factory=dict)
    """The same for the last socket."""
    states: int = 0
    """How many were delivered while betting was open, over all sockets."""
    returns: list[float] = field(default_factory=list)
    """How long each player who lost the socket was away."""
    steady: list[float] = field(default_factory=list)
    """Times to acknowledge of those who never lost it."""


class Player(LightSocket):
    def __init__(self, crowd: "Crowd", token: str, number: int) -> None:
        self.crowd, self.token, self.number = crowd, token, number
        self.url = crowd.plan.url_of(number)
        self.seated = asyncio.Event()
        self.lost_at = self.failures = 0.0
        self.was_lost = False
        self.step: _Step | None = None
        self.next_id = _FIRST_BET
        self.pending: dict[int, tuple[bytes, int, float]] = {}
        self.staked: Counter[int] = Counter()
        self.settled: Counter[int] = Counter()

    async def arrive(self) -> None:
        try:
            await self.connect(f"{self.url}/v1/play", "jiule.v1.proto", self.number)
        except OSError:
            # As a load balancer would, send nobody else to a gateway that is gone.
            self.crowd.urls = [
                url for url in self.crowd.urls if url != self.url
            ] or self.crowd.plan.urls
            self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self.seated.is_set():
            self.lost_at, self.was_lost = time.time(), True
            self.seated.clear()
        self.failures += 1
        # The page's own backoff.
        self.crowd.later(random.uniform(0, min(8, 2 ** (self.failures - 1))), self._return)

    def _return(self) -> None:
        self.url = random.choice(self.crowd.urls)
        self.crowd.keep(asyncio.create_task(self.arrive()))

    def opened(self) -> None:
        hello, join = play_pb2.Hello(token=self.token), play_pb2.Join(table_id=self.crowd.table_id)
        self.send(play_pb2.ClientFrame(id=_HELLO, hello=hello).SerializeToString())
        self.send(play_pb2.ClientFrame(id=_JOIN, join=join).SerializeToString())

    def bet(self, round: int, due: float) -> None:
        self.next_id += 1
        frame = self.crowd.bet_frame
        frame.id, bet = self.next_id, frame.bet
        bet.round, bet.bet_id = round, random.randbytes(16)
        bet.area, bet.amount = 1 + self.next_id % 6, self.crowd.amount  # type: ignore[assignment]
        self.pending[self.next_id] = frame.SerializeToString(), round, due
        self._send_bet(self.next_id)

    def _send_bet(self, request_id: int) -> None:
        if self.seated.is_set() and request_id in self.pending:
            self.send(self.pending[request_id][0])

    def message(self, payload: bytes) -> None:
        if payload[0] == _TABLE_FRAME:
            if self.seated.is_set():
                self._shown(self.crowd.steps.get(payload) or self.crowd.see(payload))
            return
        frame = play_pb2.ServerFrame.FromString(payload)
        if (request_id := (reply := frame.reply).id) >= _FIRST_BET:
            self._answered(request_id, reply)
        elif request_id:
            self._greeted(reply)
        elif (round := frame.settled.round) in self.crowd.closes_at and round not in self.settled:
            # After a reconnection, this can come before the answer to a bet that was sent again.
            self.settled[round] = sum(frame.settled.stakes)
            self.crowd.records[round].results.append(time.time() - self.crowd.closes_at[round])

    def _shown(self, step: _Step) -> None:
        round, name, due = step
        record = self.crowd.records[round]
        record.states += name == "betting"
        if step != self.step:
            self.step, record.latest[name] = step, time.time() - due

    def _greeted(self, reply: play_pb2.Reply) -> None:
        if reply.refusal:
            self.crowd.refusal = reply.message
        if reply.outcome != game_pb2.OUTCOME_ACCEPTED:
            self.hang_up()
        elif reply.id == _JOIN:
            self.seated.set()
            self.failures = 0
            if self.was_lost:
                self.crowd.records[self.crowd.round].returns.append(time.time() - self.lost_at)
            for request_id in list(self.pending):
                self._send_bet(request_id)

    def _answered(self, request_id: int, reply: play_pb2.Reply) -> None:
        if request_id not in self.pending:
            return
        _, round, due = self.pending[request_id]
        record = self.crowd.records[round]
        if reply.outcome == game_pb2.OUTCOME_RETRY:
            record.outcomes["retried"] += 1
            self.crowd.later(reply.retry_after_ms / 1000, partial(self._send_bet, request_id))
            return
        del self.pending[request_id]
        record.acknowledged.append((due, waited := time.time() - due))
        if not self.was_lost:
            record.steady.append(waited)
        if reply.refusal:
            record.outcomes[game_pb2.Refusal.Name(reply.refusal)] += 1
        else:
            record.outcomes["accepted"] += 1
            self.staked[round] += self.crowd.amount


class Crowd:
    def __init__(self, plan: Plan, tokens: list[tuple[int, str]]) -> None:
        self.plan, self.table_id, self.urls = plan, plan.table_id, plan.urls
        self.players = [Player(self, token, number) for number, token in tokens]
        self.records: defaultdict[int, Record] = defaultdict(Record)
        self.closes_at: dict[int, float] = {}
        self.steps: dict[bytes, _Step] = {}
        """What each state stands for, so that only the first socket to get it parses it."""
        self.refusal = ""
        self.round = self.amount = 0
        self.bet_frame = play_pb2.ClientFrame(bet=game_pb2.Bet(table_id=plan.table_id))
        self.later = asyncio.get_running_loop().call_later
        self._starts_at = float("inf")
        self._tasks: set[asyncio.Task[None]] = set()

    def keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def sit_down(self, progress: Callable[[int], None]) -> None:
        waiting = iter(self.players)

        async def usher() -> None:
            for player in waiting:
                await player.arrive()
                await player.seated.wait()
                progress(1)

        await asyncio.gather(*(usher() for _ in range(_CONNECTING_AT_ONCE)))

    async def play(self, starts_at: float) -> dict[int, Record]:
        """Bets in rounds that open after that time. A result that never comes counts as lost."""
        self._starts_at = starts_at
        while len(self.closes_at) < self.plan.rounds:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        await asyncio.sleep(max(self.closes_at.values()) - time.time())
        for _ in range(150):
            await asyncio.sleep(0.2)
            if not any(player.pending or player.staked - player.settled for player in self.players):
                break
        for player in self.players:
            for round, staked in (player.staked - player.settled).items():
                self.records[round].outcomes["lost"] += staked // self.amount
            # An unanswered bet may yet have been taken.
            for round, staked in () if player.pending else (player.settled - player.staked).items():
                self.records[round].outcomes["doubled"] += staked // self.amount
            for _, round, _ in player.pending.values():
                self.records[round].outcomes["unanswered"] += 1
        return {round: self.records[round] for round in self.closes_at}

    def see(self, payload: bytes) -> _Step:
        state, now = play_pb2.ServerFrame.FromString(payload).table, time.time()
        self.steps[payload] = round, name, due = _step_of(state)
        self.round, late = max(self.round, round), self.records[round].late
        wanted = due > self._starts_at and len(self.closes_at) < self.plan.rounds
        if name == "betting" and wanted and round not in self.closes_at:
            self.closes_at[round], self.amount = state.closes_at_ms / 1000, state.room.minimum_bet
            self.keep(asyncio.create_task(self._bet(round, now + 0.1, self.closes_at[round])))
        late.setdefault(name, now - due)
        return round, name, due

    async def _bet(self, round: int, first: float, closes_at: float) -> None:
        plan, count = self.plan, int(len(self.players) * self.plan.bets_each)
        last = (
            first + plan.within_seconds if plan.within_seconds else closes_at - _LAST_CALL_SECONDS
        )
        rushed = int(count * plan.rush)
        split = max(first, closes_at - _RUSH_SECONDS) if rushed else last
        calm = count - rushed
        for number in range(count):
            if number < calm:
                due = first + (split - first) * number / calm
            else:
                due = split + (last - split) * (number - calm) / rushed
            if (early := due - time.time()) > 0 or not number % 100:
                await asyncio.sleep(max(early, _TICK_SECONDS) if early > 0 else 0)
            self.players[number % len(self.players)].bet(round, due)


def _step_of(state: game_pb2.TableState) -> _Step:
    opens_at_ms = state.closes_at_ms - state.room.betting_ms
    if state.phase == game_pb2.PHASE_WAITING:
        return state.round, "waiting", (opens_at_ms - state.room.waiting_ms) / 1000
    if state.HasField("seal"):
        return state.round, "cards" if state.HasField("deal") else "seal", state.closes_at_ms / 1000
    return state.round, "betting", opens_at_ms / 1000
