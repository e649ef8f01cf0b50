"""A player's timeline has the figures behind each refusal, and the moment of running away."""

import asyncio

from jiule.rules.areas import MAX_COINS
from jiule.rules.bets import Exit
from jiule.runtime.clock import now_ms
from tests.harness.books import archive, get
from tests.harness.command import jiule
from tests.harness.site import GRANT
from tests.harness.staff import do
from tests.harness.till import stake
from tests.harness.waiting import until


async def played(till, player_id, round=1):
    page = await get(till.site, f"players/{player_id}/timeline", tableId="t", round=round)
    return page["events"][0]["round"]


async def figures(till, player_id, round=1):
    """Of each refusal: its limit, and what counted towards that."""
    return {
        one["refusal"].removeprefix("REFUSAL_"): tuple(
            int(one[key]) if key in one else None for key in ("limit", "counted")
        )
        for one in (await played(till, player_id, round))["bets"]
        if one["refusal"] != "REFUSAL_UNSPECIFIED"
    }


async def test_a_refusal_keeps_the_limit_that_it_met_and_what_counted_at_that_moment(till):
    site, (ann, bob, poor, rich) = till.site, await till.players(4)
    await do(site, "transfers", key="a", playerId=poor, amount=40 - GRANT)
    await do(site, "transfers", key="b", playerId=rich, amount=MAX_COINS - GRANT - 5)
    await till.open(
        minimum_bet=10, bettor_minimum=50, player_limit=1000, area_limit=1200, table_limit=2000
    )
    over = stake(ann, 400)
    await till.play(
        *(stake(ann, 700), stake(ann, 9), over, stake(ann, 200), over, stake(ann, GRANT)),
        *(stake(bob, 301), stake(bob, 250), stake(poor, 10), stake(rich, 10)),
    )
    await till.play(over, stake(bob, 750, 2), stake(ann, 100, 3), stake(rich, 10, 3))
    await till.finish()
    await till.open(player_limit=5)
    assert await figures(till, ann) == {
        "BELOW_MINIMUM_BET": (10, None),
        "OVER_PLAYER_LIMIT": (1000, 700),
        "NOT_ENOUGH_COINS": (GRANT, 900),
    }
    assert await figures(till, bob) == {"OVER_AREA_LIMIT": (1200, 900)}
    assert await figures(till, poor) == {"BELOW_BETTOR_MINIMUM": (50, 40)}
    assert await figures(till, rich) == {
        "OVER_BALANCE_LIMIT": (MAX_COINS, MAX_COINS - 5),
        "OVER_BANKER_COVER": (2000, 2000),
    }

    for path in (f"players/{bob}/bets", "tables/t/rounds/1/bets"):
        assert "1200" in [one.get("limit") for one in (await get(site, path))["bets"]]

    # As for rounds that an earlier release stored.
    await site.sql("DELETE FROM jiule_wallet.grounds")
    assert await figures(till, ann) == {
        "BELOW_MINIMUM_BET": (10, None),
        "OVER_PLAYER_LIMIT": (1000, None),
        "NOT_ENOUGH_COINS": (None, None),
    }


async def test_a_players_own_limit_is_kept_as_it_was_until_they_are_erased(till):
    site = till.site
    player = (await site.ask("POST", "/v1/guests", {}))[1]["playerId"]
    await till.gateway.SetLimits(player_id=player, loss_limit=500)
    await till.open()
    await till.play(stake(player, 300), stake(player, 201))
    own = await till.gateway.SetLimits(player_id=player, loss_limit=100, break_minutes=60)
    await till.play(stake(player, 1))
    assert (await figures(till, player))["OVER_LOSS_LIMIT"] == (500, 300)
    last = (await played(till, player))["bets"][-1]
    assert int(last["breakUntilMs"]) == own.limits.break_until_ms

    async def is_forgotten():
        return not await site.sql("SELECT FROM jiule_wallet.grounds")

    await do(site, f"players/{player}/erase")
    await until(is_forgotten)
    assert (await figures(till, player))["OVER_LOSS_LIMIT"] == (None, None)


async def test_a_late_bet_says_how_late_and_a_runner_when_they_left(till):
    (player,), started_ms = await till.players(1), now_ms()
    leaves = Exit(player, force=True)
    await till.open()
    await till.play(stake(player, 5)), await till.play(leaves)
    left_by_ms = now_ms()
    await till.play(leaves), await till.finish(), await till.play(stake(player, 6))
    round = await played(till, player)
    assert started_ms <= int(round["ranAwayAtMs"]) <= left_by_ms
    assert "lateByMs" not in round["bets"][-1], "the round was shut before its time"
    await till.site.sql("DELETE FROM jiule_wallet.exits")
    round = await played(till, player)
    assert (round["ranAway"], round.get("ranAwayAtMs")) == (True, None)

    await till.open(seconds=1)
    await asyncio.sleep(1.05)
    sent_at_ms = now_ms()
    assert await till.play(stake(player, 7)) == ["BETTING_CLOSED"]
    round = await played(till, player, 2)
    late_ms = int(round["bets"][0]["lateByMs"])
    assert sent_at_ms <= int(round["closesAtMs"]) + late_ms <= now_ms()


async def test_the_archive_takes_the_figures_but_not_a_players_own_limit(till, tmp_path):
    (player,) = await till.players(1)
    await till.gateway.SetLimits(player_id=player, loss_limit=777)
    await till.open(player_limit=1000)
    await till.play(*(stake(player, amount) for amount in (300, 701, 500)))
    await till.play(Exit(player, force=True)), await till.finish()
    await archive(till.site, tmp_path)
    out = (await jiule("search-archive", tmp_path, "--player", player)).out
    assert ("limit 1,000, counted 300" in out, "ran away, at 20" in out) == (True, True)
    assert (out.count("over_loss_limit"), out.count(", limit ")) == (1, 1)
    for table in ("grounds", "exits"):
        assert await till.site.sql(f"SELECT FROM jiule_wallet.{table}") == []
