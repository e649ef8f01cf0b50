"""Bets a second and the time to acknowledge, beside one transaction for each bet."""

import re
import statistics
from pathlib import Path

from bench.figures import Figure, in_ms, spread
from bench.rig import Bursts
from jiule.load.plan import Plan
from jiule.load.run import percentile, run_load
from jiule.local.programs import POSTGRESQL, installed
from tests.harness.command import run
from tests.harness.site import room

PLAYERS = 5000


async def baseline(site):
    """At its best number of clients."""
    await site.sql("DROP SCHEMA IF EXISTS baseline CASCADE")
    await site.sql(Path(__file__).with_name("one_bet.sql").read_text())

    async def rate(clients):
        script = f"\\set n random(1, {PLAYERS})\nSELECT baseline.bet(:n, 100)".encode()
        flags = "-n", "-M", "prepared", "-T", 2, "-c", clients, "-f", "-"
        url = site.postgres.url(site.database)
        done = await run(installed(*POSTGRESQL) / "pgbench", *flags, url, given=script)
        return float(re.search(r"tps = ([\d.]+)", done.out)[1])

    best = max([(await rate(clients), clients) for clients in (1, 2, 8)])[1]
    return [await rate(best) for _ in range(3)], best


async def offered(site, per_second, seconds):
    plan = Plan(site.urls, "t", 3, per_second * seconds / PLAYERS, 0, seconds)
    bursts = Bursts(site)
    return await run_load(plan, site.tokens, bursts.progress), bursts


async def bets(rig):
    async with rig.site(PLAYERS, rooms=[room("t", 0.3, 11, 1.5)]) as site:
        before = await baseline(site)
        records, bursts = await offered(site, 8 * statistics.median(before[0]), 3)
        in_all = bursts.per_bet_with_the_rest("Server CPU a bet, over those whole rounds")
        # The better of two, since a slow moment would flatter both of Jiule's figures.
        rates, clients = max(
            before, await baseline(site), key=lambda one: statistics.median(one[0])
        )
        slow = statistics.median(rates)
        yield f"One transaction a bet, {clients} clients: {spread(rates)} a second"
        ours = [
            one.outcomes["accepted"] / (max(map(sum, one.acknowledged)) - min(one.acknowledged)[0])
            for one in records
        ]
        yield Figure("Bets a second, in a burst", ours)
        yield Figure("Over one transaction a bet", [one / slow for one in ours], digits=1)
        yield bursts.per_bet("Server CPU a bet, in a burst")
        yield f"  {bursts}"
        yield in_all

        records, bursts = await offered(site, 2 * slow, 10)
        waits = [percentile([wait for _, wait in one.acknowledged], 0.99) for one in records]
        yield in_ms("Acknowledged at twice the baseline's rate, p99", waits)
        yield bursts.per_bet("Server CPU a bet, at that rate")
        yield bursts.per_bet_with_the_rest("Server CPU a bet, over whole rounds at that rate")
        yield f"  states a player in each round: {spread([r.states / PLAYERS for r in records])}"
        yield f"  {bursts}"
