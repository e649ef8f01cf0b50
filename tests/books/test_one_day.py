"""Everything that speaks of a day means the same one."""

import pytest

from jiule.books.counted import Progress
from jiule.rules.days import DAY_MS, date_of, day_around, day_of, offset_minutes, zone_named
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.file import load_settings
from tests.harness.books import export, get
from tests.harness.made_up_play import count_all
from tests.harness.site import GRANT
from tests.harness.staff import do
from tests.harness.till import Till, stake

TOP_UP = {"coins": 5, "below": 10**12}


def zone_at(hour):
    """One in which it is that hour now, so that no test straddles a midnight."""
    ahead = (hour - now_ms() // 3_600_000 + 11) % 24 - 11
    return f"UTC{ahead:+03}:00" if ahead else "UTC"


async def top_up(site, player):
    return (await site.ask("POST", "/v1/me/top-up", token=player.session.token))[1]["granted"]


@pytest.mark.parametrize("named", [{}, {"time_zone": "Pacific/Pago_Pago"}])
async def test_reports_exports_limits_boards_and_the_top_up_share_one_day(new_site, named):
    site = await (await new_site(daily_top_up=TOP_UP, **named)).launch()
    zone = zone_named(name := named.get("time_zone", "Asia/Shanghai"))
    began_ms, till, player = now_ms(), await Till.beside(site), await site.player()
    put = await site.ask("PUT", "/v1/me/limits", {"lossLimit": 900}, player.session.token)
    # As if it had been set yesterday, so that the payment has to begin a new day.
    await site.sql("UPDATE jiule_wallet.limits SET day_ends_at_ms = 1, day_net = -900")
    await till.open("x", 60), await till.play(stake(player.player_id, 100), table_id="x")
    net = 100 * (await till.finish("x"))[0]
    assert await top_up(site, player)
    await count_all(site)

    limits, offer = await player.get("/v1/me/limits"), await player.get("/v1/me/top-up")
    due_at_ms = now_ms() + int(offer["dueInMs"])
    totals, activity = await get(site, "totals"), await get(site, "reports/activity")
    ledger, board = await export(site, "ledger"), await player.get("/v1/rooms/t/leaderboard")
    assert {totals["timeZone"], activity["timeZone"], *(row["time_zone"] for row in ledger)} == {
        name
    }
    assert (await get(site, "whoami"))["timeZone"] == name
    assert board["utcOffsetMinutes"] == offset_minutes(began_ms, zone)
    # A round is counted on the day of its closing time.
    if now_ms() + 60_000 in (today := day_around(began_ms, zone)):
        assert {int(one["dayEndsAtMs"]) for one in (put[1], limits)} == {today.stop}
        assert int(limits["netToday"]) == net
        assert today.stop <= due_at_ms < today.stop + 60_000
        dates = {one["date"] for one in (*totals["periods"], *activity["play"], *activity["coins"])}
        assert dates == {row["day"] for row in ledger} == {str(date_of(day_of(began_ms, zone)))}
    assert (await get(site, "totals", timeZone="utc"))["timeZone"] == "UTC"


async def test_a_change_of_zone_gives_no_second_top_up_or_limit_and_is_reported(new_site):
    site = await (await new_site(daily_top_up=TOP_UP, time_zone=zone_at(21))).launch()
    player = await site.player()
    _, before = await site.ask("PUT", "/v1/me/limits", {"lossLimit": 900}, player.session.token)
    assert [await top_up(site, player) for _ in range(2)] == [True, False]
    await count_all(site)
    assert "otherZoneUntil" not in await get(site, "reports/activity")

    site.settings["time_zone"] = zone_at(2)
    await site.restart("wallet", "gateway", "office")
    assert not await top_up(site, player)
    assert await player.get("/v1/me/limits") == before
    report = await get(site, "reports/activity")
    assert (report["timeZone"], "otherZoneUntil" in report) == (zone_at(2), True)

    await site.sql(
        """SET session_replication_role = replica;
           UPDATE jiule_wallet.transfers SET created_at_ms = created_at_ms - 4 * 3600000"""
    )
    assert await top_up(site, player)


async def test_after_a_change_to_a_zone_that_is_a_date_behind_the_coins_still_add_up(new_site):
    site = await (await new_site(time_zone="UTC+14")).launch(
        "wallet", "dealer", "gateway", "office"
    )
    till = await Till.beside(site)
    (player,) = await till.players(1)
    await count_all(site)
    site.settings["time_zone"] = "UTC-12"
    await site.restart("wallet", "gateway", "office")
    await do(site, "transfers", key="k", playerId=player, amount=-500)
    await count_all(site)
    coins = (await get(site, "reports/activity"))["coins"]
    assert [int(one["inCirculation"]) for one in coins if one["who"] == "all"][-1] == GRANT - 500


@pytest.mark.parametrize(("minutes", "line"), [(480, "Asia/Shanghai"), (330, "UTC+05:30")])
def test_the_key_that_it_replaced_is_refused_with_the_line_to_write(tmp_path, minutes, line):
    (path := tmp_path / "s.yaml").write_text(f"crowd: {{utc_offset_minutes: {minutes}}}")
    with pytest.raises(SetupError) as refusal:
        load_settings(path)
    assert f"`time_zone: {line}`" in str(refusal.value)
    path.write_text(f"time_zone: {line}")
    assert offset_minutes(now_ms(), load_settings(path).zone) == minutes


def test_only_the_current_date_joins_the_day_that_had_begun_in_the_old_zone():
    so_far, noon_ms = Progress(zone_named("UTC"), 101, 0, 0), 100 * DAY_MS + DAY_MS // 2
    assert [so_far.day_of(noon_ms - back * DAY_MS, noon_ms) for back in (0, 1, 5)] == [101, 99, 95]
