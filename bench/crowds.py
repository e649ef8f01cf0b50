"""Large tables, a gateway's death, many tables and a long run, each against the round's clock."""

import asyncio
import random
import statistics
import time
from collections import Counter
from itertools import pairwise

from aiokafka import AIOKafkaConsumer

from bench.figures import Figure, in_ms
from bench.rig import Usage, cpu_by_process, memory
from jiule.client import Client
from jiule.load.plan import Plan
from jiule.load.run import percentile, run_load
from jiule.runtime.process.service import cancel
from jiule.v1 import game_pb2, play_pb2
from tests.harness.site import room
from tests.harness.waiting import until

# Betting has its usual length. The other phases are shorter only to save time.
CLOCK = {"waiting": 1, "betting": 15, "reveal": 4}


async def around_the_close(site, betting, before, after):
    """Adds each process's CPU seconds in the 2 s before each close, and in the 2 s after it."""
    watcher, round = await site.player("t"), 0
    await betting.wait()
    while True:
        state = await watcher.wait_for_phase("t", game_pb2.PHASE_BETTING, round)
        await asyncio.sleep(state.closes_at_ms / 1000 - 2 - time.time())
        for used in (before, after):
            usage, round = Usage(site), state.round
            await asyncio.sleep(2)
            used.append(usage.seconds())


async def crowd(rig, players=20_000, gateways=2, taps=1, **limits):
    options = {"replicas": {"gateway": gateways}, "rooms": [room(**CLOCK, **limits)]}
    async with rig.site(players, **options) as site:
        before, after, betting = [], [], asyncio.Event()

        def progress(kind, _):
            if kind == "answered":
                betting.set()

        watching = asyncio.create_task(around_the_close(site, betting, before, after))
        records = await run_load(Plan(site.urls, "t", taps=taps), site.tokens, progress)
        await cancel(watching)
    outcomes = sum((one.outcomes for one in records), Counter())
    yield f"{players:,} players on {gateways} gateways, 3 rounds: {dict(outcomes)}"
    yield "  " + ", ".join(f"{bad} {outcomes[bad]}" for bad in ("lost", "doubled", "unanswered"))
    yield f"  sockets that were cut: {sum(len(one.returns) for one in records)}"
    yield f"  HTTP answers, by status: {dict(sum((one.fetched for one in records), Counter()))}"
    at = f"{players:,} players"
    missed = [100 * one.outcomes["REFUSAL_BETTING_CLOSED"] / (players * taps) for one in records]
    yield Figure(f"{at}: bets that missed the close", missed, "%", 1)
    for step in ("waiting", "betting", "seal", "cards"):
        if seen := [one for one in records if step in one.late]:
            yield in_ms(f"{at}: {step}, at the first socket", [one.late[step] for one in seen])
            yield in_ms(f"{at}: {step}, at the last", [one.latest[step] for one in seen])
    yield in_ms(f"{at}: acknowledged, p99", [percentile(one.steady, 0.99) for one in records])
    yield in_ms(f"{at}: the last result", [max(one.results) for one in records])
    for label, used in (("before", before), ("after", after)):
        cores = {name: statistics.median(one[name] for one in used) / 2 for name in used[0]}
        shares = ", ".join(f"{name} {share:.2f}" for name, share in cores.items())
        yield f"  cores busy in the 2 s {label} the close: {shares}"


def taps(rig):
    return crowd(rig, 5000, gateways=1, taps=10)


def cover(rig):
    return crowd(rig, table_limit=100 * 15_000)


async def climb(rig):
    """Between `crowd` and `far`, to find where bets begin to miss the close."""
    for players, gateways in ((30_000, 2), (40_000, 3)):
        async for line in crowd(rig, players, gateways):
            yield line


def far(rig):
    return crowd(rig, 50_000, gateways=3)


def farther(rig):
    return crowd(rig, 100_000, gateways=6)


async def stampede(rig):
    """10,000 players lose their gateway, and all go to one that has 5,000."""
    backs, waits = [], []
    for _ in range(3):
        async with rig.site(
            15_000, replicas={"gateway": 2}, rooms=[room(waiting=0.5, betting=15, reveal=0.5)]
        ) as site:
            victim, other = site.replicas["gateway"]
            killing = []

            def progress(kind, done, victim=victim, killing=killing):
                if kind == "answered" and not killing:
                    killing.append(victim.child.process.kill())

            plan = Plan([victim.url, victim.url, other.url], "t", rounds=1, rush=0)
            (record,) = await run_load(plan, site.tokens, progress)
        yield f"Bets: {dict(record.outcomes)}; {len(record.returns):,} returns"
        backs.append(max(record.returns) if len(record.returns) == 10_000 else float("inf"))
        waits.append(percentile(record.steady, 0.99))
    yield Figure("The last of 10,000 is back after", backs, " s", 1)
    yield in_ms("The other players' time to acknowledge, p99", waits)


async def tables(rig):
    """With the default clock, and the house banking each table."""
    async with rig.site(1, rooms=[{"id": "t", "tables": 500}]) as site:
        await until(lambda: site.table.metric("jiule_rounds_total"), 60)
        seen, windows, usage = {}, [], Usage(site)
        async with AIOKafkaConsumer(
            f"{site.database}.tables", bootstrap_servers=rig.kafka.address
        ) as feed:
            for _ in range(3):
                late, ends = [], time.monotonic() + 15
                while time.monotonic() < ends:
                    state = game_pb2.TableState.FromString((await feed.getone()).value)
                    before, seen[state.table_id] = seen.get(state.table_id), state
                    if before and before.phase != state.phase:
                        late.append((state.server_time_ms - before.phase_ends_at_ms) / 1000)
                windows.append(percentile(late, 0.99))
        yield in_ms("Phases end late by, p99", windows)
        yield "Cores: " + ", ".join(f"{name} {s / 45:.2f}" for name, s in usage.seconds().items())


async def soak(rig):
    async with rig.site(2000, rooms=[room("t", 0.02, 0.06, 0.04)]) as site:

        async def come_and_go():
            while True:
                session = play_pb2.Session(token=random.choice(site.tokens))
                async with Client(site.url, session) as player:
                    state = await player.join("t")
                    for _ in range(5):
                        state = await player.wait_for_phase(
                            "t", game_pb2.PHASE_BETTING, state.round
                        )
                        await player.bet("t", state.round, game_pb2.AREA_SHUN, 100)

        visitors = [asyncio.create_task(come_and_go()) for _ in range(10)]
        watcher, marks = await site.player("t"), {}
        for round in (100, 200, 900, 1000):
            await watcher.wait_for(lambda round=round: watcher.tables["t"].round >= round)
            sizes = {one.name: memory(one.child.process.pid) for one in site.everyone}
            marks[round] = time.monotonic(), sizes, sum(cpu_by_process(site).values())
        for visitor in visitors:
            visitor.cancel()
        await asyncio.gather(*visitors, return_exceptions=True)
    early, _, late = (b[0] - a[0] for a, b in pairwise(marks.values()))
    yield f"Rounds 900 to 1,000 took {late / early:.2f} times as long as 100 to 200"
    early, _, late = (b[2] - a[2] for a, b in pairwise(marks.values()))
    yield f"They cost {late / early:.2f} times as much CPU"
    growth = {name: size / marks[200][1][name] for name, size in marks[1000][1].items()}
    yield "Memory, over that at round 200: " + ", ".join(f"{n} {g:.2f}" for n, g in growth.items())
