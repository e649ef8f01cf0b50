import asyncio
import gzip
import json
from contextlib import closing

import asyncpg
import pytest

from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.rpc.wire import results_to_wire
from jiule.v1 import events_pb2
from jiule.v1 import game_pb2 as pb
from jiule.wallet import ledger
from tests.harness.command import jiule
from tests.harness.rpc import Caller
from tests.harness.till import Till, stake
from tests.harness.waiting import until


@pytest.fixture
async def till(new_site):
    options = {"starting_coins": 100, "daily_top_up": {"coins": 7, "below": 500}}
    return await Till.at(await new_site(replicas={"wallet": 2}, **options))


def own_database(site):
    return closing(Database(site.environment["JIULE_WALLET_DATABASE_URL"], 8))


async def test_a_repeated_bet_gets_its_first_answer_even_after_the_round(till):
    (player,) = await till.players(1)
    await till.open()
    taken, refused = stake(player, 60), stake(player, 60)
    answers = await asyncio.gather(*(till.play(taken, taken, refused) for _ in range(10)))
    assert answers == [["ACCEPTED", "ACCEPTED", "NOT_ENOUGH_COINS"]] * 10
    assert await till.play(stake(player, 1, bet_id=taken.stake.bet_id)) == ["BET_ID_REUSED"]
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
    changed = [stake(bet.player_id, 2, bet_id=bet.stake.bet_id) for bet in bets]
    assert await till.play(*changed) == ["BET_ID_REUSED"] * 2


async def test_a_repeated_settlement_pays_once(till):
    (player,) = await till.players(1)
    await till.open()
    await till.play(stake(player, 50))
    results = await till.deal()
    settle = {**till.key("t"), "results": results_to_wire(results)}
    answers = await asyncio.gather(*(till.wallet.SettleRound(**settle) for _ in range(8)))
    assert {answer.banker_net for answer in answers} == {-50 * results[0]}
    assert await till.coins(player) == (100 + 50 * results[0], 0)
    with pytest.raises(Conflict, match="other results"):
        await till.wallet.SettleRound(**till.key("t"), results=[pb.AREA_RESULT_PUSH] * 6)


async def test_one_player_at_two_tables_never_overspends(till):
    (player,) = await till.players(1)
    await till.open("a"), await till.open("b")
    plays = [till.play(stake(player, 7), table_id=table) for table in "ab" * 20]
    assert (await asyncio.gather(*plays)).count(["ACCEPTED"]) == 14
    assert await till.coins(player) == (2, 98)


async def test_players_at_two_tables_in_opposite_orders_never_deadlock(till):
    players = await till.players(200)

    async def overlapping(*calls):
        """A lock in the middle holds both calls up, each with some of its rows."""
        with own_database(till.site) as database:
            async with database.transaction(20) as connection:
                await ledger.lock_accounts(connection, [sorted(players)[100]])
                both = asyncio.gather(*calls)
                waiting = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
                await until(lambda: two_rows(waiting))
        return await both

    async def two_rows(query):
        return len(await till.site.sql(query)) >= 2

    def bets(table_id):
        order = players if table_id == "a" else players[::-1]
        return till.play(*(stake(one, 1) for one in order), table_id=table_id)

    await till.open("a"), await till.open("b")
    for settling, betting in ("ab", "ba") * 3:
        assert await overlapping(bets("a"), bets("b")) == [["ACCEPTED"] * 200] * 2
        await overlapping(till.finish(settling), bets(betting))
        await till.open(settling)
    query = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
    assert (await till.site.sql(query))[0][0] == 0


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


async def test_the_grant_and_the_top_up_cannot_be_claimed_twice(till):
    calls = [till.gateway.OpenAccount(player_id="p_a", with_grant=True) for _ in range(8)]
    await asyncio.gather(*calls)
    top_ups = await asyncio.gather(*(till.gateway.TopUp(player_id="p_a") for _ in range(8)))
    assert sum(one.granted for one in top_ups) == 1
    assert await till.coins("p_a") == (107, 0)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE jiule_wallet.entries SET amount = 1",
        "DELETE FROM jiule_wallet.entries",
        "INSERT INTO jiule_wallet.entries VALUES (999, 'p_a', 5)",
        "UPDATE jiule_wallet.accounts SET balance = -1",
        "UPDATE jiule_wallet.accounts SET held = balance + 1",
        "UPDATE jiule_wallet.rounds SET totals[1] = frozen + 1",
    ],
)
async def test_a_broken_promise_is_an_error_in_the_database(till, statement):
    await till.open()
    with pytest.raises(asyncpg.CheckViolationError):
        await till.site.sql(statement)


async def test_replicas_that_start_together_migrate_once(new_site):
    site = await new_site(audited=False)
    with own_database(site) as database:
        await asyncio.gather(*(migrate(database, "wallet") for _ in range(8)))
    assert [row[0] for row in await site.sql("SELECT version FROM jiule_wallet.migrations")] == [1]


async def test_a_row_that_commits_late_is_still_published_and_fed(till):
    seen, books = [], Caller(till.site, "gateway", "wallet", "books")
    till.site.bus.subscribe({Topic.LEDGER: seen.append})

    def keys():
        return [events_pb2.LedgerEvent.FromString(one).transferred.key for one in seen]

    with own_database(till.site) as database:
        async with database.transaction(20) as slow:
            account = (await ledger.lock_accounts(slow, ["p_slow"]))["p_slow"]
            await ledger.mint(slow, "slow", "grant", "p_slow", account, 5)
            await add_events(slow, "jiule_wallet", [Event(Topic.ROUNDS, "other", b"")])
            (quick,) = await till.players(1)
            await until(keys)
            first = await books.ReadLedger()
    await until(lambda: len(seen) == 2)
    assert keys() == [f"grant:{quick}", "slow"]
    second = await books.ReadLedger(cursor=first.cursor)
    assert [line.key for line in (*first.lines, *second.lines)] == [
        *[keys()[0]] * 2,
        "slow",
        "slow",
    ]


async def test_a_large_settlement_is_published_in_chunks(till):
    seen, players = [], [f"p_{number}" for number in range(2500)]
    till.site.bus.subscribe({Topic.LEDGER: seen.append})
    with own_database(till.site) as database:
        async with database.transaction(20) as connection:
            accounts = await ledger.lock_accounts(connection, players)
            for account in accounts.values():
                account.change(balance=5)
            await ledger.save_accounts(connection, accounts)
            amounts = {**dict.fromkeys(players, 5), "mint": -5 * len(players)}
            await ledger.add_transfer(connection, "all", "grant", amounts)
    await till.open()
    await till.play(*(stake(one, 5) for one in players))
    await till.finish()
    await until(lambda: len(seen) == 4)
    chunks = [events_pb2.LedgerEvent.FromString(one).settled for one in seen]
    assert sum(len(chunk.results) for chunk in chunks) == 2501
    assert max(map(len, seen)) < 200_000


async def test_archived_rounds_leave_files_and_a_whole_audit(till, tmp_path):
    players, books = await till.players(3), Caller(till.site, "gateway", "wallet", "books")
    for _ in range(3):
        await till.open()
        await till.play(*(stake(one, 5) for one in players))
        await till.finish()
    await till.open()
    await till.play(stake(players[0], 5))
    before = [await till.coins(one) for one in players]
    arguments = "archive", "--to", tmp_path, "--older-than-days", 0
    assert "archived 3 rounds" in (await jiule(*arguments, environment=till.site.environment)).out
    (file,) = tmp_path.glob("*.gz")
    kinds = [
        next(iter(json.loads(line))) for line in gzip.decompress(file.read_bytes()).splitlines()
    ]
    assert (kinds.count("bet"), kinds.count("entry")) == (9, 12)
    assert len(await till.site.sql("SELECT FROM jiule_wallet.bets")) == 1
    assert [await till.coins(one) for one in players] == before
    assert [line.account_id for line in (await books.ReadLedger()).lines].count("") == 3
    await till.finish()
