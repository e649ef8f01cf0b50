import sys
from collections import Counter

import pytest

from jiule.load.plan import Record
from jiule.load.report import verdict_of
from jiule.local.children import Child
from tests.harness.command import jiule
from tests.harness.site import room
from tests.harness.waiting import until


@pytest.mark.parametrize(
    ("outcomes", "good"),
    [
        ({"accepted": 5, "retried": 2, "REFUSAL_OVER_BANKER_COVER": 1}, True),
        ({"accepted": 5, "REFUSAL_BETTING_CLOSED": 1}, False),
        ({"accepted": 5, "lost": 1}, False),
        ({"accepted": 5, "doubled": 1}, False),
        ({"accepted": 5, "unanswered": 1}, False),
        ({}, False),
    ],
)
def test_a_table_holds_up_only_if_it_takes_bets_in_time_and_loses_none(outcomes, good):
    assert verdict_of([Record(Counter(outcomes))])[1] is good


async def test_a_load_test_that_cannot_work_says_why(new_site, tmp_path):
    site = await (await new_site(starting_coins=0, rooms=[room(), room("idle")])).launch()

    def loadtest(*flags, url=site.url):
        return jiule("loadtest", "--url", url, "--players=3", "--rounds=1", *flags, cwd=tmp_path)

    await until(lambda: site.table.metric("jiule_rounds_total", room="idle"))
    await site.operate("POST", "/v1/tables/idle/pause")
    # The first may find the table still finishing its round.
    assert await loadtest("--table=idle") == (2, "", "jiule: idle is paused\n")
    assert await loadtest("--table=idle") == (2, "", "jiule: idle is paused\n")
    assert "it is a folder" in (await loadtest("--out=.")).err
    assert "is not a URL such as" in (await loadtest(url=site.gateway.address)).err
    assert list(tmp_path.iterdir()) == []
    broke = await loadtest("--table=t")
    assert (broke.code, "Refused: 3 not enough coins." in broke.out) == (1, True)


async def test_the_bots_stop_when_their_command_is_killed(new_site, tmp_path):
    site = await (await new_site(rooms=[room("hall-1", betting=600)])).launch()
    flags = "--url", site.url, "--players=3", "--out", tmp_path / "report.html"
    command = Child([sys.executable, "-m", "jiule", "loadtest", *flags])
    site.stack.push_async_callback(command.stop)

    async def seated(count):
        return await site.gateway.metric("jiule_players") == count

    await until(lambda: seated(3))
    command.process.kill()
    await until(lambda: seated(0))
