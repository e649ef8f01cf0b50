"""In a crowd: what checking players' own bets costs, and how soon a second device is told."""

import asyncio
import random
import time
from collections import Counter

from bench.crowds import CLOCK
from bench.figures import Figure, in_ms
from bench.rig import Usage
from jiule.client import Client
from jiule.load.browsing import share_checked
from jiule.load.plan import Plan
from jiule.load.run import percentile, run_load
from jiule.v1 import game_pb2
from tests.harness.site import room
from tests.harness.waiting import until

PLAYERS = 20_000


def server_seconds(usage):
    used = Counter(usage.seconds())
    return used.total() - used["generator"]


async def bet_through_a_round(player, device, state):
    """Returns how long after each bet's reply the other device knew of it."""
    delays = []
    while player.server_time_ms() < state.closes_at_ms - 100:
        reply = await player.bet("t", state.round, game_pb2.AREA_SHUN, 100)
        answered = time.monotonic()
        if not reply.refusal:
            await device.wait_for(lambda: device.balance.version >= player.balance.version)
            delays.append(time.monotonic() - answered)
        await asyncio.sleep(0.1)
    return delays


async def ask_for_paths(site, round):
    """As the pages do: a share of the bettors, spread over 5 s."""

    async def ask(token):
        await asyncio.sleep(random.uniform(0, 5))
        status, body = await site.ask(
            "GET", f"/v1/tables/t/rounds/{round}/bets", token=token, url=random.choice(site.urls)
        )
        assert (status, len(body["bets"]) <= 1) == (200, True)

    await asyncio.gather(
        *map(ask, random.sample(site.tokens, int(PLAYERS * share_checked(PLAYERS))))
    )


async def own_state(rig):
    """The checks are made apart from the play, since they cost less than its CPU varies by."""
    async with rig.site(PLAYERS, replicas={"gateway": 2}, rooms=[room(**CLOCK)]) as site:
        player = await site.player("t", site.urls[0])
        device = await site.stack.enter_async_context(Client(site.urls[1], player.session))
        await device.join("t")
        betting, playing, delays = asyncio.Event(), {}, []
        plan = Plan(site.urls, "t", rounds=5, checks_bets=False)
        load = asyncio.create_task(
            run_load(plan, site.tokens, lambda kind, _: kind == "answered" and betting.set())
        )
        await betting.wait()
        state = await player.wait_for_phase("t", game_pb2.PHASE_BETTING, player.tables["t"].round)
        for _ in range(3):
            usage, round = Usage(site), state.round
            delays.append(await bet_through_a_round(player, device, state))
            state = await player.wait_for_phase("t", game_pb2.PHASE_BETTING, round)
            playing[round] = server_seconds(usage)
        await load
        await site.operate("POST", "/v1/tables/t/pause")
        await until(lambda: player.tables["t"].paused, 60)
        checking = []
        for round in playing:
            usage, started = Usage(site), time.monotonic()
            await ask_for_paths(site, round)
            busy, usage = server_seconds(usage), Usage(site)
            # The servers use some CPU even when nothing is asked of them.
            await asyncio.sleep(time.monotonic() - started)
            checking.append(busy - server_seconds(usage))
    yield Figure("Server CPU a round, with no such checks", list(playing.values()), " s", 2)
    yield Figure("Server CPU for a round's checks", checking, " s", 2)
    shares = [100 * cost / whole for cost, whole in zip(checking, playing.values(), strict=True)]
    yield Figure("What the checks add", shares, "%", 1)
    for name, share in (("median", 0.5), ("p99", 0.99)):
        yield in_ms(
            f"A second device hears after, {name}", [percentile(one, share) for one in delays]
        )
