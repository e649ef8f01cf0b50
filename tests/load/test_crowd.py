from collections import Counter

import pytest

from jiule.load.crowd import schedule
from jiule.load.plan import Plan
from jiule.load.run import run_load
from tests.harness.site import room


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
