import asyncio

import pytest

from jiule.wallet.limits.own_limits import DAY_MS, Limits, with_break, with_loss_limit
from tests.harness.books import archive
from tests.harness.play import verdict
from tests.harness.till import Till, stake

NOON = 100 * DAY_MS + DAY_MS // 2


@pytest.fixture
async def till(new_site):
    return await Till.at(await new_site())


@pytest.mark.parametrize(
    ("wishes", "until_a_day_after_the_last"),
    [([500, 900], 500), ([500, None], 500), ([500, 900, 2000], 500), ([900, 500, 700], 500)],
)
def test_loosening_waits_a_day(wishes, until_a_day_after_the_last):
    limits = Limits(0)
    for number, wanted in enumerate(wishes):
        limits = with_loss_limit(limits, wanted, last := NOON + 1000 * number)
    assert limits.leeway(last + DAY_MS - 1).most_held == until_a_day_after_the_last
    assert limits.leeway(last + DAY_MS).most_held == wishes[-1]


def test_asking_again_does_not_restart_the_day_and_tightening_ends_the_wait():
    limits = with_loss_limit(with_loss_limit(Limits(0), 500, NOON), 900, NOON)
    assert with_loss_limit(limits, 900, NOON + 5000) == limits
    assert with_loss_limit(limits, 500, NOON).leeway(NOON + 2 * DAY_MS).most_held == 500


def test_a_day_ends_at_local_midnight_and_a_break_is_cut_to_no_less_than_a_day():
    limits = Limits(midnight := NOON + DAY_MS // 2, day_net=-400, loss_limit=500)
    assert [limits.leeway(midnight + ms).most_held for ms in (-1, 0)] == [100, 500]
    for minutes, ends in ((60, NOON + 3_600_000), (10_000, NOON + DAY_MS)):
        assert with_break(with_break(limits, minutes, NOON), 0, NOON).break_until_ms == ends
    long_break = with_break(limits, 10_000, NOON)
    assert with_break(long_break, 15, NOON) == long_break


async def test_the_limit_holds_across_tables_and_counts_the_days_result(till, tmp_path):
    (player,) = await till.players(1)
    await till.open(), await till.play(stake(player, 300))
    net = 300 * (await till.finish())[0]
    await archive(till.site, tmp_path)
    await till.open(), await till.play(stake(player, 10))
    net += 10 * (await till.finish())[0]
    assert (await till.gateway.SetLimits(player_id=player, loss_limit=1000)).limits.net_today == net
    await till.open(), await till.play(stake(player, 200))
    net += 200 * (await till.finish())[0]
    await till.open(), await till.open("u")
    racing = (till.play(stake(player, 100), table_id=one) for one in "tu" * 10)
    verdicts = [one for (one,) in await asyncio.gather(*racing)]
    assert set(verdicts) == {"ACCEPTED", "OVER_LOSS_LIMIT"}
    assert (await till.coins(player))[1] == (1000 + net) // 100 * 100


async def test_a_banker_risks_no_more_than_the_limit_and_nothing_on_a_break(till):
    limited, resting = await till.players(2)
    await till.gateway.SetLimits(player_id=limited, loss_limit=5000)
    await till.gateway.SetLimits(player_id=resting, break_minutes=5)

    async def seat(turn, minimum):
        asked = {"table_id": "t", "turn": turn, "banker_minimum": minimum}
        return (await till.wallet.SeatBanker(**asked, candidate_ids=[resting, limited])).player_id

    assert [await seat(1, 5001), await seat(2, 1000)] == ["", limited]
    await till.open("u"), await till.play(stake(limited, 700), table_id="u")
    assert (await till.open(banker_id=limited, banker_minimum=1000)).frozen == 4300
    assert await till.play(stake(resting, 100)) == ["ON_BREAK"]
    await till.finish()
    await till.gateway.SetLimits(player_id=limited, break_minutes=5)
    assert (await till.open(banker_id=limited, banker_minimum=1000)).banker_id == "house:t"


async def test_a_player_sets_them_over_http_and_is_told_why_they_cannot_bank(new_site):
    site = await (await new_site()).launch()
    player = await site.player("t")

    async def put(**body):
        return await site.ask("PUT", "/v1/me/limits", body, player.session.token)

    for bad in ({}, {"lossLimit": 0}, {"lossLimit": 1.5}, {"lossLimit": True}, {"loss": 5}):
        assert (await put(**bad))[0] == 422
    await put(lossLimit="900", reminderMinutes=30)
    _, limits = await put(lossLimit=None)
    assert (limits["lossLimit"], limits["reminderMinutes"]) == ("900", 30)
    assert await player.get("/v1/me/limits") == limits
    assert verdict(await player.apply_to_bank("t")) == "OVER_LOSS_LIMIT"
    await put(breakMinutes=1)
    assert verdict(await player.apply_to_bank("t")) == "ON_BREAK"
    # Any other change makes the gateways drop the answers that hold this player's name.
    changes = await site.sql("SELECT is_private FROM jiule_gateway.changes ORDER BY id")
    assert [one["is_private"] for one in changes[-3:]] == [True] * 3
