import asyncio
import json

from jiule.rules.areas import AreaResult
from jiule.rules.bets import Exit
from jiule.runtime.clock import now_ms
from tests.harness.books import archive, get
from tests.harness.command import jiule
from tests.harness.till import own_database, stake


async def test_a_late_bet_is_on_record_once_with_its_time(till, tmp_path):
    site, (player,), started_ms = till.site, await till.players(1), now_ms()
    await till.open()
    taken, late = stake(player, 10), stake(player, 77, 2)
    await till.play(taken), await till.finish()
    for _ in range(2):
        assert await till.play(late, taken) == ["BETTING_CLOSED", "ACCEPTED"]
    for path in (f"players/{player}/bets", "tables/t/rounds/1/bets"):
        first = await get(site, path, limit=1)
        bets = first["bets"] + (await get(site, path, cursor=first["cursor"]))["bets"]
        bets.sort(key=lambda one: one["bet"]["amount"])
        assert [one["refusal"] for one in bets] == ["REFUSAL_UNSPECIFIED", "REFUSAL_BETTING_CLOSED"]
        assert started_ms <= int(bets[0]["judgedAtMs"]) <= int(bets[1]["judgedAtMs"]) <= now_ms()

    other = await till.players(1)
    await till.open(), await till.play(stake(*other, 5)), await till.finish()
    await archive(site, tmp_path)
    done = await jiule("search-archive", tmp_path, "--player", player)
    assert f"{player} 77 on tian: betting_closed, at 20" in done.out
    assert (done.out.count("paid "), done.out.endswith("found in 1 round\n")) == (1, True)
    done = await jiule("search-archive", tmp_path, "--table=t", "--round=2", "--json")
    assert sorted(one["amount"] for one in json.loads(done.out)["entries"]) == [-5, 5]
    assert (await jiule("search-archive", tmp_path, "--player=p_nobody")).code == 1


async def test_only_a_players_newest_late_bets_are_kept(till):
    flooder, other = await till.players(2)
    await till.open(), await till.finish(), await till.play(stake(other, 1))
    for amount in (1, 2, 3):
        await till.play(*(stake(flooder, amount) for _ in range(500)))
    rows = await till.site.sql(
        "SELECT player_id, count(*), min(amount) FROM jiule_wallet.late_bets GROUP BY 1"
    )
    assert set(map(tuple, rows)) == {(flooder, 1000, 2), (other, 1, 1)}


async def test_the_close_and_the_payment_do_not_wait_for_late_bets_to_be_written(till):
    (player,) = await till.players(1)
    await till.open(), await till.play(stake(player, 5))
    await till.wallet.CloseRound(**till.key("t"))
    with own_database(till.site) as database:
        async with database.transaction(60) as connection:
            await connection.execute("LOCK jiule_wallet.late_bets")
            late = asyncio.create_task(till.play(stake(player, 6)))
            await till.finish()
            assert not late.done()
    assert await late == ["BETTING_CLOSED"]


async def test_a_settlement_sums_to_zero_with_its_forfeits_and_lists_who_broke_even(till):
    runner, even = await till.players(2)
    for round in range(1, 200):
        await till.open()
        await till.play(stake(runner, 40), stake(even, 9, 1), stake(even, 9, 2))
        await till.play(Exit(runner, force=True))
        if (await till.finish())[:2] == (AreaResult.WIN, AreaResult.LOSE):
            listed = await get(till.site, f"tables/t/rounds/{round}/results")
            break
    nets = {one["playerId"]: int(one["net"]) for one in listed["results"]}
    assert nets == {runner: -40, even: 0, "house:t": -40, "forfeits": 80}
    newest = (await get(till.site, f"players/{even}/results"))["results"][0]
    assert (newest["round"], newest["net"]) == (str(round), "0")
