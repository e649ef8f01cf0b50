import asyncio

import pytest

from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.rpc.moves import moves_to_wire
from jiule.v1 import game_pb2 as pb
from tests.harness.till import own_database, stake


async def test_a_repeated_bet_gets_its_first_answer_even_after_the_round(till):
    (player,) = await till.players(1)
    await till.open()
    taken, refused = stake(player, 60), stake(player, 60)
    answers = await asyncio.gather(*(till.play(taken, taken, refused) for _ in range(10)))
    assert answers == [["ACCEPTED", "ACCEPTED", "NOT_ENOUGH_COINS"]] * 10
    assert await till.play(stake(player, 1, bet_id=taken.bet_id)) == ["BET_ID_REUSED"]
    assert await till.coins(player) == (40, 60)
    results = await till.finish()
    late = await till.play(taken, refused, stake(player, 1))
    assert late == ["ACCEPTED", "NOT_ENOUGH_COINS", "BETTING_CLOSED"]
    assert await till.coins(player) == (100 + 60 * results[0], 0)


async def test_a_refusal_is_remembered_for_a_player_with_no_stake_or_no_account(till):
    (player,) = await till.players(1)
    await till.open()
    bets = stake(player, 101), stake("p_nobody", 1)
    for _ in range(2):
        assert await till.play(*bets) == ["NOT_ENOUGH_COINS"] * 2
    changed = [stake(bet.player_id, 2, bet_id=bet.bet_id) for bet in bets]
    assert await till.play(*changed) == ["BET_ID_REUSED"] * 2


async def test_a_repeated_settlement_pays_once(till):
    (player,) = await till.players(1)
    await till.open()
    await till.play(stake(player, 50))
    results = await till.deal()
    with pytest.raises(Conflict, match="not decided"):
        await till.wallet.SettleRound(**till.key("t"))
    answers = await asyncio.gather(*(till.settle(results) for _ in range(8)))
    assert {answer.banker_net for answer in answers} == {-50 * results[0]}
    assert await till.coins(player) == (100 + 50 * results[0], 0)
    with pytest.raises(Conflict, match="other results"):
        await till.wallet.DecideRound(**till.key("t"), results=[pb.AREA_RESULT_PUSH] * 6)


async def test_one_player_at_two_tables_never_overspends(till):
    (player,) = await till.players(1)
    await till.open("a"), await till.open("b")
    plays = [till.play(stake(player, 7), table_id=table) for table in "ab" * 20]
    assert (await asyncio.gather(*plays)).count(["ACCEPTED"]) == 14
    assert await till.coins(player) == (2, 98)


async def test_a_thousand_bets_that_are_too_big_get_named_refusals(till):
    (player,) = await till.players(1)
    await till.open()
    verdicts = await till.play(*(stake(player, 101) for _ in range(1001)))
    assert verdicts == ["NOT_ENOUGH_COINS"] * 1000 + ["TOO_MANY_REFUSALS"]
    assert await till.coins(player) == (100, 0)


async def test_a_broken_bet_harms_no_other_in_its_batch(till):
    (player,) = await till.players(1)
    await till.open()
    broken = [stake(player, -5), stake(player, 2**62), stake(player, 1, 99), stake("p_nobody", 1)]
    assert await till.play(*broken, stake(player, 1, bet_id=b"short"), stake(player, 1)) == [
        *["INVALID_AMOUNT"] * 2, "UNKNOWN_AREA", "NOT_ENOUGH_COINS", "INVALID_BET_ID", "ACCEPTED",
    ]  # fmt: skip


async def test_the_wallets_own_clock_closes_betting(till):
    (player,) = await till.players(1)
    await till.open(seconds=-0.001)
    assert await till.play(stake(player, 1)) == ["BETTING_CLOSED"]


async def test_a_batch_that_stalls_past_the_close_cannot_commit(till):
    await till.open(seconds=1)
    with own_database(till.site) as database, pytest.raises(Unavailable, match="betting closed"):  # noqa: PT012
        async with database.transaction(10) as connection:
            await connection.execute("UPDATE jiule_wallet.rounds SET bet_count = 1")
            await connection.execute("SELECT pg_sleep(1.5)")


async def test_a_player_gets_one_seat_of_two_tables_that_ask_at_once(till):
    (player,) = await till.players(1)

    async def seat(table_id):
        while True:
            try:
                asked = {"turn": 1, "candidate_ids": [player], "banker_minimum": 100}
                return (await till.wallet.SeatBanker(table_id=table_id, **asked)).player_id
            except Unavailable:
                continue

    assert sorted(await asyncio.gather(*map(seat, "abcd"))) == ["", "", "", player]


async def test_a_refusal_for_too_few_coins_names_the_rounds_own_minimum_every_time(till):
    (player,) = await till.players(1)
    await till.open(bettor_minimum=101)
    asked = {**till.key("t"), "moves": moves_to_wire([stake(player, 1)])}
    answers = [await till.gateway.PlaceBets(**asked)]
    await till.finish(), await till.open(bettor_minimum=5)
    answers.append(await till.gateway.PlaceBets(**asked))
    assert [
        (one.verdicts.others[0].refusal, one.verdicts.others[0].message) for one in answers
    ] == [
        (pb.REFUSAL_BELOW_BETTOR_MINIMUM, "You must own at least 101 coins to bet in this room.")
    ] * 2
    stored = await till.site.sql("SELECT refusal FROM jiule_wallet.bets")
    assert [row["refusal"] for row in stored] == ["BELOW_BETTOR_MINIMUM"]


async def test_a_callers_refusal_spares_an_accepted_bet_and_stops_a_late_copy_of_a_new_one(till):
    (player,) = await till.players(1)
    await till.open()
    taken, new, early = (stake(player, 10) for _ in range(3))
    await till.play(taken)
    assert await till.refuse(1, "UNKNOWN_TABLE", taken, new) == ["ACCEPTED", "UNKNOWN_TABLE"]
    assert await till.play(new) == ["UNKNOWN_TABLE"]
    await till.finish()
    assert await till.refuse(2, "TABLE_PAUSED", early, stake(player, -1)) == ["TABLE_PAUSED"] * 2
    await till.open()
    assert await till.play(early, stake(player, 10)) == ["TABLE_PAUSED", "ACCEPTED"]
    assert await till.site.sql("SELECT FROM jiule_wallet.early_refusals") == []


async def test_a_refusal_of_any_round_to_come_is_final_but_they_cannot_pile_up(till):
    player, other = await till.players(2)
    await till.refuse(1, "UNKNOWN_TABLE", others := stake(other, 1))
    for round in (9, 10**18):
        await till.refuse(round, "TABLE_PAUSED", *(stake(player, 1) for _ in range(900)))
    await till.refuse(2, "TABLE_PAUSED", early := stake(player, 1))
    assert len(await till.site.sql("SELECT FROM jiule_wallet.early_refusals")) == 1001
    await till.open()
    assert await till.play(others) == ["UNKNOWN_TABLE"]
    await till.finish(), await till.open()
    assert await till.play(early) == ["TABLE_PAUSED"]


@pytest.mark.parametrize("key", ["settlement:t:1", "house:u"])
async def test_a_step_whose_transfer_key_is_taken_fails_and_moves_nothing(till, key):
    (player,) = await till.players(1)
    await till.open()
    await till.play(stake(player, 50))
    query = "INSERT INTO jiule_wallet.transfers (key, kind, created_at_ms) VALUES ($1, '', 0)"
    await till.site.sql(query, key)
    with pytest.raises(Conflict, match=f"already has a transfer with the key {key}"):
        await (till.finish() if "settlement" in key else till.open("u"))
    assert await till.coins(player) == (50, 50)
    assert await till.site.sql("SELECT FROM jiule_wallet.rounds WHERE settled_at_ms > 0") == []
