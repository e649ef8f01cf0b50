"""One process's share of the players."""

import asyncio
import heapq
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Final

from jiule.load.plan import Plan, Record
from jiule.load.player import Player
from jiule.load.table_view import TableView

_RUSH_SECONDS: Final = 2
# A bet sent in the very last moment would only measure the network.
_LAST_CALL_SECONDS: Final = 0.1
_TICK_SECONDS: Final = 0.004
_CONNECTING_AT_ONCE: Final = 100
_TAP_SECONDS: Final = 0.15
_LISTEN_SECONDS: Final = 10
# For this many players at the table, one more stays in the lobby.
_PLAYERS_PER_ONLOOKER: Final = 20


class Crowd:
    def __init__(self, plan: Plan, tokens: list[tuple[int, str]]) -> None:
        self.plan = plan
        self.view: TableView = TableView(plan, lambda *times: self.view.spawn(self._bet(*times)))
        self.players = [Player(self.view, token, number) for number, token in tokens]

    async def sit_down(self, progress: Callable[[int], None]) -> None:
        waiting = iter(self.players)

        async def usher() -> None:
            for player in waiting:
                await player.open_page()
                await player.seated.wait()
                progress(1)

        await asyncio.gather(*(usher() for _ in range(_CONNECTING_AT_ONCE)))
        if self.plan.browsers:
            self.view.spawn(self._listen_for_ever())
            for player in self.players[::_PLAYERS_PER_ONLOOKER]:
                self.view.spawn(self.view.browsing.stay_in_lobby(player.url, player.number))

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
        await view.close()
        return {round: view.records[round] for round in view.closes_at}

    async def _listen_for_ever(self) -> None:
        started, apart = time.time(), _LISTEN_SECONDS / len(self.players)
        for turn in count():
            await _until(started + turn * apart, turn)
            self.players[turn % len(self.players)].listen()

    async def _bet(self, round: int, first: float, closes_at: float) -> None:
        bets = schedule(self.plan, len(self.players), first, closes_at)
        for turn, (due, player) in enumerate(bets):
            await _until(due, turn)
            self.players[player].bet(round, due)


def schedule(
    plan: Plan, players: int, first: float, closes_at: float
) -> Iterator[tuple[float, int]]:
    """When each bet of a round is due, and which player makes it, in order."""
    last = first + plan.within_seconds if plan.within_seconds else closes_at - _LAST_CALL_SECONDS
    total = int(players * plan.bets_each)
    rushed = int(total * plan.rush)
    calm = total - rushed
    # The times below are those of each player's last tap, so the first must leave room before it.
    tapping = min((plan.taps - 1) * _TAP_SECONDS, last - first)
    start = first + tapping
    split = max(start, closes_at - _RUSH_SECONDS) if rushed else last

    def taps(earlier_by: float) -> Iterator[tuple[float, int]]:
        for number in range(total):
            if number < calm:
                due = start + (split - start) * number / calm
            else:
                due = split + (last - split) * (number - calm) / rushed
            yield due - earlier_by, number % players

    return heapq.merge(*(taps(tapping * n / max(1, plan.taps - 1)) for n in range(plan.taps)))


async def _until(due: float, turn: int) -> None:
    """Sleeps in whole ticks. When it is behind, it still lets answers be read now and then."""
    if (early := due - time.time()) > 0:
        await asyncio.sleep(max(early, _TICK_SECONDS))
    elif not turn % 100:
        await asyncio.sleep(0)
