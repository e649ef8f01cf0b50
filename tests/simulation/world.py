"""The real table and wallet, among crashes, rival owners, skewed clocks and a bad network."""

import asyncio
import random
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import structlog

from jiule.gateway.play.route import Route
from jiule.rules.bets import Bet, Exit
from jiule.runtime.errors import Unavailable
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table.api import TableApi
from jiule.table.calls import Calls
from jiule.table.driver import Driver, LeaseLost, Ports
from jiule.table.orders import Orders
from jiule.table.players.requests import Requests
from jiule.table.round import Step, new_table
from jiule.table.store import table_from_json, table_to_json
from jiule.v1 import game_pb2, table_pb2
from tests.simulation.memory_store import Memory
from tests.simulation.peers import Dealer, Wallet

PLAYERS = ["p_a", "p_b", "p_c", "p_d"]
BALANCES = {**dict.fromkeys(PLAYERS, 20_000), "house:t": 90_000}
QUIET = structlog.wrap_logger(structlog.ReturnLogger(), processors=[])


class World:
    def __init__(self, seed, fenced=True):
        self.random, self.fenced, self.stormy = random.Random(seed), fenced, True
        self.room = RoomSettings(
            id="t",
            banker_minimum=18_000,
            banker_rounds=3,
            house_banks=seed % 4 > 0,
            player_limit=1500,
            table_limit=1500 if seed % 3 == 1 else None,
            bettor_minimum=16_000 * (seed % 2),
            grace_seconds=90,
        ).to_room()
        self.rows = Memory(BALANCES, self.skewed_clock(), self.between_statements)
        self.wallet, self.dealer = Wallet(self.rows, QUIET), Dealer(self.random)
        self.state, self.epoch, self.version = table_to_json(new_table("t", self.room)), 0, 0
        self.saved, self.published, self.answers, self.ran_away = [], [], [], set()
        self.owners, self.tasks, self.failure = [], {}, None

    def skewed_clock(self):
        skew_ms = self.random.randint(-1500, 1500)
        return lambda: int(asyncio.get_running_loop().time() * 1000) + 10**12 + skew_ms

    def between_statements(self):
        return asyncio.sleep(self.random.choice([0.001, 0.001, 0.5]))

    def spawn(self, work):
        def done(task):
            del self.tasks[task]
            error = not task.cancelled() and task.exception()
            self.failure = self.failure or error

        task = asyncio.create_task(work)
        self.tasks[task] = None
        task.add_done_callback(done)
        return task

    async def over_the_network(self, act):
        """The call may be lost, be late, happen twice, or lose its answer or its caller."""

        async def deliver(seconds):
            await asyncio.sleep(seconds)
            await self.serve(act)

        fate = self.random.random() if self.stormy else 1
        await asyncio.sleep(self.random.uniform(0.001, 0.03))
        if fate < 0.08:
            self.spawn(deliver(self.random.expovariate(1 / 20)))
        if fate < 0.04 or 0.08 <= fate < 0.11:
            await asyncio.sleep(self.random.choice([0, 4, 4, 25]))
            raise Unavailable("lost")
        # A caller that dies does not stop the call.
        answer = await asyncio.shield(self.spawn(self.serve(act)))
        if isinstance(answer, Unavailable):
            raise answer
        if 0.11 <= fate < 0.13:
            self.take_over()
        await asyncio.sleep(self.random.uniform(0.001, 0.03))
        if 0.13 <= fate < 0.17:
            raise Unavailable("the answer was lost")
        return answer

    async def serve(self, act):
        try:
            # Some calls die with their wallet, such as between two chunks.
            async with asyncio.timeout(
                0.05 if self.stormy and self.random.random() < 0.1 else None
            ):
                return await act()
        except TimeoutError:
            return Unavailable("the replica died")
        except Unavailable as error:
            return error

    def stub(self, service):
        class Stub:
            def __getattr__(_, name):
                method = getattr(service, name)
                return lambda request, timeout: self.over_the_network(lambda: method(request))

        return Stub()

    def take_over(self):
        """The old owner has crashed, or else goes on as if nothing had happened."""
        if self.owners and self.random.random() < 0.6:
            self.owners[-1][1].cancel()
        self.epoch, self.version = self.epoch + 1, 0

        def save(table, epoch, version):
            async def write():
                if self.fenced and (epoch != self.epoch or version <= self.version):
                    raise LeaseLost
                self.state, self.version = table_to_json(table), version
                self.saved.append(table)

            return self.over_the_network(write)

        def publish(state):
            settled = (stored := self.rows.rounds.get(state.round)) and stored.betting.finished
            assert settled or not state.HasField("deal"), "`deal` came before the settlement"
            assert not state.HasField("opening") or stored.results, "cards came before the decision"
            self.published.append(state)

        calls = Calls(self.stub(self.dealer), self.stub(self.wallet))
        ports = Ports(calls, save, publish, lambda *_: None, self.skewed_clock(), QUIET)
        driver = Driver(table_from_json(self.state), self.epoch, Orders(self.room), ports)
        self.owners.append((Requests(driver), self.spawn(driver.run())))

    def an_owner(self, table_id):
        """Whoever seems to be it."""
        return self.random.choice([requests for requests, task in self.owners if not task.done()])

    async def ask_owner(self, method, request):
        tables = TableApi(None, SimpleNamespace(owned=self.an_owner), None, None)
        return await self.over_the_network(lambda: method(tables)(request, None))

    async def ask(self, attempt):
        """As a player does, until the answer is final."""
        while True:
            with suppress(Unavailable):
                return await attempt()
            await asyncio.sleep(1)

    async def move(self, round, move):
        route = Route(SimpleNamespace(wallet=self.stub(self.wallet), ask_owner=self.ask_owner))

        async def attempt():
            verdicts = await route.place("t", round, [move])
            (verdict,) = verdicts or [game_pb2.Verdict(outcome=game_pb2.OUTCOME_RETRY)]
            if isinstance(verdict, tuple):
                return game_pb2.Verdict(outcome=game_pb2.OUTCOME_ACCEPTED)
            if isinstance(move, Exit) and (
                not verdicts or verdict.outcome == game_pb2.OUTCOME_ACCEPTED
            ):
                if await route.leave("t", [move.player_id], judged=bool(verdicts)):
                    return None
            elif verdict.outcome != game_pb2.OUTCOME_RETRY:
                return verdict
            raise Unavailable("retry")

        verdict = await self.ask(attempt)
        if isinstance(move, Bet):
            self.answers.append((round, move, verdict.refusal))
            if self.random.random() < 0.2:
                await asyncio.sleep(self.random.expovariate(1 / 10))
                self.answers.append((round, move, (await self.ask(attempt)).refusal))

    async def play(self, player_id):
        changes = [table_pb2.BANK_CHANGE_APPLY, *table_pb2.BankChange.values()[1:]]
        while self.stormy:
            await asyncio.sleep(self.random.uniform(0, 8))
            newest = self.rows.rounds.get(len(self.rows.rounds))
            if (not newest or newest.betting.finished) and self.random.random() < 0.7:
                continue
            round, wish = max(self.rows.rounds, default=1), self.random.random()
            if wish < 0.15:
                change = self.random.choice(changes)
                await self.ask(lambda c=change: self.an_owner("t").change_bank(player_id, c))
                continue
            if wish < 0.2:
                round += wish > 0.19
                move = Exit(player_id, force=self.random.random() < 0.7)
                if move.force:
                    self.ran_away.add((round, player_id))
            else:
                round += wish > 0.9
                bet_id, area = self.random.randbytes(16), self.random.randint(1, 6)
                move = Bet(player_id, bet_id, area, self.random.choice([50, 100, 100, 200, 700]))
            await self.move(round, move)

    async def pause_now_and_then(self):
        while self.stormy:
            for paused, seconds in ((True, 400), (False, 50)):
                await asyncio.sleep(self.random.expovariate(1 / seconds))
                while table_from_json(self.state).paused != paused:
                    driver = self.owners[-1][0].driver
                    with suppress(Unavailable):
                        await driver.change(replace(driver.draft, paused=paused))
                    await asyncio.sleep(1)

    async def lock_accounts_now_and_then(self):
        while self.stormy:
            await asyncio.sleep(self.random.expovariate(1 / 4))
            self.rows.locked_ids = set(self.random.sample(PLAYERS, self.random.choice([1, 1, 2])))
            await asyncio.sleep(self.random.choice([0.03, 1.5]))
            self.rows.locked_ids = set()

    async def run(self, rounds):
        self.take_over()
        players = [self.spawn(self.play(player_id)) for player_id in PLAYERS]
        players.append(self.spawn(self.play(PLAYERS[0])))  # On a second device.
        players += map(self.spawn, (self.pause_now_and_then(), self.lock_accounts_now_and_then()))
        await self.until(lambda: len(self.dealer.proofs) >= rounds)
        self.stormy = False
        await self.until(lambda: all(player.done() for player in players))
        await self.until(lambda: self.saved[-1].round.step is Step.REVEAL)
        for task in list(self.tasks):
            task.cancel()

    async def until(self, condition):
        for _ in range(20_000):
            if self.failure:
                raise self.failure
            if condition():
                return
            await asyncio.sleep(2)
        raise AssertionError("the table is stuck")
