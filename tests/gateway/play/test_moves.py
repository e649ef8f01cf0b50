"""A bet that is sent again gets its first answer, whatever has become of its table."""

import asyncio

import pytest

from jiule.client import Client, Refused
from jiule.gateway.play.moves import gathering_seconds
from jiule.runtime.process.service import cancel
from jiule.v1 import game_pb2 as pb
from jiule.v1.game_pb2 import TableState
from tests.harness.command import jiule
from tests.harness.play import SHUN, coins, fresh, verdict
from tests.harness.site import GRANT, room
from tests.harness.waiting import until


async def accepted_bet(player):
    bet = "t", (await fresh(player)).round, SHUN, 100, b"0123456789abcdef"
    assert verdict(await player.bet(*bet)) == "ACCEPTED"
    return bet


async def answers(player, bet):
    """To the same bet, to a new one in its round, and to one in the next round."""
    table_id, round, *rest = bet
    others = (table_id, round, *rest[:2]), (table_id, round + 1, *rest[:2])
    return [verdict(await player.bet(*one)) for one in (bet, *others)]


@pytest.mark.parametrize("restarted", ["table", "table gateway"])
async def test_when_its_room_has_left_the_settings(new_site, restarted):
    site = await (await new_site(rooms=[room(betting=4), room("u")])).launch()
    player = await site.player("t")
    bet = await accepted_bet(player)
    site.settings["rooms"] = [room("u")]
    for name in restarted.split():
        await getattr(site, name).stop(), await site.launch(name)
    assert verdict(await player.bet(*bet)) == "ACCEPTED"

    async def finished():
        (row,) = await site.sql("SELECT resting FROM jiule_table.tables WHERE id = 't'")
        return (await coins(player))[1] == 0 and row["resting"]

    await until(finished)
    first, *others = await answers(player, bet)
    assert first == "ACCEPTED"
    assert set(others) <= {"UNKNOWN_TABLE", "TABLE_PAUSED", "BETTING_CLOSED"}
    assert await coins(player) in ((GRANT - 100, 0), (GRANT + 100, 0))


async def test_when_its_table_was_retired(new_site):
    site = await (await new_site(rooms=[room(betting=600)])).launch()
    player = await site.player("t")
    bet = await accepted_bet(player)
    assert (await jiule("retire", "t", environment=site.environment)).code == 0
    await player.wait_for(lambda: player.tables["t"].retired)
    assert await answers(player, bet) == ["ACCEPTED", "TABLE_RETIRED", "TABLE_RETIRED"]
    with pytest.raises(Refused, match="retired"):
        await player.wait_for_phase("t", pb.PHASE_BETTING)
    assert verdict(await player.leave("t")) == "ACCEPTED"
    assert await coins(player) == (GRANT, 0)


async def test_when_its_new_socket_is_at_too_many_tables(new_site):
    rooms = [room(betting=600), room("u")]
    site = await (await new_site(rooms=rooms, limits={"tables_per_connection": 1})).launch()
    bet = await accepted_bet(player := await site.player("t"))
    async with Client(site.url, player.session) as again:
        await again.join("u")
        assert await answers(again, bet) == ["ACCEPTED", "TOO_MANY_TABLES", "TOO_MANY_TABLES"]


async def test_a_bet_on_the_next_round_of_a_paused_table_is_refused_for_good(new_site):
    site = await (await new_site()).launch()
    player = await site.player("t")
    bet = await accepted_bet(player)
    await site.operate("POST", "/v1/tables/t/pause")
    await player.wait_for(lambda: player.tables["t"].paused)
    early = "t", player.tables["t"].round + 1, *bet[2:]
    assert verdict(await player.bet(*early)) == "TABLE_PAUSED"
    assert verdict(await player.bet(*bet)) == "ACCEPTED"
    await site.operate("POST", "/v1/tables/t/resume")
    assert verdict(await player.bet(*early[:4])) == "ACCEPTED"
    assert verdict(await player.bet(*early)) == "TABLE_PAUSED"


async def test_whoever_leaves_during_betting_also_leaves_the_banks_queue(new_site):
    site = await (await new_site(rooms=[room(betting=600, grace_seconds=600)])).launch()
    leaver, watcher = await site.player("t"), await site.player("t")
    await fresh(leaver)
    await leaver.apply_to_bank("t")
    await watcher.wait_for(lambda: watcher.tables["t"].queue)
    assert verdict(await leaver.leave("t")) == "ACCEPTED"
    await until(lambda: not watcher.tables["t"].queue)


async def test_an_exit_is_one_call_to_the_wallet_and_outlasts_the_tables_replica(new_site):
    site = await (await new_site(rooms=[room(betting=600, grace_seconds=600)])).launch()
    leaver, onlooker, watcher = [await site.player("t") for _ in range(3)]
    await fresh(leaver)

    async def batches():
        calls = {"method": "PlaceBets", "code": "OK"}
        return await site.wallet.metric("jiule_rpc_duration_seconds_count", **calls)

    assert (verdict(await (await site.player("t")).leave("t")), await batches()) == ("ACCEPTED", 1)
    await leaver.apply_to_bank("t")
    await site.table.stop()
    leaving = asyncio.create_task(leaver.leave("t"))
    # Each of these gives the table a moment, and then goes on without it.
    assert [verdict(await onlooker.leave("t")) for _ in range(3)] == ["ACCEPTED"] * 3
    assert not leaving.done()
    await site.launch("table")
    assert verdict(await leaving) == "ACCEPTED"
    await watcher.wait_for(lambda: watcher.tables["t"].departures)
    (departure,) = watcher.tables["t"].departures
    assert (departure.reason, watcher.tables["t"].queue) == (pb.DEPARTURE_REASON_LEFT_TABLE, [])


async def test_before_a_round_opens_its_bets_wait_and_its_banker_may_leave(new_site):
    site = await (await new_site(rooms=[room(waiting=600, grace_seconds=600)])).launch()
    banker, bettor = await site.player("t"), await site.player("t")
    await bettor.wait_for(lambda: bettor.tables["t"].commitment)
    await banker.apply_to_bank("t")
    await bettor.wait_for(lambda: bettor.tables["t"].banker.player_id == banker.player_id)
    early = asyncio.create_task(bettor.bet("t", 1, SHUN, 100))
    await until(lambda: site.gateway.metric("jiule_bets_total", outcome="retry"))
    assert verdict(await banker.leave("t")) == "ACCEPTED"
    await bettor.wait_for(lambda: bettor.tables["t"].banker.kind == pb.PLAYER_KIND_HOUSE)
    assert not early.done()
    await cancel(early)


async def test_between_rounds_a_banker_can_leave_while_the_wallet_is_away(new_site):
    site = await (await new_site(rooms=[room(waiting=600, grace_seconds=600)])).launch()
    banker, watcher = await site.player("t"), await site.player("t")
    await banker.wait_for(lambda: banker.tables["t"].commitment)
    await banker.apply_to_bank("t")
    await watcher.wait_for(lambda: watcher.tables["t"].banker.player_id == banker.player_id)
    await site.wallet.stop()
    assert verdict(await banker.leave("t")) == "ACCEPTED"
    await site.launch("wallet")
    await watcher.wait_for(lambda: watcher.tables["t"].banker.kind == pb.PLAYER_KIND_HOUSE)


@pytest.mark.parametrize(
    ("players", "to_close_ms", "seconds"),
    [
        (500, 9000, 0.003),
        (50_000, 9000, 0.1),
        (50_000, 650, 0.05),
        (50_000, 500, 0),
        (50_000, -9, 0),
    ],
)
def test_a_large_tables_bets_gather_but_never_near_the_close(players, to_close_ms, seconds):
    state = TableState(player_count=players, closes_at_ms=10_000)
    assert gathering_seconds(state, 10_000 - to_close_ms) == pytest.approx(seconds)
