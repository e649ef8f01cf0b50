"""Batches of one round, at the same time and on different wallets."""

import asyncio
import random
from contextlib import closing

import pytest

from jiule.fairness.merkle import leaf_of, root_of
from jiule.rules.bets import Bet, Exit
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.wallet import betting, store
from tests.harness.proxy import Proxy
from tests.harness.till import locked, own_database, stake
from tests.harness.waiting import until


async def waiting_for_locks(till, count):
    query = """SELECT FROM pg_stat_activity
               WHERE wait_event_type = 'Lock' AND datname = current_database()"""

    async def enough():
        return len(await till.site.sql(query)) >= count

    await until(enough)


async def all_judged_first(till, *calls):
    """Holds the round's row until each of the calls waits for it, having read the same totals."""
    with own_database(till.site) as database:
        async with database.transaction(20) as connection:
            await store.rounds.lock(connection, **till.key("t"))
            together = []
            for call in calls:
                together.append(asyncio.ensure_future(call))
                await waiting_for_locks(till, len(together))
    return await asyncio.gather(*together)


@pytest.mark.parametrize(
    ("limit", "refusal"), [("table_limit", "OVER_BANKER_COVER"), ("area_limit", "OVER_AREA_LIMIT")]
)
async def test_two_wallets_that_race_for_the_last_room_fill_it_and_no_more(till, limit, refusal):
    a, b, c = await till.players(3)
    await till.open(**{limit: 100})
    plays = till.play_once(stake(a, 60)), till.play_once(stake(b, 60), stake(c, 40))
    (first,), (second, small) = await all_judged_first(till, *plays)
    assert ({first, second}, small) == ({"ACCEPTED", refusal}, "ACCEPTED")
    assert sorted([await till.coins(one) for one in (a, b, c)]) == [(40, 60), (60, 40), (100, 0)]


async def test_a_storm_of_batches_leaves_no_cover_unused_and_no_gap_in_the_positions(till):
    players = await till.crowd(600)
    await till.open(table_limit=777)
    moves = [stake(one, 1, 1 + number % 6) for number, one in enumerate(players * 2)]
    random.Random(1).shuffle(moves)
    answers = await asyncio.gather(*(till.play(*moves[at::24]) for at in range(24)))
    assert sum(one.count("ACCEPTED") for one in answers) == 777
    assert sum(one.count("OVER_BANKER_COVER") for one in answers) == 1200 - 777
    rows = await till.site.sql(
        """SELECT position, bet_id, area, amount FROM jiule_wallet.accepted_bets
           ORDER BY position"""
    )
    assert [row[0] for row in rows] == list(range(777))
    closed = await till.wallet.CloseRound(**till.key("t"))
    assert closed.bets_root == root_of(leaf_of(*row[1:]) for row in rows)


async def test_a_batch_that_was_judged_before_the_close_cannot_commit_after_it(till):
    (player,) = await till.players(1)
    await till.open()
    calls = till.wallet.CloseRound(**till.key("t")), till.play_once(stake(player, 5))
    closed, answers = await all_judged_first(till, *calls)
    assert (closed.bet_count, answers, await till.coins(player)) == (
        0,
        ["BETTING_CLOSED"],
        (100, 0),
    )


async def test_an_exit_that_was_judged_before_the_decision_is_free_after_it(till):
    (player,) = await till.players(1)
    await till.open()
    await till.play(stake(player, 5))
    results = await till.deal()
    run = Exit(player, force=True)
    await all_judged_first(till, till.decide(results), till.play_once(run))
    assert await till.site.sql("SELECT FROM jiule_wallet.stakes WHERE ran_away") == []


async def test_a_batch_that_read_a_balance_which_has_since_changed_stores_nothing(till):
    (player,) = await till.players(1)
    await till.open("a"), await till.open("b")
    with own_database(till.site) as database:
        async with database.statements() as connection:
            reading = await store.bets.read_batch(connection, "a", 1, [player], [])
            await till.play(stake(player, 101), table_id="b")
            verdicts = {(player, bytes(16)): store.bets.Verdict(1, 5, None)}
            written = store.bets.write_batch(
                connection, reading, verdicts, [], {}, all_or_nothing=False
            )
            assert await written == ({player}, False)


async def test_a_locked_account_delays_only_its_owner(till):
    slow, quick = await till.players(2)
    await till.open()
    moves = stake(slow, 1), stake(quick, 2), Exit(slow, force=False)

    async def quick_has_staked_6():
        return await till.coins(quick) == (94, 6)

    async with locked(till.site, slow):
        assert await till.play_once(*moves) == ["RETRY", "ACCEPTED", "RETRY"]
        patient = asyncio.create_task(till.play(*moves, stake(quick, 4)))
        # Until its first pass is stored, that batch rightly holds the quick player's account.
        await until(quick_has_staked_6)
        assert await till.play_once(stake(quick, 3)) == ["ACCEPTED"]
    assert await patient == ["ACCEPTED", "ACCEPTED", "WOULD_RUN_AWAY", "ACCEPTED"]
    assert [await till.coins(one) for one in (slow, quick)] == [(99, 1), (91, 9)]


async def test_nobody_is_refused_for_cover_that_a_busy_player_did_not_take(till):
    slow, quick = await till.players(2)
    await till.open(table_limit=100)
    async with locked(till.site, slow):
        assert await till.play_once(stake(slow, 60), stake(quick, 60)) == ["RETRY", "ACCEPTED"]


async def test_the_ledgers_own_accounts_cannot_bet(till):
    await till.open()
    assert await till.play(stake("mint", 1), stake("house:u", 1)) == ["NOT_SIGNED_IN"] * 2
    assert [row["id"] for row in await till.site.sql("TABLE jiule_wallet.accounts")] == ["house:t"]


async def test_a_batch_takes_two_round_trips_to_the_database(till):
    players = await till.players(2)
    await till.open()
    port, url = till.site.postgres.port, till.site.environment["JIULE_WALLET_DATABASE_URL"]
    async with Proxy(port) as proxy:
        with closing(Database(url.replace(f":{port}/", f":{proxy.port}/"))) as database:
            trips = []
            # Each statement is described once. Then: new bets; one of them refused; and a repeat.
            for number, amount in ((0, 1), (1, 101), (2, 1), (3, 101), (3, 101)):
                bets = [Bet(players[0], number.to_bytes(16), 1, amount)]
                bets.append(Bet(players[1], number.to_bytes(16), 1, 1))
                before = proxy.round_trips
                await betting.place_bets(database, "t", 1, bets)
                trips.append(proxy.round_trips - before)
    assert trips[2:] == [2, 2, 2]


async def test_bets_and_payments_at_two_tables_in_opposite_orders_all_get_through(till):
    players = await till.crowd(1200)

    async def bets(table_id):
        """A busy machine may run out of time, but a deadlock would be a lock timeout."""
        moves = [stake(one, 1) for one in (players if table_id == "a" else players[::-1])]
        while True:
            try:
                return await till.play(*moves, table_id=table_id)
            except Unavailable as error:
                if "no answer in time" not in str(error):
                    raise

    await till.open("a"), await till.open("b")
    for settling, other in ("ab", "ba"):
        assert await asyncio.gather(bets("a"), bets("b")) == [["ACCEPTED"] * 1200] * 2
        await asyncio.gather(till.finish(settling), bets(other))
        await till.open(settling)
    await bets("b")
    await asyncio.gather(till.finish("a"), till.finish("b"))
    assert await till.site.sql("SELECT FROM jiule_wallet.accounts WHERE held > 0") == []
