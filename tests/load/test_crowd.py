import asyncio
from collections import Counter

import pytest

from jiule.load.crowd import Crowd, schedule
from jiule.load.plan import Plan
from jiule.load.run import run_load
from jiule.runtime.process.service import cancel
from tests.harness.site import room
from tests.harness.waiting import until


@pytest.mark.parametrize(("taps", "seconds"), [(1, 15), (10, 15), (10, 1)])
def test_every_tap_is_sent_in_order_while_betting_is_open(taps, seconds):
    bets = list(schedule(Plan([], "t", taps=taps), 300, 100, 100 + seconds))
    times = [due for due, _ in bets]
    assert times == sorted(times)
    assert 100 - 1e-9 <= times[0] <= times[-1] < 100 + seconds
    assert Counter(player for _, player in bets) == dict.fromkeys(range(300), taps)


def test_a_players_taps_come_as_fast_as_a_finger():
    bets = schedule(Plan([], "t", taps=3), 300, 0, 15)
    assert [due for due, player in bets if player == 0] == pytest.approx([0, 0.15, 0.3])


async def test_the_bots_fetch_what_a_page_does_and_lose_no_bet(new_site):
    site = await (await new_site(rooms=[room(betting=2)])).launch()
    tokens = [(await site.ask("POST", "/v1/guests", {}))[1]["token"] for _ in range(4)]
    records = await run_load(Plan(site.urls, "t", rounds=2, taps=3), tokens)
    assert [one.outcomes["accepted"] for one in records] == [12, 12]
    assert [len(one.results) for one in records] == [4, 4]
    # One of them stands for the lobby too, and looks at it every three seconds.
    assert sum((one.fetched for one in records), Counter()).keys() == {200}


async def test_a_server_that_stays_full_ends_the_test_with_the_cause(new_site, monkeypatch):
    monkeypatch.setattr("jiule.load.player._TRIES_TO_SIT_DOWN", 1)
    site = await (await new_site(limits={"connections": 1})).launch()
    token = (await site.player("t")).session.token
    crowd = Crowd(Plan(site.urls, "t", browsers=False), [(0, token)])
    sitting = asyncio.create_task(crowd.sit_down(lambda _: None))
    assert "HTTP 503" in await until(lambda: crowd.view.trouble)
    await cancel(sitting), await crowd.view.close()
