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


async def cpu_per_round(site):
    """From one round's opening to the next, for three rounds."""
    watcher, marks = await site.player("t"), []
    state = watcher.tables["t"]
    while len(marks) < 4:
        state = await watcher.wait_for_phase("t", game_pb2.PHASE_BETTING, state.round)
        marks.append(cpu_seconds(site.gateway.child.process.pid))
    return [after - before for before, after in pairwise(marks)]


async def start_betting(site, tasks, rounds, browsers):
    """Returns the load's task, once its players are all seated and have begun to bet."""
    betting = asyncio.Event()

    def progress(kind, _):
        if kind == "answered":
            betting.set()

    plan = Plan(site.urls, "t", rounds, browsers=browsers)
    load = tasks.create_task(run_load(plan, site.tokens, progress))
    await betting.wait()
    return load


async def browsers(rig):
    """Two whole installations run in the same seconds, one with that traffic and one without."""
    options = {"rooms": [room(**CLOCK)]}
    async with (
        rig.site(PLAYERS, **options) as one,
        rig.site(PLAYERS, **options) as other,
        asyncio.TaskGroup() as tasks,
    ):
        # Browsers take far longer to seat, so they go first, and play on while the others sit down.
        load = await start_betting(one, tasks, 7, browsers=True)
        bare_load = await start_betting(other, tasks, 5, browsers=False)
        loaded, bare = await asyncio.gather(cpu_per_round(one), cpu_per_round(other))
        assert not any(map(asyncio.Task.done, (load, bare_load))), "the players left too soon"
    record, bare_record = load.result()[3], bare_load.result()[2]
    states = [round(one.states / PLAYERS, 1) for one in (record, bare_record)]
    yield f"States a player while betting in one round, with that traffic and without: {states}"
    yield f"HTTP answers in one round, by status: {dict(record.fetched)}"
    yield Figure("Gateway CPU a round, with browsers' traffic", loaded, " s", 2)
    yield Figure("Gateway CPU a round, without it", bare, " s", 2)
    ratios = [ours / theirs for ours, theirs in zip(loaded, bare, strict=True)]
    yield Figure("With it, over without it", ratios, digits=2)
