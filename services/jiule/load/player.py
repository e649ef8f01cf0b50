"""One bot: its socket, its bets, and what it was told of them."""

import asyncio
import random
import time
from collections import Counter
from functools import partial
from typing import Final

from jiule.load.browsing import share_checked
from jiule.load.sockets import LightSocket
from jiule.load.table_view import Step, TableView
from jiule.v1 import game_pb2, play_pb2

_HELLO, _JOIN, _PING, _FIRST_BET = 1, 2, 3, 4
_PING_FRAME: Final = play_pb2.ClientFrame(id=_PING, ping=play_pb2.Ping()).SerializeToString()
_TABLE_FRAME: Final = 0x12
_CROWD_FRAME: Final = 0x42
_LISTENS_PER_PING: Final = 6
# About a minute of them.
_TRIES_TO_SIT_DOWN: Final = 18


class Player(LightSocket):
    def __init__(self, view: TableView, token: str, number: int) -> None:
        self.view, self.token, self.number = view, token, number
        self.url = view.plan.url_of(number)
        self.seated = asyncio.Event()
        self.lost_at = self.failures = 0.0
        self.was_lost = self.heard = False
        self.listens = number % _LISTENS_PER_PING
        self.step: Step | None = None
        self.next_id = _FIRST_BET
        self.pending: dict[int, tuple[bytes, int, float]] = {}
        self.staked: Counter[int] = Counter()
        self.settled: Counter[int] = Counter()

    async def open_page(self) -> None:
        if self.view.plan.browsers:
            await self.view.browsing.open_page(self.url, self.number, self.token)
        await self.arrive()

    async def arrive(self) -> None:
        try:
            await self.connect(f"{self.url}/v1/play", "jiule.v1.proto", self.number)
        except OSError:
            # As a load balancer would, send nobody else to a gateway that is gone.
            self.view.urls = [
                url for url in self.view.urls if url != self.url
            ] or self.view.plan.urls
            self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self.seated.is_set():
            self.lost_at, self.was_lost = time.time(), True
            self.seated.clear()
        self.failures += 1
        if self.refusal and not self.was_lost and self.failures > _TRIES_TO_SIT_DOWN:
            self.view.trouble = (
                f"the server keeps turning players away with HTTP {self.refusal}. "
                "Its log names the limit"
            )
        # The page's own backoff.
        self.view.later(random.uniform(0, min(8, 2 ** (self.failures - 1))), self._return)

    def _return(self) -> None:
        self.url = random.choice(self.view.urls)
        self.view.spawn(self.arrive())

    def opened(self) -> None:
        hello, join = (
            play_pb2.Hello(token=self.token),
            play_pb2.Join(table_id=self.view.plan.table_id, with_crowd=self.view.plan.browsers),
        )
        self.send(play_pb2.ClientFrame(id=_HELLO, hello=hello).SerializeToString())
        self.send(play_pb2.ClientFrame(id=_JOIN, join=join).SerializeToString())

    def listen(self) -> None:
        """As the page does every ten seconds: it pings after a silence, and once a minute."""
        self.listens += 1
        if not self.heard or not self.listens % _LISTENS_PER_PING:
            self.ping()
        self.heard = False

    def ping(self) -> None:
        if self.seated.is_set():
            self.send(_PING_FRAME)

    def _fetch(self, path: str, token: str = "") -> None:
        self.view.spawn(self.view.browsing.get(self.url, self.number, path, token))

    def bet(self, round: int, due: float) -> None:
        self.next_id += 1
        frame = self.view.bet_frame
        frame.id, bet = self.next_id, frame.bet
        bet.round, bet.bet_id = round, random.randbytes(16)
        bet.area, bet.amount = 1 + self.next_id % 6, self.view.amount  # type: ignore[assignment]
        self.pending[self.next_id] = frame.SerializeToString(), round, due
        self._send_bet(self.next_id)

    def _send_bet(self, request_id: int) -> None:
        if self.seated.is_set() and request_id in self.pending:
            self.send(self.pending[request_id][0])

    def message(self, payload: bytes) -> None:
        self.heard = True
        if payload[0] == _TABLE_FRAME:
            if self.seated.is_set():
                self._shown(self.view.steps.get(payload) or self.view.see(payload))
            else:
                self.view.check(play_pb2.ServerFrame.FromString(payload).table)
            return
        if payload[0] == _CROWD_FRAME:
            return
        frame = play_pb2.ServerFrame.FromString(payload)
        if (request_id := (reply := frame.reply).id) >= _FIRST_BET:
            self._answered(request_id, reply)
        elif request_id in (_HELLO, _JOIN):
            self._greeted(reply)
        elif (round := frame.settled.round) in self.view.closes_at and round not in self.settled:
            # After a reconnection, this can come before the answer to a bet that was sent again.
            self.settled[round] = sum(frame.settled.stakes)
            self.view.records[round].results.append(time.time() - self.view.closes_at[round])

    def _shown(self, step: Step) -> None:
        round, name, due = step
        record = self.view.records[round]
        record.states += name == "betting"
        if step != self.step:
            self.step, record.latest[name] = step, time.time() - due
            if name == "cards":
                self._check_round(round)

    def _check_round(self, round: int) -> None:
        """As a page does, at times fetches its bets' paths."""
        view = self.view
        bet_count = view.bet_counts.get(round)
        if bet_count and round in self.staked and random.random() < share_checked(bet_count):
            seconds = random.uniform(0, min(5, bet_count / 1000))
            view.later(seconds, self._fetch, view.path_of(round, "bets"), self.token)

    def _greeted(self, reply: play_pb2.Reply) -> None:
        if reply.refusal and not self.was_lost:
            self.view.trouble = f"the server turned a player away: {reply.message}"
        if reply.outcome != game_pb2.OUTCOME_ACCEPTED:
            self.hang_up()
        elif reply.id == _JOIN:
            self.seated.set()
            self.failures = 0
            if self.was_lost:
                self.view.records[self.view.round].returns.append(time.time() - self.lost_at)
            for request_id in list(self.pending):
                self._send_bet(request_id)
            if self.view.plan.browsers:
                self.ping()
                if self.was_lost:
                    spread = min(30, 3 * self.view.crowd / 1000)
                    self.view.later(random.uniform(0, spread), self._fetch, "/v1/config")
                else:
                    self._fetch(f"/v1/tables/{self.view.plan.table_id}/rounds?limit=40")

    def _answered(self, request_id: int, reply: play_pb2.Reply) -> None:
        if request_id not in self.pending:
            return
        _, round, due = self.pending[request_id]
        record = self.view.records[round]
        if reply.outcome == game_pb2.OUTCOME_RETRY:
            record.outcomes["retried"] += 1
            self.view.later(reply.retry_after_ms / 1000, partial(self._send_bet, request_id))
            return
        del self.pending[request_id]
        record.acknowledged.append((due, waited := time.time() - due))
        if not self.was_lost:
            record.steady.append(waited)
        if reply.refusal:
            record.outcomes[game_pb2.Refusal.Name(reply.refusal)] += 1
        else:
            record.outcomes["accepted"] += 1
            self.staked[round] += self.view.amount
