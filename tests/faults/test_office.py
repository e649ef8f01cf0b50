"""No round needs the office, and no report can take the office down."""

from jiule.office.reports import activity, tally
from tests.harness.play import SHUN, fresh
from tests.harness.site import room
from tests.harness.staff import do, look
from tests.harness.waiting import until


async def play_a_round(player):
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 100)
    return await player.wait_for_result("t", round)


async def staked(site):
    return [one["staked"] for one in (await look(site, "reports/activity"))[1].get("play", ())]


async def test_play_needs_no_office_and_the_reports_catch_up(new_site):
    site = await new_site(rooms=[room(betting=1.5)])
    await site.launch("wallet", "dealer", "table", "gateway")
    assert sum((await play_a_round(await site.player("t"))).stakes) == 100
    await site.launch("office")
    assert set(await until(lambda: staked(site))) == {"100"}


async def test_a_bug_in_the_reports_stops_neither_play_nor_the_console(
    new_site, monkeypatch, logged
):
    def broken(*_):
        raise ZeroDivisionError

    for module, name in ((tally, "follow_zone"), (activity, "report")):
        monkeypatch.setattr(module, name, broken)
    site = await (await new_site(rooms=[room(betting=1.5)])).launch()
    player = await site.player("t")
    assert sum((await play_a_round(player)).stakes) == 100
    assert (await look(site, "reports/activity"))[0] == 500
    await do(site, "transfers", key="k", playerId=player.player_id, amount=5)
    for work in ("counting reports", "counting leaderboards"):
        assert await site.office.metric("jiule_work_failures_total", work=work) > 0
    timed = "jiule_operator_request_duration_seconds_count"
    assert await site.office.metric(timed, operation="activity", status="500") == 1
    errors = sorted(one["event"] for one in logged if one["level"] == "error")
    assert errors == ["request failed", "work failing", "work failing"]
    logged.clear()

    monkeypatch.undo()
    assert set(await until(lambda: staked(site))) == {"100"}
