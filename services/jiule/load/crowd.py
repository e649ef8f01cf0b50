"""One process's share of the players."""

import asyncio
import time
from collections.abc import Callable
from typing import Final

from jiule.load.plan import Plan, Record
from jiule.load.player import Player
from jiule.load.table_view import TableView

_RUSH_SECONDS: Final = 2
# A bet sent in the very last moment would only measure the network.
_LAST_CALL_SECONDS: Final = 0.1
_TICK_SECONDS: Final = 0.004
_CONNECTING_AT_ONCE: Final = 100


class Crowd:
    def __init__(self, plan: Plan, tokens: list[tuple[int, str]]) -> None:
        self.plan = plan
        self.view: TableView = TableView(plan, lambda *times: self.view.spawn(self._bet(*times)))
        self.players = [Player(self.view, token, number) for number, token in tokens]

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
        view = self.view
        view.starts_at = starts_at
        while len(view.closes_at) < self.plan.rounds:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        await asyncio.sleep(max(view.closes_at.values()) - time.time())
        for _ in range(150):
            await asyncio.sleep(0.2)
            if not any(player.pending or player.staked - player.settled for player in self.players):
                break
        for player in self.players:
            for round, staked in (player.staked - player.settled).items():
                view.records[round].outcomes["lost"] += staked // view.amount
            # An unanswered bet may yet have been taken.
            for round, staked in () if player.pending else (player.settled - player.staked).items():
                view.records[round].outcomes["doubled"] += staked // view.amount
            for _, round, _ in player.pending.values():
                view.records[round].outcomes["unanswered"] += 1
        return {round: view.records[round] for round in view.closes_at}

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
