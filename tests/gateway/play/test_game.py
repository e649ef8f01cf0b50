"""The rules of the game, through sockets, embedded and on four processes with Kafka.

Each rule has a table of its own, and all are played at once, since they mostly wait for the clock.
"""

import asyncio

import pytest

from jiule.client import Client, Refused
from jiule.v1 import game_pb2 as pb
from jiule.v1.play_pb2 import ClientFrame, Leave
from tests.harness.play import BRIDGE, DAO, SHUN, TIAN, coins, fresh, results_of, verdict
from tests.harness.site import GRANT, room

RULES = {}


def rule(**settings):
    def register(play):
        RULES[play.__name__] = play, {"waiting": 1.5, "betting": 4, **settings}
        return play

    return register


@pytest.fixture(scope="module", params=["embedded", "kafka"])
async def played(request, module_site, kafka):
    rooms = [room(f"r{n}", **settings) for n, (_, settings) in enumerate(RULES.values())]
    rooms += [room("other", betting=30), room("rich", banker_minimum=GRANT + 1)]
    site = await module_site(kafka=kafka if request.param == "kafka" else None, rooms=rooms)
    await site.launch()
    tasks = {
        name: asyncio.create_task(asyncio.wait_for(play(site, f"r{n}"), 90))
        for n, (name, (play, _)) in enumerate(RULES.items())
    }
    await asyncio.wait(tasks.values())
    assert await site.faults() == []
    await site.__aexit__()
    return tasks


async def seat_banker(site, t):
    banker = await site.player(t)
    assert verdict(await banker.apply_to_bank(t)) == "ACCEPTED"
    return banker


async def next_round(client, t, state):
    return await client.wait_for_phase(t, pb.PHASE_BETTING, state.round)


@rule()
async def a_banker_pays_and_collects_on_all_six_areas(site, t):
    bettor, banker = await site.player(t), await seat_banker(site, t)
    state = await fresh(bettor, t, banker=banker)
    assert (state.frozen, await coins(banker)) == (GRANT, (0, GRANT))
    replies = await asyncio.gather(
        *(bettor.bet(t, state.round, a, 100 * 3**a) for a in range(1, 7))
    )
    assert {verdict(reply) for reply in replies} == {"ACCEPTED"}
    assert verdict(await banker.bet(t, state.round, SHUN, 100)) == "BANKER_CANNOT_BET"
    await banker.step_down(t, after_round=True)
    await banker.wait_for(
        lambda: list(banker.tables[t].totals) == [100 * 3**a for a in range(1, 7)]
    )
    won = sum(100 * 3**a * pays for a, pays in (await results_of(bettor, t, state.round)).items())
    assert (await bettor.wait_for_result(t, state.round)).net == won
    assert (await banker.wait_for_result(t, state.round)).net == -won
    assert (await coins(bettor), await coins(banker)) == ((GRANT + won, 0), (GRANT - won, 0))


@rule()
async def the_house_banks_labelled_and_gives_way_to_the_first_applicant(site, t):
    player = await site.player(t, name="小明 🀄")
    state = await fresh(player, t)
    assert state.banker.kind == pb.PLAYER_KIND_HOUSE
    await player.apply_to_bank(t)
    assert verdict(await player.bet(t, state.round, SHUN, 100)) == "ACCEPTED"
    banker = (await next_round(player, t, state)).banker
    assert (banker.player_id, banker.name) == (player.player_id, "小明 🀄")


@rule(house_banks=False)
async def with_no_banker_cards_are_dealt_but_no_bet_is_taken(site, t):
    player = await site.player(t)
    state = await fresh(player, t)
    assert not state.HasField("banker")
    assert verdict(await player.bet(t, state.round, SHUN, 100)) == "NO_BANKER"
    assert len(await results_of(player, t, state.round)) == 6


@rule(waiting=0.3, betting=0.3, reveal=0.3)
async def a_banker_is_stood_down_after_ten_rounds_for_the_next_in_the_queue(site, t):
    first, second = await seat_banker(site, t), await seat_banker(site, t)
    await second.wait_for(lambda: second.results)
    await first.wait_for(lambda: len(first.results) == 10)
    assert [one.round for one in first.results] == [
        second.results[0].round - n for n in range(10, 0, -1)
    ]


@rule(queue_limit=2)
async def applicants_queue_in_order_up_to_the_limit_and_may_withdraw(site, t):
    one, two, three = [await site.player(t) for _ in range(3)]
    state = await fresh(one, t)
    verdicts = [verdict(await who.apply_to_bank(t)) for who in (one, two, one, three)]
    assert verdicts == ["ACCEPTED", "ACCEPTED", "ACCEPTED", "QUEUE_FULL"]
    await one.withdraw_application(t), await three.apply_to_bank(t)
    state = await next_round(one, t, state)
    assert [p.player_id for p in (state.banker, *state.queue)] == [two.player_id, three.player_id]


@rule(banker_minimum=GRANT)
async def an_applicants_coins_are_checked_on_applying_and_again_at_their_turn(site, t):
    poor, next_in_line = await site.player("rich"), await site.player(t)
    assert verdict(await poor.apply_to_bank("rich")) == "BELOW_BANKER_MINIMUM"
    await poor.join(t)
    state = await fresh(poor, t)
    await poor.apply_to_bank(t), await next_in_line.apply_to_bank(t)
    await site.operate(
        "POST", "/v1/transfers", {"key": t, "playerId": poor.player_id, "amount": -1}
    )
    state = await next_round(poor, t, state)
    assert (state.banker.player_id, list(state.queue)) == (next_in_line.player_id, [])


@rule(banker_minimum=GRANT, table_limit=1000)
async def a_banker_who_is_short_of_the_minimum_is_stood_down(site, t):
    banker = await seat_banker(site, t)
    state = await fresh(banker, t, banker=banker)
    assert await coins(banker) == (GRANT - 1000, 1000)
    await site.operate(
        "POST", "/v1/transfers", {"key": t, "playerId": banker.player_id, "amount": -1}
    )
    assert (await next_round(banker, t, state)).banker.kind == pb.PLAYER_KIND_HOUSE


@rule(waiting=3, betting=2)
async def the_banker_steps_down_in_the_waiting_phase_only(site, t):
    other, banker = await site.player(t), await seat_banker(site, t)
    await fresh(banker, t, banker=banker)
    assert verdict(await banker.step_down(t)) == "NOT_WAITING_PHASE"
    assert verdict(await other.step_down(t)) == "NOT_BANKER"
    state = await fresh(banker, t, pb.PHASE_WAITING, banker)
    assert verdict(await banker.step_down(t)) == "ACCEPTED"
    state = await banker.wait_for_phase(t, pb.PHASE_BETTING, state.round - 1)
    assert state.banker.kind == pb.PLAYER_KIND_HOUSE


@rule(table_limit=1000)
async def a_player_banks_at_one_table_at_a_time(site, t):
    banker = await seat_banker(site, t)
    await fresh(banker, t, banker=banker)
    await banker.join("other")
    assert verdict(await banker.apply_to_bank("other")) == "BANKING_ELSEWHERE"


@rule(table_limit=1000, player_limit=700, area_limit=600)
async def a_bet_that_would_pass_a_limit_is_refused_whole_and_takes_no_room(site, t):
    one, two = await site.player(t), await site.player(t)
    round = (await fresh(one, t)).round
    bets = [
        (one, SHUN, 99, "BELOW_MINIMUM_BET"),
        (one, SHUN, 601, "OVER_AREA_LIMIT"),
        (one, SHUN, 600, "ACCEPTED"),
        (one, TIAN, 101, "OVER_PLAYER_LIMIT"),
        (two, DAO, 401, "OVER_BANKER_COVER"),
        (two, DAO, 400, "ACCEPTED"),
    ]
    for who, area, amount, expected in bets:
        assert verdict(await who.bet(t, round, area, amount)) == expected
    assert await coins(two) == (GRANT - 400, 400)


@rule()
async def a_bettor_who_runs_away_loses_every_stake_and_the_banker_still_pays(site, t):
    runner, banker = await site.player(t), await seat_banker(site, t)
    round = (await fresh(runner, t, banker=banker)).round
    await asyncio.gather(runner.bet(t, round, SHUN, 100), runner.bet(t, round, BRIDGE, 300))
    assert verdict(await runner.leave(t)) == "WOULD_RUN_AWAY"
    assert verdict(await runner.leave(t, force=True)) == "ACCEPTED"
    await runner.join(t)
    assert runner.own_bets[t].ran_away
    assert verdict(await runner.bet(t, round, SHUN, 100)) == "RAN_AWAY"
    pays = await results_of(banker, t, round)
    assert (await runner.wait_for_result(t, round)).net == -400
    assert (await banker.wait_for_result(t, round)).net == -100 * pays[SHUN] - 300 * pays[BRIDGE]
    assert await coins(runner) == (GRANT - 400, 0)


@rule()
async def leaving_with_no_bet_is_free_and_a_late_force_costs_nothing(site, t):
    player = await site.player(t)
    state = await fresh(player, t)
    assert verdict(await player.leave(t)) == "ACCEPTED"
    await player.join(t)
    await next_round(player, t, state)
    round = (await fresh(player, t)).round
    await player.bet(t, round, SHUN, 100)
    late = ClientFrame(leave=Leave(table_id=t, round=state.round, force=True))
    assert verdict(await player.send(late)) == "WOULD_RUN_AWAY"
    assert not (await player.wait_for_result(t, round)).ran_away


@rule(table_limit=1000)
async def a_banker_who_runs_away_is_settled_kept_out_meanwhile_and_stood_down(site, t):
    bettor, banker = await site.player(t), await seat_banker(site, t)
    state = await fresh(bettor, t, banker=banker)
    assert verdict(await banker.leave(t)) == "WOULD_RUN_AWAY"
    assert verdict(await banker.leave(t, force=True)) == "ACCEPTED"
    assert verdict(await bettor.bet(t, state.round, SHUN, 100)) == "ACCEPTED"
    with pytest.raises(Refused) as refused:
        await banker.join("other")
    assert (refused.value.refusal, (await coins(banker))[1]) == (pb.REFUSAL_RAN_AWAY, 1000)
    won = 100 * (await results_of(bettor, t, state.round))[SHUN]
    assert (await next_round(bettor, t, state)).banker.kind == pb.PLAYER_KIND_HOUSE
    assert await coins(banker) == (GRANT - won, 0)
    await banker.join("other")


@rule()
async def a_lost_connection_costs_nothing_and_the_returner_is_told_everything(site, t):
    watcher = await site.player(t)
    async with await Client.guest(site.url) as player:
        await player.join(t)
        round = (await fresh(player, t)).round
        await player.bet(t, round, TIAN, 500, b"0123456789abcdef")
    async with Client(site.url, player.session) as back:
        await back.join(t)
        assert [(bet.bet_id, bet.amount) for bet in back.own_bets[t].bets] == [
            (b"0123456789abcdef", 500)
        ]
        assert (back.balance.available, back.balance.held) == (GRANT - 500, 500)
    won = 500 * (await results_of(watcher, t, round))[TIAN]
    async with Client(site.url, player.session) as back:
        await back.join(t)
        assert [(one.round, one.net, one.missed) for one in back.results] == [(round, won, True)]


@rule(grace_seconds=2)
async def a_banker_and_an_applicant_who_are_gone_past_the_grace_period_lose_their_places(site, t):
    watcher, (banker, applicant) = (
        await site.player(t),
        [await Client.guest(site.url) for _ in "ab"],
    )
    async with banker, applicant:
        for who in (banker, applicant):
            await who.join(t), await who.apply_to_bank(t)
        state = await fresh(watcher, t, banker=banker)
    state = await next_round(watcher, t, state)
    assert (state.banker.kind, list(state.queue)) == (pb.PLAYER_KIND_HOUSE, [])


@rule()
async def a_bet_sent_before_the_round_opens_waits_and_is_not_refused(site, t):
    player = await site.player(t)
    state = await fresh(player, t, pb.PHASE_WAITING)
    assert verdict(await player.bet(t, state.round, SHUN, 100)) == "ACCEPTED"


@rule(bettor_minimum=GRANT, chips=[200, 5000])
async def only_a_player_who_owns_the_rooms_minimum_may_bet(site, t):
    poor, rich = await site.player(t), await site.player(t)
    await site.operate(
        "POST", "/v1/transfers", {"key": t, "playerId": poor.player_id, "amount": -1}
    )
    state = await fresh(rich, t)
    assert (state.room.bettor_minimum, list(state.room.chips)) == (GRANT, [200, 5000])
    refused = await poor.bet(t, state.round, SHUN, 100)
    assert (verdict(refused), str(GRANT) in refused.message) == ("BELOW_BETTOR_MINIMUM", True)
    for _ in range(2):
        assert verdict(await rich.bet(t, state.round, SHUN, 100)) == "ACCEPTED"


@pytest.mark.parametrize("name", RULES)
async def test_that(played, name):
    await played[name]
