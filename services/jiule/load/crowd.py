"""One process's share of the players."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Final

from jiule.load.plan import Plan, Record
from jiule.load.player import Player, Step
from jiule.v1 import game_pb2, play_pb2

_RUSH_SECONDS: Final = 2
# A bet sent in the very last moment would only measure the network.
_LAST_CALL_SECONDS: Final = 0.1
_TICK_SECONDS: Final = 0.004
_CONNECTING_AT_ONCE: Final = 100


class Crowd:
    def __init__(self, plan: Plan, tokens: list[tuple[int, str]]) -> None:
        self.plan, self.table_id, self.urls = plan, plan.table_id, plan.urls
        self.players = [Player(self, token, number) for number, token in tokens]
        self.records: defaultdict[int, Record] = defaultdict(Record)
        self.closes_at: dict[int, float] = {}
        self.steps: dict[bytes, Step] = {}
        """What each state stands for, so that only the first socket to get it parses it."""
        self.trouble = ""
        """Why the test cannot go on."""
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

    def check(self, state: game_pb2.TableState) -> None:
        if state.round and (state.paused or state.retired):
            self.trouble = f"{self.table_id} is {'retired' if state.retired else 'paused'}"

    def see(self, payload: bytes) -> Step:
        state, now = play_pb2.ServerFrame.FromString(payload).table, time.time()
        self.check(state)
        self.steps[payload] = round, name, due = _step_of(state)
        wanted = due > self._starts_at and len(self.closes_at) < self.plan.rounds
        if name == "betting" and wanted and round not in self.closes_at:
            self.round = round
            self.closes_at[round], self.amount = state.closes_at_ms / 1000, state.room.minimum_bet
            self.keep(asyncio.create_task(self._bet(round, now + 0.1, self.closes_at[round])))
        self.records[round].late.setdefault(name, now - due)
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


def _step_of(state: game_pb2.TableState) -> Step:
    opens_at_ms = state.closes_at_ms - state.room.betting_ms
    if state.phase == game_pb2.PHASE_WAITING:
        return state.round, "waiting", (opens_at_ms - state.room.waiting_ms) / 1000
    if state.HasField("seal"):
        return state.round, "cards" if state.HasField("deal") else "seal", state.closes_at_ms / 1000
    return state.round, "betting", opens_at_ms / 1000
