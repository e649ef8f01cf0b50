"""What cannot be done side by side: the hold on a round's row, and the steps of each event loop."""

import asyncio
import time
from collections import Counter, defaultdict
from pathlib import Path

import asyncpg

from bench.crowds import CLOCK
from bench.figures import Figure, in_ms
from jiule.load.plan import Plan
from jiule.load.run import run_load
from jiule.runtime.process.service import cancel
from tests.harness.site import room

# A row's `xmax` is the transaction that has updated or locked it, and any others wait for that one.
HELD = """SELECT round, xmax <> '0' AND pg_xact_status(xmax::text::xid8) = 'in progress'
          FROM jiule_wallet.rounds
          WHERE settled_at_ms IS NULL AND state = 'open' AND bet_count > 0"""


async def sample_holds(site, seconds_by_round):
    connection = await asyncpg.connect(site.postgres.url(site.database))
    try:
        while True:
            started = time.monotonic()
            await asyncio.sleep(0.002)
            for round, held in await connection.fetch(HELD):
                seconds_by_round[round] += held * (time.monotonic() - started)
    finally:
        connection.terminate()


async def row(rig):
    """With 10,000 bets a second for 3 s, through two gateways and two wallets."""
    options = {"replicas": {"gateway": 2, "wallet": 2}, "rooms": [room("t", 0.3, 8, 3)]}
    async with rig.site(5000, **options) as site:
        held = Counter()
        sampling = asyncio.create_task(sample_holds(site, held))
        records = await run_load(Plan(site.urls, "t", 3, 6, 0, 3), site.tokens)
        await cancel(sampling)
    rounds = zip(sorted(held.items()), records, strict=True)
    each = [1e6 * seconds / record.outcomes["accepted"] for (_, seconds), record in rounds]
    yield Figure("The round's row is held, for each bet", each, " µs", 1)


async def steps(rig):
    """With 100,000 bets a round, from 20,000 players."""

    def watch(site):
        for one in site.everyone:
            script = Path(__file__).with_name("watched.py")
            one.program = [*one.program[:-2], "-P", script, one.log.with_suffix(".steps")]

    options = {"replicas": {"gateway": 2}, "rooms": [room(**{**CLOCK, "betting": 25})]}
    async with rig.site(20_000, before=watch, **options) as site:
        seated = []

        def progress(kind, _):
            seated.extend([time.time()] * (kind == "answered" and not seated))

        records = await run_load(Plan(site.urls, "t", 3, 5, rush=0), site.tokens, progress)
        ended, slow = time.time(), defaultdict(list)
        for one in site.everyone:
            for line in one.log.with_suffix(".steps").read_text().splitlines():
                at, seconds, name = line.split()
                if seated[0] < float(at) < ended:
                    slow[one.name].append((float(seconds), name))
    yield f"Bets: {dict(sum((one.outcomes for one in records), Counter()))}"
    for service, found in slow.items():
        yield in_ms(f"{service}: the longest step", [max(found)[0]])
        over = Counter(name for seconds, name in found if seconds > 0.02)
        yield f"  it was {max(found)[1]}; over 20 ms: {dict(over) or 'none'}"
