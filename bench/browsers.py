"""What the pages' own traffic costs a gateway: pings, the lobby, and any fetching of proofs."""

import asyncio
from itertools import pairwise

from bench.crowds import CLOCK
from bench.figures import Figure
from bench.rig import cpu_seconds
from jiule.load.plan import Plan
from jiule.load.run import run_load
from jiule.v1 import game_pb2
from tests.harness.site import room

PLAYERS = 8000


async def cpu_per_round(site, browsers):
    """From one round's opening to the next, in three rounds in which everybody bets."""
    watcher, betting, marks = await site.player("t"), asyncio.Event(), []

    async def mark():
        await betting.wait()
        state = watcher.tables["t"]
        while len(marks) < 4:
            marks.append(cpu_seconds(site.gateway.child.process.pid))
            state = await watcher.wait_for_phase("t", game_pb2.PHASE_BETTING, state.round)

    def progress(kind, _):
        if kind == "answered":
            betting.set()

    marking = asyncio.create_task(mark())
    records = await run_load(Plan(site.urls, "t", 4, browsers=browsers), site.tokens, progress)
    marking.cancel()
    return [after - before for before, after in pairwise(marks)], records[1]


async def browsers(rig):
    """Two whole installations run in the same seconds, one with that traffic and one without."""
    options = {"rooms": [room(**CLOCK)]}
    async with rig.site(PLAYERS, **options) as one, rig.site(PLAYERS, **options) as other:
        (loaded, record), (bare, _) = await asyncio.gather(
            cpu_per_round(one, browsers=True), cpu_per_round(other, browsers=False)
        )
    yield f"HTTP answers in one round, by status: {dict(record.fetched)}"
    yield Figure("Gateway CPU a round, with browsers' traffic", loaded, " s", 2)
    yield Figure("Gateway CPU a round, without it", bare, " s", 2)
    ratios = [ours / theirs for ours, theirs in zip(loaded, bare, strict=True)]
    yield Figure("With it, over without it", ratios, digits=2)
