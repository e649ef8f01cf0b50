"""The CPU of all processes for each thing that a site does, with whatever follows from it."""

import asyncio
import itertools
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from bench.crowds import CLOCK
from bench.figures import Figure, in_ms
from bench.rig import Usage, cpu_seconds
from jiule.load.crowd import Crowd
from jiule.load.plan import Plan
from jiule.load.run import run_load
from jiule.local.children import Child, free_port, until_listening
from jiule.rules.players import house_id
from jiule.runtime.process.service import cancel
from jiule.v1.game_pb2 import PHASE_BETTING
from tests.harness.site import room
from tests.harness.waiting import until

COUNTED = """SELECT FROM jiule_wallet.tallied_rounds
             JOIN jiule_wallet.counted_rounds USING (table_id)
             WHERE least(tallied_rounds.round, counted_rounds.round)
                   >= (SELECT max(round) FROM jiule_wallet.rounds WHERE bet_count > 0)"""


def of_servers(usage, count):
    """Each process's seconds for one of `count` things."""
    return {name: used / count for name, used in usage.seconds().items() if name != "generator"}


def in_all(label, turns, unit="ms", digits=1):
    """The total, and then each process's part."""
    scale = {"ms": 1e3, "µs": 1e6}[unit]
    yield Figure(label, [scale * sum(one.values()) for one in turns], f" {unit}", digits)
    parts = {name: scale * statistics.median(one[name] for one in turns) for name in turns[0]}
    yield "  " + ", ".join(f"{name} {part:.{digits}f}" for name, part in parts.items())


async def whole_round(rig, players=20_000, rounds=5):
    """From the first bet until the reports and the leaderboards have counted the last round."""
    async with rig.site(players, replicas={"gateway": 2}, rooms=[room(**CLOCK)]) as site:
        usages = []

        def progress(kind, _):
            if kind == "answered" and not usages:
                usages.append(Usage(site))

        records = await run_load(Plan(site.urls, "t", rounds), site.tokens, progress)
        while not await site.sql(COUNTED):
            await asyncio.sleep(1)
        outcomes = sum((one.outcomes for one in records), Counter())
        used = of_servers(usages[0], outcomes["accepted"])
    yield f"{players:,} players, {rounds} rounds: {dict(outcomes)}"
    for line in in_all("CPU for a player's whole round", [used], "µs", 0):
        yield line
    yield Figure("PostgreSQL's part of it", [1e6 * used["PostgreSQL"]], " µs")


async def empty_round(rig):
    """40 tables deal ten rounds a second between them."""
    async with rig.site(1, rooms=[room("t", 1, 2, 1, tables=40)]) as site:

        async def dealt():
            return (await site.sql("SELECT count(*) FROM jiule_table.rounds"))[0][0]

        await asyncio.sleep(12)
        turns = []
        for _ in range(3):
            before, usage = await dealt(), Usage(site)
            await asyncio.sleep(8)
            turns.append(of_servers(usage, await dealt() - before))
    for line in in_all("CPU for an empty round", turns):
        yield line


async def idle(rig):
    """`jiule up` with its own PostgreSQL, the default rooms and nobody there. A round each time."""
    with tempfile.TemporaryDirectory() as folder:
        port, shares = free_port(), []
        command = [*rig.program, "up", f"--port={port}", f"--data={folder}/data"]
        up = Child(command, log=Path(folder) / "log")
        try:
            await until_listening(up, port, "jiule up")
            await asyncio.sleep(10)
            family = psutil.Process(up.process.pid)

            def used():
                everyone = [family, *family.children(recursive=True)]
                return sum(cpu_seconds(one.pid) + sum(one.cpu_times()[2:4]) for one in everyone)

            for _ in range(3):
                before = used()
                await asyncio.sleep(30)
                shares.append(100 * (used() - before) / 30)
        finally:
            await up.stop()
    yield Figure("An idle `jiule up`", shares, "% of a core", 1)


async def arrivals(rig):
    """Guests sign up one after another. Players who have a token connect a hundred at a time."""
    async with rig.site(9000, rooms=[room("t", 1, 600, 1)]) as site:
        await until(lambda: site.sql("SELECT FROM jiule_wallet.rounds"))
        sign_ups, waits, returns, crowds = [], [], [], []
        for _ in range(3):
            usage, started = Usage(site), time.monotonic()
            for _ in range(300):
                assert (await site.ask("POST", "/v1/guests", {}))[0] == 200
            waits.append((time.monotonic() - started) / 300)
            while await site.sql("SELECT FROM jiule_gateway.news LIMIT 1"):
                await asyncio.sleep(0.1)
            sign_ups.append(of_servers(usage, 300))
        tokens = list(enumerate(site.tokens))
        for start in range(0, 9000, 3000):
            crowds.append(Crowd(Plan(site.urls, "t", browsers=False), tokens[start : start + 3000]))
            usage = Usage(site)
            await crowds[-1].sit_down(lambda _: None)
            returns.append(of_servers(usage, 3000))
        for crowd in crowds:
            await crowd.view.close()
            for player in crowd.players:
                player.hang_up()
    yield in_ms("A guest's sign-up takes", waits, 1)
    for line in in_all("CPU for a guest's sign-up", sign_ups):
        yield line
    for line in in_all("CPU for a returning player", returns, digits=2):
        yield line


async def beside_players(site, rounds, work, bets_each=3, beyond=0):
    """500 players bet at table t, and `work(turn)` runs until `beyond` s after each close."""
    watcher, started = await site.player("t"), asyncio.Event()

    async def follow():
        await started.wait()
        round = watcher.tables["t"].round
        for turn in range(rounds):
            state = await watcher.wait_for_phase("t", PHASE_BETTING, round)
            round, working = state.round, asyncio.create_task(work(turn))
            await asyncio.sleep(state.closes_at_ms / 1000 + beyond - time.time())
            if working.done():
                working.result()
            await cancel(working)

    def progress(kind, _):
        if kind == "answered":
            started.set()

    following = asyncio.create_task(follow())
    plan = Plan(site.urls, "t", rounds + 1, bets_each)
    records = await run_load(plan, site.tokens[:500], progress)
    await following
    # The first round only showed that the players had begun.
    return records[1:]


async def transfers(rig):
    """Every other round has 20 transfers in flight, over 300 of the bettors' accounts."""
    async with rig.site(500, rooms=[room("t", 0.5, 8, 1.5)]) as site:
        keys, made, used = itertools.count(), Counter(), []

        async def credit(turn):
            while True:
                asked = {"playerId": random.choice(site.ids[:300]), "amount": 1}
                status, answer = await site.operate(
                    "POST", "/v1/transfers", {**asked, "key": f"k{next(keys)}"}
                )
                assert status == 200, answer
                made[turn] += 1

        async def work(turn):
            if turn % 2:
                usage = Usage(site)
                try:
                    await asyncio.gather(*(credit(turn) for _ in range(20)))
                finally:
                    used.append(of_servers(usage, made[turn]))

        records = await beside_players(site, 6, work)
    waits = [statistics.median(one.steady) for one in records]
    yield Figure("Transfers a second, during play", [count / 8 for count in made.values()])
    yield in_ms("A bet's median wait, with no transfers", waits[::2], 1)
    ratios = [busy / calm for calm, busy in zip(waits[::2], waits[1::2], strict=True)]
    yield Figure("With transfers, over that", ratios, digits=2)
    for line in in_all("CPU for a transfer, with its share of the play", used):
        yield line


async def credits(rig):
    """By turns: no transfers, 20 in flight to one bettor, and 20 to the house, which banks."""
    async with rig.site(500, rooms=[room("t", 0.3, 3, 2.5)]) as site:
        keys, payees = itertools.count(), {"Nobody": "", "A bettor": site.ids[0]}
        payees["The house"] = house_id("t")

        async def credit(payee):
            while payee:
                asked = {"playerId": payee, "amount": 1, "key": f"k{next(keys)}"}
                status, answer = await site.operate("POST", "/v1/transfers", asked)
                assert status == 200, answer

        async def work(turn):
            await asyncio.gather(*(credit([*payees.values()][turn % 3]) for _ in range(20)))

        records = await beside_players(site, 9, work, beyond=2)
    for turn, name in enumerate(payees):
        own = records[turn::3]
        yield in_ms(f"{name} is credited: the last result", [max(one.results) for one in own])
        yield f"  bets: {dict(sum((one.outcomes for one in own), Counter()))}"
