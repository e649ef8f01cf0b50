"""Today's code finishes the rounds that a release was killed in."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

import asyncpg
import pytest

from jiule.client import Client
from jiule.v1 import game_pb2 as pb
from tests.harness.bookkeeper import Bookkeeper, stop_and_check
from tests.harness.books import balances
from tests.harness.play import fresh, results_of, verdict
from tests.harness.site import GRANT, room
from tests.harness.waiting import until
from tests.upgrade.release import COMMITS
from tests.upgrade.sites import kill_all, site_on

CALLS = "seat", "commit", "open", "bet", "seal", "deal", "decide", "settle"
WITH_BETS = "bet", "seal", "deal", "decide", "settle", "reveal"
HELD_AT = {step: step for step in (*CALLS, "wait", "reveal", "rest")}
HELD_AT |= {f"{step}-early": step for step in CALLS}
HELD_WRITES = (
    "UPDATE OF state ON jiule_table.tables",
    "INSERT OR UPDATE ON jiule_wallet.rounds",
    "INSERT OR UPDATE ON jiule_dealer.rounds",
)
WALLET_HAS = {
    "open-early": None,
    "open": "open",
    "bet-early": "open",
    "bet": "shut",
    "decide-early": "shut",
    "decide": "decided",
    "settle-early": "decided",
    "settle": "settled",
}
ALL_ARE_HELD = "SELECT (SELECT count(*) FROM holds.held) = count(*) FROM holds.tables"


async def connect(site):
    """For polling, which would take much of a core with a new connection each time."""
    database = await asyncpg.connect(site.postgres.url(site.database))
    site.stack.push_async_callback(database.close)
    return database


def holds_of(version):
    """Each table's step, and what the wallet has of its round. Release 0.1.0 never decides."""
    if version != "0.1.0":
        return HELD_AT, WALLET_HAS
    held_at = {table_id: step for table_id, step in HELD_AT.items() if step != "decide"}
    wallet_has = {table_id: has for table_id, has in WALLET_HAS.items() if table_id in held_at}
    return held_at, wallet_has | {"settle-early": "shut"}


async def hold_each_table(database, version, held_at):
    """Returns the round that each is held in."""
    await database.execute(Path(__file__).with_name("holds.sql").read_text())
    banks = "seats" if version == "0.1.0" else "banks"
    # One at a time, or their locks could deadlock with the play.
    for writes in (*HELD_WRITES, f"UPDATE ON jiule_wallet.{banks}"):
        await database.execute(
            f"CREATE TRIGGER hold BEFORE {writes} FOR EACH ROW EXECUTE FUNCTION holds.fail()"
        )
    # Held tables keep trying, and on a busy machine that can leave the others no time for a bet.
    for needs_bets in (True, False):
        for table_id, step in held_at.items():
            if needs_bets == (step in WITH_BETS):
                await database.execute(
                    """INSERT INTO holds.tables SELECT $1, $2, $3, $4, CASE WHEN $2 = 'rest' THEN 0
                       ELSE max(round) + 1 END FROM jiule_wallet.rounds WHERE table_id = $1""",
                    *(table_id, step, table_id != step, needs_bets),
                )
        await database.execute("ANALYZE holds.tables")
        await until(lambda: database.fetchval(ALL_ARE_HELD), 60)
    return dict(await database.fetch("SELECT id, number FROM holds.held"))


@pytest.mark.parametrize("version", COMMITS)
async def test_a_round_that_is_killed_at_any_step_is_finished(new_site, kafka, version):
    held_at, wallet_has = holds_of(version)
    banking = {"banker_rounds": 1000, "grace_seconds": 3600, "table_limit": 10**8}
    # Long enough that a round which opens late, on a busy machine, still gets its bets.
    rooms = [room(table_id, betting=5, **banking) for table_id in held_at]
    site = await site_on(version, new_site, kafka, rooms=rooms)

    async def seat(number, table_id):
        # A table that has not begun its first round refuses applicants.
        banker = await site.player(table_id)
        await banker.wait_for_phase(table_id, pb.PHASE_BETTING)
        assert verdict(await banker.apply_to_bank(table_id)) == "ACCEPTED"
        return Bookkeeper(await site.player(), table_id, number, banks=False)

    keepers = await asyncio.gather(*(seat(*one) for one in enumerate(held_at)))
    tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]
    await until(lambda: all(keeper.results for keeper in keepers), 60)
    await site.operate("POST", "/v1/tables/rest/pause")
    resting = keepers[list(held_at).index("rest")].client
    await resting.wait_for(lambda: resting.tables["rest"].paused)
    database = await connect(site)
    held_rounds = await hold_each_table(database, version, held_at)

    async def wallet_is_on_both_sides_of_its_calls():
        rows = await database.fetch(
            """SELECT table_id, CASE WHEN state = 'shut' AND results IS NOT NULL
                                     THEN 'decided' ELSE state END
               FROM holds.held JOIN jiule_wallet.rounds ON (table_id, round) = (held.id, number)"""
        )
        return {table_id: dict(rows).get(table_id) for table_id in wallet_has} == wallet_has

    await until(wallet_is_on_both_sides_of_its_calls)
    await kill_all(site)
    await site.sql("DROP SCHEMA holds CASCADE")
    await site.launch()

    assert (await resting.get("/v1/tables/rest"))["paused"]
    await site.operate("POST", "/v1/tables/rest/resume")
    await stop_and_check(keepers, tasks)
    for keeper in keepers:
        assert keeper.doubtful_refusals == []
        if held_at[keeper.table_id] in WITH_BETS:
            assert held_rounds[keeper.table_id] in keeper.results
        if keeper.table_id != "rest":
            assert keeper.client.tables[keeper.table_id].banker.kind == pb.PLAYER_KIND_PERSON


async def test_a_large_round_that_is_killed_between_chunks_pays_everybody_once(new_site, kafka):
    """The first chunk is paid but for one locked account. The second and the banker's are not."""
    limits = {"sign_ups_per_minute": 10_000, "requests_per_second": 10_000}
    site = await site_on("0.2.0", new_site, kafka, rooms=[room(betting=8)], limits=limits)
    await site.sql(
        """CREATE SCHEMA holds;
           CREATE FUNCTION holds.fail() RETURNS trigger LANGUAGE plpgsql
               AS 'BEGIN RAISE serialization_failure; END';
           CREATE TRIGGER hold BEFORE UPDATE ON jiule_wallet.chunks
               FOR EACH ROW WHEN (NEW.chunk > 0) EXECUTE FUNCTION holds.fail()"""
    )
    async with AsyncExitStack() as stack:

        async def seat():
            player = await stack.enter_async_context(await Client.guest(site.url))
            await player.join("t")
            return player

        crowd = []
        while len(crowd) <= 1000:
            crowd += await asyncio.gather(*(seat() for _ in range(50)))
        areas = {player: 1 + number % 6 for number, player in enumerate(crowd)}
        round = (await fresh(crowd[0])).round
        replies = await asyncio.gather(*(one.bet("t", round, areas[one], 100) for one in crowd))
        assert set(map(verdict, replies)) == {"ACCEPTED"}
        first_id = min(player.player_id for player in crowd)
        locker, database = await connect(site), await connect(site)
        await locker.execute("BEGIN")
        await locker.execute("SELECT FROM jiule_wallet.accounts WHERE id = $1 FOR UPDATE", first_id)

        async def is_half_paid():
            chunks = await database.fetch(
                "SELECT paid_at_ms IS NOT NULL, left_over FROM jiule_wallet.chunks ORDER BY chunk"
            )
            return list(map(tuple, chunks)) == [(True, [first_id]), (False, []), (False, [])]

        await until(is_half_paid)
        await kill_all(site)
    await locker.close()
    await site.sql("DROP SCHEMA holds CASCADE")
    await site.launch()

    pays = await results_of(await site.player("t"), "t", round)
    due = {player.player_id: GRANT + 100 * pays[area] for player, area in areas.items()}
    assert due.items() <= (await balances(site)).items()
    holding = await site.sql("SELECT id FROM jiule_wallet.accounts WHERE held > 0")
    assert due.keys().isdisjoint(row["id"] for row in holding)
