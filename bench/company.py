"""What seats, phrases, the list of players and the leaderboards cost a gateway."""

import asyncio
import itertools
from itertools import pairwise

from bench.browsers import start_betting
from bench.crowds import CLOCK
from bench.figures import Figure
from bench.rig import cpu_seconds
from jiule.v1 import crowd_pb2, game_pb2, play_pb2
from tests.harness.site import room

PLAYERS = 20_000
TALKERS = 100
PHRASES_PER_SECOND = 30
# Of the list, and as many again of the leaderboard.
PAGES_PER_SECOND = 3
ALL_OFF = dict.fromkeys(("seats", "player_list", "leaderboards", "phrases"), False)


async def talk_and_browse(site, talkers, tasks):
    say = play_pb2.Say(table_id="t", phrase=crowd_pb2.PHRASE_HELLO)
    for turn, talker in enumerate(itertools.cycle(talkers)):
        await asyncio.sleep(1 / PHRASES_PER_SECOND)
        tasks.create_task(talker.send(play_pb2.ClientFrame(say=say)))
        if not turn % (PHRASES_PER_SECOND // PAGES_PER_SECOND):
            page = play_pb2.ListPlayers(table_id="t", skip=20 * (turn % 7))
            tasks.create_task(talker.send(play_pb2.ClientFrame(list_players=page)))
            tasks.create_task(site.ask("GET", "/v1/rooms/t/leaderboard"))


async def reading(gateway):
    waits = [
        await gateway.metric(f"jiule_bet_acknowledge_seconds_{part}") for part in ("sum", "count")
    ]
    return cpu_seconds(gateway.child.process.pid), *waits


async def company(rig):
    """One table. Half its players are at a gateway with all four, and half at one with none."""
    options = {"rooms": [room(**CLOCK)], "replicas": {"gateway": 2}}
    async with rig.site(PLAYERS, **options) as site, asyncio.TaskGroup() as tasks:
        gateways = site.replicas["gateway"]
        await gateways[1].stop()
        site.settings["crowd"] = ALL_OFF
        await gateways[1].launch()
        talkers = [await site.player("t", site.url) for _ in range(TALKERS)]
        # As many sit at the other gateway, and stay silent.
        watcher, *_ = [await site.player("t", site.urls[1]) for _ in range(TALKERS)]
        load = await start_betting(site, tasks, 5, browsers=True)
        talking = tasks.create_task(talk_and_browse(site, talkers, tasks))
        state, marks = watcher.tables["t"], []
        while len(marks) < 4:
            state = await watcher.wait_for_phase("t", game_pb2.PHASE_BETTING, state.round)
            marks.append(await asyncio.gather(*map(reading, gateways)))
        talking.cancel()
        assert not load.done(), "the players left too soon"
    cpu, waits = [[], []], [[], []]
    for before, after in pairwise(marks):
        for side in (0, 1):
            seconds, waited, count = (b - a for a, b in zip(before[side], after[side], strict=True))
            cpu[side].append(seconds), waits[side].append(1000 * waited / count)
    yield Figure("Gateway CPU a round, with the crowd", cpu[0], " s", 2)
    yield Figure("Gateway CPU a round, without it", cpu[1], " s", 2)
    yield Figure("With it, over without it", [a / b for a, b in zip(*cpu, strict=True)], digits=2)
    yield Figure("Mean wait of a batch of bets, with the crowd", waits[0], " ms", 1)
    yield Figure("Mean wait of a batch of bets, without it", waits[1], " ms", 1)
