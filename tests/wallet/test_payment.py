"""A round that is decided, and then paid in chunks."""

import asyncio
from contextlib import asynccontextmanager

import asyncpg
import pytest

from jiule.books import totals
from jiule.rules.bets import Exit
from jiule.runtime.errors import Conflict
from jiule.runtime.events.bus import Topic
from jiule.runtime.process.service import cancel
from jiule.v1 import events_pb2
from jiule.v1 import game_pb2 as pb
from jiule.wallet.payment import Payments
from jiule.wallet.retirement import retire_table
from tests.harness.till import locked, own_database, stake
from tests.harness.waiting import until


async def large_round(till, count=2500):
    """Every hundredth player runs away. Returns the results, and what each player should gain."""
    players = await till.crowd(count)
    await till.open()
    bets = [stake(one, 1 + number % 97, 1 + number % 6) for number, one in enumerate(players)]
    await till.play(*bets, *(Exit(one, force=True) for one in players[::100]))
    results = await till.deal()
    return results, {
        bet.player_id: bet.amount * (results[bet.area - 1] if number % 100 else -1)
        for number, bet in enumerate(bets)
    }


async def gains(till):
    """Of the players who hold nothing."""
    query = "SELECT id, balance - 100 FROM jiule_wallet.accounts WHERE held = 0 AND id LIKE 'p%'"
    return dict(map(tuple, await till.site.sql(query)))


async def states(till):
    query = "SELECT state FROM jiule_wallet.rounds ORDER BY id"
    return [row["state"] for row in await till.site.sql(query)]


@asynccontextmanager
async def half_paid(till, results, nets, slow):
    """Everybody but `slow` and the banker has been paid. Yields the call that is paying."""

    async def others_are_paid():
        return len(await gains(till)) == len(nets) - 1

    async with locked(till.site, slow):
        settling = asyncio.create_task(till.settle(results))
        await until(others_are_paid)
        yield settling


async def test_several_wallets_share_a_large_round_and_announce_each_chunk_once(till):
    seen = []
    till.site.bus.subscribe({Topic.LEDGER: seen.append})
    results, nets = await large_round(till)
    answers = await asyncio.gather(*(till.settle(results) for _ in range(4)))
    assert await gains(till) == nets
    best = sorted((one for one in nets if nets[one] > 0), key=lambda one: -nets[one])[:5]
    assert [[one.player.player_id for one in a.winners] for a in answers] == [best] * 4

    await until(lambda: len(seen) == 5)
    events = map(events_pb2.LedgerEvent.FromString, seen)
    chunks = [one.settled for one in events if one.HasField("settled")]
    assert sorted((one.chunk, one.chunk_count) for one in chunks) == [(n, 4) for n in range(4)]
    told = {result.player_id: result.net for chunk in chunks for result in chunk.results}
    assert told == {**nets, "house:t": answers[0].banker_net}
    assert {chunk.forfeited for chunk in chunks} == {-sum(told.values())}
    assert max(map(len, seen)) < 200_000


async def test_a_small_round_is_one_transfer_with_no_clearing_entry(till):
    results, nets = await large_round(till, 999)
    await till.settle(results)
    query = "SELECT key FROM jiule_wallet.transfers WHERE round_id > 0"
    assert ([row["key"] for row in await till.site.sql(query)], await gains(till)) == (
        ["settlement:t:1"],
        nets,
    )
    assert (
        await till.site.sql("SELECT FROM jiule_wallet.entries WHERE account_id = 'clearing'") == []
    )


async def test_a_payer_that_dies_after_each_chunk_still_pays_everybody_once(till):
    def die():
        raise ChildProcessError

    results, nets = await large_round(till)
    await till.decide(results)
    with own_database(till.site) as database:
        for paid in (1000, 2000, 2500, 2500):
            with pytest.raises(ChildProcessError):
                await Payments(database, die).settle("t", 1)
            assert await gains(till) == dict(list(nets.items())[:paid])
            assert await till.site.faults() == []
    await till.settle(results)
    assert await gains(till) == nets


@pytest.mark.parametrize("count", [3, 2500])
async def test_a_locked_account_delays_only_its_owners_payment(till, count):
    results, nets = await large_round(till, count)
    quick, slow = list(nets)[1:3]
    async with half_paid(till, results, nets, slow) as settling:
        assert await till.site.faults() == []
        told = await till.gateway.GetResults(**till.key("t"), player_ids=[quick, slow, "house:t"])
        assert [(one.player_id, one.net) for one in told.results] == [(quick, nets[quick])]
        assert len((await till.gateway.ProveBets(**till.key("t"), player_id=quick)).bets) == 1
        with own_database(till.site) as database:
            async with database.statements() as connection:
                (room,) = await totals.coins(connection)
        assert room.staked == (await till.coins(slow))[1] == 3
        arrivals = [{"player_id": one} for one in (quick, slow)]
        missed = (await till.gateway.CatchUp(**till.key("t"), arrivals=arrivals)).missed
        assert [(one.last_paid_round, len(one.results)) for one in missed] == [(1, 1), (0, 0)]
    await settling
    assert await gains(till) == nets
    later = await till.gateway.GetResults(**till.key("t"), player_ids=[quick])
    assert later.results == told.results


async def test_a_bet_waits_for_the_payment_that_it_needs_and_no_other_does(till):
    owed, broke = await till.players(2)
    await till.open("t"), await till.open("u")
    await till.play(*(stake(owed, 10, area) for area in range(1, 7)))
    await till.decide(results := await till.deal())
    small, large = stake(owed, 10), stake(owed, 31)
    answers = await till.play_once(small, large, stake(broke, 101), table_id="u")
    assert (answers, await till.coins(owed)) == (
        ["ACCEPTED", "RETRY", "NOT_ENOUGH_COINS"],
        (30, 70),
    )
    await till.settle(results)
    affordable = 90 + 10 * sum(results) >= 31
    assert await till.play_once(large, table_id="u") == [
        "ACCEPTED" if affordable else "NOT_ENOUGH_COINS"
    ]


async def test_a_decision_is_final_and_retiring_the_table_pays_it(till):
    results, nets = await large_round(till, 1001)
    await till.decide(results)
    assert (await gains(till), await states(till)) == ({}, ["decided"])
    with pytest.raises(Conflict, match="other results"):
        await till.wallet.DecideRound(**till.key("t"), results=[pb.AREA_RESULT_PUSH] * 6)
    with own_database(till.site) as database:
        assert await retire_table(database, "t") == 0
    assert await gains(till) == nets


async def test_deciding_a_round_with_no_bets_settles_it_unless_its_banker_is_locked(till):
    await till.open()
    results = await till.deal()
    for _ in range(2):
        assert (await till.decide(results)).HasField("settlement")
    await till.open()
    async with locked(till.site, "house:t"):
        assert not (await till.decide(await till.deal())).HasField("settlement")
    assert await states(till) == ["settled", "decided"]
    await till.wallet.SettleRound(**till.key("t"))
    assert (await states(till), (await till.coins("house:t"))[1]) == (["settled"] * 2, 0)


async def test_retiring_a_table_returns_a_large_undecided_round(till):
    _, nets = await large_round(till, 1001)
    with own_database(till.site) as database:
        assert await retire_table(database, "t") == sum(1 + n % 97 for n in range(1001))
    assert await gains(till) == dict.fromkeys(nets, 0)


async def test_the_database_and_the_audit_guard_a_round_that_is_half_paid(till):
    results, nets = await large_round(till, 3)
    async with half_paid(till, results, nets, "p_00002") as settling:
        for statement in (
            "UPDATE jiule_wallet.rounds SET state = 'settled', settled_at_ms = 1",
            "UPDATE jiule_wallet.rounds SET state = 'returned', settled_at_ms = 1, results = NULL",
            "UPDATE jiule_wallet.rounds SET state = 'shut'",
            "UPDATE jiule_wallet.rounds SET results[1] = -results[1]",
            "UPDATE jiule_wallet.chunks SET paid_at_ms = NULL",
            "DELETE FROM jiule_wallet.chunks",
        ):
            with pytest.raises(asyncpg.CheckViolationError):
                await till.site.sql(statement)
        with pytest.raises(asyncpg.SerializationError):
            await till.site.sql("UPDATE jiule_wallet.stakes SET ran_away = true")
        await cancel(settling)
        tamper = (
            "SET session_replication_role = replica; UPDATE jiule_wallet.chunks SET left_over ="
        )
        await till.site.sql(f"{tamper} '{{p_00000, p_00002}}' WHERE chunk = 0")
        assert "round t/1: p_00000 was paid -1, and was due 0" in await till.site.faults()
        await till.site.sql(f"{tamper} '{{p_00002}}' WHERE chunk = 0")
