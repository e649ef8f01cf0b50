"""What the release stored opens in today's code."""

import asyncio
import signal
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from jiule.client import Client
from jiule.rules.players import external_id
from jiule.v1 import game_pb2 as pb
from tests.books.test_platform import EXTERNAL, id_of
from tests.harness.bookkeeper import Bookkeeper, proofs_of, stop_and_check
from tests.harness.books import Reader, balances, export, get
from tests.harness.command import jiule
from tests.harness.play import SHUN, coins, fresh, verdict
from tests.harness.site import GRANT, room
from tests.harness.waiting import until
from tests.upgrade.release import TODAY, choose, released, released_program

CALLS = "seat", "commit", "open", "bet", "seal", "deal", "settle"
WITH_BETS = "bet", "seal", "deal", "settle", "reveal"
HELD_AT = {step: step for step in (*CALLS, "wait", "reveal", "rest")}
HELD_AT |= {f"{step}-early": step for step in CALLS}
HELD_WRITES = (
    "UPDATE OF state ON jiule_table.tables",
    "UPDATE ON jiule_wallet.seats",
    "INSERT OR UPDATE ON jiule_wallet.rounds",
    "INSERT OR UPDATE ON jiule_dealer.rounds",
)
LOGIN = {"username": "小明88", "password": "correct horse"}


async def site_on_the_release(new_site, kafka, rooms):
    site = await new_site(kafka=kafka, rooms=rooms)
    choose(site.everyone, released_program())
    return await site.launch()


async def kill_all(site):
    await asyncio.gather(*(replica.kill() for replica in site.everyone))
    choose(site.everyone, TODAY)


async def hold_each_table(site):
    """Returns the round that each is held in."""
    await site.sql(Path(__file__).with_name("holds.sql").read_text())
    # One at a time, or their locks could deadlock with the play.
    for writes in HELD_WRITES:
        await site.sql(
            f"CREATE TRIGGER hold BEFORE {writes} FOR EACH ROW EXECUTE FUNCTION holds.fail()"
        )
    for table_id, step in HELD_AT.items():
        await site.sql(
            """INSERT INTO holds.tables SELECT $1, $2, $3, $4, CASE WHEN $2 = 'rest' THEN 0
               ELSE max(round) + 1 END FROM jiule_wallet.rounds WHERE table_id = $1""",
            *(table_id, step, table_id != step, step in WITH_BETS),
        )

    async def all_held():
        held = dict(await site.sql("SELECT id, number FROM holds.held"))
        return held.keys() == HELD_AT.keys() and held

    return await until(all_held, 90)


async def test_a_round_that_is_killed_at_any_step_is_finished(new_site, kafka):
    banking = {"banker_rounds": 1000, "grace_seconds": 3600, "table_limit": 10**8}
    site = await site_on_the_release(new_site, kafka, [room(one, **banking) for one in HELD_AT])
    keepers = []
    for number, table_id in enumerate(HELD_AT):
        # A table that has not begun its first round refuses applicants.
        banker = await site.player(table_id)
        await banker.wait_for_phase(table_id, pb.PHASE_BETTING)
        assert verdict(await banker.apply_to_bank(table_id)) == "ACCEPTED"
        keepers.append(Bookkeeper(await site.player(), table_id, number, banks=False))
    tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]
    await until(lambda: all(keeper.results for keeper in keepers), 60)
    await site.operate("POST", "/v1/tables/rest/pause")
    resting = keepers[list(HELD_AT).index("rest")].client
    await resting.wait_for(lambda: resting.tables["rest"].paused)
    held_rounds = await hold_each_table(site)

    async def wallet_is_on_both_sides_of_its_calls():
        rows = await site.sql(
            """SELECT table_id, state FROM holds.held
               JOIN jiule_wallet.rounds ON (table_id, round) = (held.id, number)"""
        )
        tables = "open-early", "open", "bet-early", "bet", "settle-early", "settle"
        return [*map(dict(rows).get, tables)] == [None, "open", "open", "shut", "shut", "settled"]

    await until(wallet_is_on_both_sides_of_its_calls)
    await kill_all(site)
    await site.sql("DROP SCHEMA holds CASCADE")
    await site.launch()

    assert (await resting.get("/v1/tables/rest"))["paused"]
    await site.operate("POST", "/v1/tables/rest/resume")
    await stop_and_check(keepers, tasks)
    for keeper in keepers:
        assert keeper.doubtful_refusals == []
        if HELD_AT[keeper.table_id] in WITH_BETS:
            assert held_rounds[keeper.table_id] in keeper.results
        if keeper.table_id != "rest":
            assert keeper.client.tables[keeper.table_id].banker.kind == pb.PLAYER_KIND_PERSON


async def read_ledger(site, cursor=""):
    lines = []
    while (page := (await site.operate("GET", f"/v1/ledger?cursor={cursor}"))[1])["lines"]:
        lines, cursor = lines + page["lines"], page["cursor"]
    return lines, cursor


async def play_a_round(player):
    """Returns the bet, which can be sent again."""
    round = (await fresh(player)).round
    bet = "t", round, SHUN, 100, round.to_bytes(16)
    assert verdict(await player.bet(*bet)) == "ACCEPTED"
    await player.wait_for(lambda: player.tables["t"].round > round)
    return bet


async def test_old_tokens_passwords_proofs_cursors_and_keys_still_work(new_site, kafka, tmp_path):
    site = await site_on_the_release(new_site, kafka, [room()])
    _, account = await site.ask("POST", "/v1/accounts", LOGIN)
    credit = {"key": "order-1", "playerId": account["playerId"], "amount": 77}
    await site.operate("POST", "/v1/transfers", credit)
    player = await site.player("t")
    archived_bet = await play_a_round(player)
    archive = "archive", "--to", tmp_path, "--older-than-days", 0
    assert (await released(*archive, environment=site.environment)).code == 0
    kept_bet = await play_a_round(player)
    _, cursor = await read_ledger(site)
    proofs = await proofs_of(player, "t")
    mine = "/v1/me/entries", "/v1/me/results", f"/v1/tables/t/rounds/{kept_bet[1]}/bets"
    before = [await player.get(path) for path in (*mine, "/v1/dealer/keys")]

    await kill_all(site)
    await site.launch()

    after = [await player.get(path) for path in (*mine, "/v1/dealer/keys")]
    carried = after[0]["entries"].pop()
    assert (carried["kind"], carried["amount"]) == (
        "carried_forward",
        after[1].pop("carriedForward"),
    )
    assert after == before
    assert (await proofs_of(player, "t")).items() >= proofs.items()
    sessions = [
        account,
        (await site.ask("POST", "/v1/sessions", LOGIN))[1],
        (await site.ask("POST", "/v1/sessions/refresh", account))[1],
    ]
    assert (await site.operate("POST", "/v1/transfers", credit))[1]["repeated"]
    assert (await site.operate("POST", "/v1/transfers", {**credit, "amount": 78}))[0] == 409
    for session in sessions:
        _, me = await site.ask("GET", "/v1/me", token=session["token"])
        assert (me["player"]["playerId"], me["available"]) == (account["playerId"], str(GRANT + 77))
    assert verdict(await player.bet(*kept_bet)) == "ACCEPTED"
    # The release's archive kept nothing by which to know the bet.
    assert (await player.bet(*archived_bet)).outcome == pb.OUTCOME_UNKNOWN

    await play_a_round(player)
    newer, _ = await read_ledger(site, cursor)
    assert (len(newer), newer) == (2, (await read_ledger(site))[0][-2:])
    assert await Reader(site).catch_up() == await balances(site)
    row = next(one for one in await export(site, "ledger") if one["kind"] == "operator")
    assert (row["key"], row["operator"], row["reason"]) == ("order-1", "all", "a test")
    assert (await site.operate("POST", "/v1/transfers", credit, "transfers"))[1]["repeated"]
    assert (await jiule(*archive, environment=site.environment)).code == 0
    assert verdict(await player.bet(*kept_bet)) == "ACCEPTED"
    found = await jiule("search-archive", tmp_path, "--player", player.player_id)
    assert found.out.endswith("found in 3 rounds\n")
    assert (await jiule(*archive, "--with-proofs", environment=site.environment)).code == 0
    assert await Reader(site).catch_up() == await balances(site)
    report = await get(site, "reports/activity")
    assert int(report["coins"][-1]["inCirculation"]) == sum((await balances(site)).values())
    assert sum(int(one["staked"]) for one in report["play"] if one["who"] == "all") == 2 * 300
    (found,) = (await get(site, "players", query="明8"))["profiles"]
    assert found["username"] == LOGIN["username"]


async def test_no_user_gets_a_second_account_while_an_old_gateway_runs(new_site, kafka):
    site = await new_site(kafka=kafka, accounts={"external": EXTERNAL}, replicas={"gateway": 2})
    old, new = site.replicas["gateway"][::-1]
    choose([old], released_program())
    await site.launch()
    assert await id_of(site, "early", old.url) == external_id("early")
    assert await id_of(site, "during", new.url) == await id_of(site, "during", old.url)
    await old.stop()
    await until(
        lambda: site.sql("""SELECT WHERE NOT EXISTS (SELECT FROM pg_stat_activity
        WHERE application_name = 'jiule-gateway' AND datname = current_database())""")
    )
    assert await id_of(site, "early") == external_id("early")
    assert await id_of(site, "later") != external_id("later")


@pytest.mark.parametrize(
    "command", ["retire t", "archive --older-than-days 0 --to old --with-proofs"]
)
async def test_a_command_works_before_any_service_has_migrated(new_site, kafka, tmp_path, command):
    """As after restoring one of the release's backups, and with the administrator's URL."""
    site = await site_on_the_release(new_site, kafka, [room(), room("u")])
    await play_a_round(await site.player("t"))
    await kill_all(site)
    given = {"JIULE_DATABASE_URL": site.postgres.url(site.database)}
    done = await jiule(*command.split(), environment=given, cwd=tmp_path)
    assert (done.code, done.err) == (0, "")
    await site.launch()
    player = await site.player("u")
    round = (await player.wait_for_phase("u", pb.PHASE_BETTING, player.tables["u"].round)).round
    await player.wait_for_phase("u", pb.PHASE_REVEAL, round - 1)


@asynccontextmanager
async def up(program, folder):
    flags = "--port=0", "--data=data", "--config=s.yaml"
    process = await asyncio.create_subprocess_exec(*program, "up", *flags, cwd=folder, stdout=-1)
    try:
        yield (await process.stdout.readline()).decode().split()[1]
    finally:
        process.send_signal(signal.SIGINT)
        await process.wait()


async def test_the_data_folder_of_jiule_up_goes_forth_and_back(tmp_path):
    settings = "rooms: [{id: t, waiting_seconds: 0.3, betting_seconds: 3, reveal_seconds: 0.3}]"
    (tmp_path / "s.yaml").write_text(settings)
    session, round, due = None, None, GRANT
    for program in (released_program(), TODAY, released_program()):
        async with (
            up(program, tmp_path) as url,
            Client(url, session) if session else await Client.guest(url) as player,
        ):
            await player.join("t")
            due += (await player.wait_for_result("t", round)).net if round else 0
            assert await coins(player) == (due, 0)
            session, round = player.session, (await fresh(player)).round
            assert verdict(await player.bet("t", round, SHUN, 100)) == "ACCEPTED"
    assert (await jiule("audit", "--data=data", cwd=tmp_path)).code == 0
