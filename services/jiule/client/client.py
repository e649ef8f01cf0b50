"""One player."""

import asyncio
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Final, Self, TypeVar

from google.protobuf.json_format import ParseDict

from jiule.client.link import Link, Refused
from jiule.client.web import WebError, new_session, request, sign_up
from jiule.rules.refusals import Refusal
from jiule.runtime.clock import now_ms
from jiule.v1 import game_pb2, play_pb2

__all__ = ["Client", "Refused"]

Found = TypeVar("Found")

_RESULTS_KEPT: Final = 1000


class Client:
    """Use it in `async with`. Give several URLs to fail over between gateways.

    A request waits, across any number of reconnections, for a final answer. Bound the wait with
    `asyncio.timeout`; a bet that is given up on may still have been accepted.
    """

    def __init__(self, urls: str | Sequence[str], session: play_pb2.Session) -> None:
        self._urls = [url.rstrip("/") for url in ([urls] if isinstance(urls, str) else urls)]
        self._first_session = session
        self.player_id = session.player_id
        self.tables: dict[str, game_pb2.TableState] = {}
        self.own_bets: dict[str, play_pb2.OwnBets] = {}
        """As they stood at the last join, or when another socket of the player's last bet."""
        self.balance = game_pb2.Balance()
        self.results: deque[game_pb2.Settled] = deque(maxlen=_RESULTS_KEPT)
        """Each once, oldest first."""
        self.on_frame: Callable[[play_pb2.ServerFrame], None] = lambda frame: None
        self._joined: set[str] = set()
        self._shut_out: dict[str, Refused] = {}
        self._last_result: dict[str, int] = {}
        self._last_bet: dict[str, int] = {}
        self._clock_ahead_ms = 0
        self._news = asyncio.Event()

    @classmethod
    async def guest(
        cls, urls: str | Sequence[str], name: str | None = None, *, bot: bool = False
    ) -> Self:
        """Signs up a new guest. Keep `session` to come back as the same player."""
        url = (urls if isinstance(urls, str) else urls[0]).rstrip("/")
        async with new_session() as http:
            fields = await sign_up(http, url, name, bot=bot)
        return cls(urls, ParseDict(fields, play_pb2.Session(), ignore_unknown_fields=True))

    async def __aenter__(self) -> Self:
        self._http = new_session()
        self._link = Link(self._http, self._urls, self._first_session, self._heard, self._rejoin)
        self._running = asyncio.create_task(self._link.run_for_ever())
        return self

    async def __aexit__(self, *_: object) -> None:
        """Only hangs up. Bets stand, and are settled."""
        self._running.cancel()
        await asyncio.gather(self._running, return_exceptions=True)
        self._first_session = self._link.session
        await self._http.close()

    @property
    def session(self) -> play_pb2.Session:
        return self._link.session if hasattr(self, "_link") else self._first_session

    def server_time_ms(self) -> int:
        return now_ms() + self._clock_ahead_ms

    async def join(self, table_id: str) -> game_pb2.TableState:
        """Raises Refused."""
        reply = await self.send(self._join_frame(table_id))
        if reply.refusal:
            raise Refused(reply.refusal, reply.message)
        self._joined.add(table_id)
        self._shut_out.pop(table_id, None)
        self._last_result.setdefault(table_id, self.own_bets[table_id].round - 1)
        return self.tables[table_id]

    async def bet(
        self,
        table_id: str,
        round: int,
        area: game_pb2.Area.ValueType,
        amount: int,
        bet_id: bytes | None = None,
    ) -> play_pb2.Reply:
        bet_id = secrets.token_bytes(16) if bet_id is None else bet_id
        bet = game_pb2.Bet(table_id=table_id, round=round, bet_id=bet_id, area=area, amount=amount)
        if not (reply := await self.send(play_pb2.ClientFrame(bet=bet))).refusal:
            self._last_bet[table_id] = round
        return reply

    async def apply_to_bank(self, table_id: str, amount: int | None = None) -> play_pb2.Reply:
        """`amount` is the most to lose as banker. Without it, the whole balance is at risk."""
        if amount is not None:
            chosen = play_pb2.ApplyWithAmount(table_id=table_id, amount=amount)
            return await self.send(play_pb2.ClientFrame(apply_with_amount=chosen))
        wish = play_pb2.ApplyToBank(table_id=table_id)
        return await self.send(play_pb2.ClientFrame(apply_to_bank=wish))

    async def withdraw_application(self, table_id: str) -> play_pb2.Reply:
        wish = play_pb2.WithdrawApplication(table_id=table_id)
        return await self.send(play_pb2.ClientFrame(withdraw_application=wish))

    async def step_down(self, table_id: str, *, after_round: bool = False) -> play_pb2.Reply:
        wish = play_pb2.StepDown(table_id=table_id, after_round=after_round)
        return await self.send(play_pb2.ClientFrame(step_down=wish))

    async def leave(self, table_id: str, *, force: bool = False) -> play_pb2.Reply:
        """With `force`, runs away from the round that this client now sees, and from no other."""
        seen = self.tables[table_id].round if table_id in self.tables else 1
        round = max(seen, self._last_bet.get(table_id, 0))
        wish = play_pb2.Leave(table_id=table_id, round=round, force=force)
        reply = await self.send(play_pb2.ClientFrame(leave=wish))
        if not reply.refusal:
            self._joined.discard(table_id)
        return reply

    async def send(self, frame: play_pb2.ClientFrame) -> play_pb2.Reply:
        return await self._while_running(self._link.ask(frame))

    async def get(self, path: str) -> Any:
        """Reads the HTTP API as this player. Raises WebError."""
        try:
            return await request(self._http, "GET", self._link.url + path, None, self.session.token)
        except WebError as error:
            if error.status != 401 or not self.session.refresh_token:
                raise
        await self._link.refresh()
        return await request(self._http, "GET", self._link.url + path, None, self.session.token)

    async def wait_for(self, condition: Callable[[], Found | None]) -> Found:
        """Returns the condition's first true value. It is tried again after each frame."""
        while not (found := condition()):
            await self._while_running(self._news.wait())
        return found

    async def wait_for_phase(
        self, table_id: str, phase: game_pb2.Phase.ValueType, after_round: int = 0
    ) -> game_pb2.TableState:
        """Raises Refused if the table is retired, or would not have the player back."""

        def found() -> game_pb2.TableState | None:
            if refused := self._shut_out.get(table_id):
                raise refused
            state = self.tables[table_id]
            if state.phase == phase and state.round > after_round:
                return state
            if state.retired:
                raise Refused(game_pb2.REFUSAL_TABLE_RETIRED, Refusal.TABLE_RETIRED.value)
            return None

        return await self.wait_for(found)

    async def wait_for_result(self, table_id: str, round: int) -> game_pb2.Settled:
        def found() -> game_pb2.Settled | None:
            wanted = (
                r for r in reversed(self.results) if (r.table_id, r.round) == (table_id, round)
            )
            return next(wanted, None)

        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(2):
                    return await self.wait_for(found)
            # Away from a table, a result that came between two connections is not sent again.
            if table_id not in self._joined:
                with suppress(WebError):
                    for fields in (await self.get("/v1/me/results"))["results"]:
                        if (fields["tableId"], int(fields["round"])) == (table_id, round):
                            return ParseDict(fields, game_pb2.Settled(), ignore_unknown_fields=True)

    async def _while_running(self, work: Awaitable[Found]) -> Found:
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self._running], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                self._running.result()
            return task.result()
        finally:
            task.cancel()

    def _join_frame(self, table_id: str) -> play_pb2.ClientFrame:
        join = play_pb2.Join(table_id=table_id, after_round=self._last_result.get(table_id))
        return play_pb2.ClientFrame(join=join)

    async def _rejoin(self) -> None:
        async def rejoin(table_id: str) -> None:
            if (reply := await self._link.ask(self._join_frame(table_id))).refusal:
                self._joined.discard(table_id)
                self._shut_out[table_id] = Refused(reply.refusal, reply.message)
                self._announce()

        await asyncio.gather(*map(rejoin, self._joined))

    def _heard(self, frame: play_pb2.ServerFrame) -> None:
        kind = frame.WhichOneof("event")
        if kind == "table":
            state, known = frame.table, self.tables.get(frame.table.table_id)
            # Another gateway may be a moment behind the last one.
            if known is None or (state.epoch, state.version) >= (known.epoch, known.version):
                self.tables[state.table_id] = state
        elif kind == "settled":
            result = frame.settled
            if result.round > self._last_result.get(result.table_id, 0):
                self._last_result[result.table_id] = result.round
                self.results.append(result)
        elif kind == "own_bets":
            # Within a round they only grow, so an older copy is a smaller one.
            told = frame.own_bets
            self.own_bets[told.table_id] = max(
                (told, self.own_bets.get(told.table_id, told)),
                key=lambda one: (one.round, sum(one.stakes), one.ran_away),
            )
        elif kind == "welcome":
            self.player_id = frame.welcome.player.player_id
            self._clock_ahead_ms = frame.welcome.server_time_ms - now_ms()
        for balance in (frame.balance, frame.reply.balance, frame.settled.balance):
            if balance.version > self.balance.version:
                self.balance = balance
        self.on_frame(frame)
        self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
