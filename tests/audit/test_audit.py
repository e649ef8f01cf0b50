import itertools
from contextlib import closing
from types import SimpleNamespace

import pytest

from jiule.audit import auditor, scope
from jiule.audit.auditor import Auditor
from jiule.fairness.beacon import QUICKNET
from jiule.runtime.postgres.database import Database
from tests.harness.command import jiule
from tests.harness.tampering import tamper
from tests.harness.till import Till, stake


@pytest.fixture
async def till(new_site):
    till = await Till.at(await new_site(audited=False))
    (till.player,) = await till.players(1)
    for _ in range(3):
        await till.open()
        await till.play(stake(till.player, 50))
        await till.finish()
    await till.open()
    await till.play(stake(till.player, 50))
    return till


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("UPDATE jiule_wallet.accounts SET balance = balance + 1", "its balance is"),
        ("UPDATE jiule_wallet.accounts SET held = 0", "it holds 0, its open rounds 50"),
        ("UPDATE jiule_wallet.entries SET amount = 1 WHERE account_id = 'mint'", "not 0"),
        ("UPDATE jiule_wallet.entries SET amount = -amount WHERE transfer_id = 4", "was due"),
        ("DELETE FROM jiule_wallet.feed WHERE transfer_id = 1", "missing from the feed"),
        ("DELETE FROM jiule_wallet.transfers WHERE id = 1", "missing from the feed"),
        ("UPDATE jiule_wallet.stakes SET tian = 1", "not the sum of their bets"),
        ("UPDATE jiule_wallet.bets SET bet_id = sha256(bet_id)", "not those under the seal"),
        ("UPDATE jiule_wallet.rounds SET results[1] = -results[1]", "not those of its cards"),
        ("UPDATE jiule_dealer.rounds SET proof = replace(proof, 'acePoints\":1', 'acePoints\":6')",
         "commitment"),
        ("DELETE FROM jiule_wallet.rounds WHERE round = 2", "t/3: the round before it is missing"),
    ],
)  # fmt: skip
async def test_the_audit_names_whatever_differs(till, statement, said):
    assert await till.site.faults() == []
    await tamper(till.site, statement)
    assert [fault for fault in await till.site.faults() if said in fault]


async def test_the_command_exits_1_on_a_fault(till):
    assert (await jiule("audit", environment=till.site.environment)).code == 0
    await tamper(till.site, "UPDATE jiule_wallet.accounts SET balance = balance + 1")
    done = await jiule("audit", environment=till.site.environment)
    assert (done.code, till.player in done.out) == (1, True)


async def test_books_of_another_release_are_not_judged_and_the_command_says_what_to_do(till):
    for statement, said in (
        ("DELETE FROM jiule_wallet.migrations WHERE version > 10", "`jiule up` or `jiule serve`"),
        ("INSERT INTO jiule_wallet.migrations VALUES (999)", "newer than this program"),
    ):
        await till.site.sql(statement)
        done = await jiule("audit", environment=till.site.environment)
        assert (done.code, done.out, said in done.err) == (2, "", True), done


async def test_a_later_run_checks_what_is_new_and_keeps_a_fault_in_view(till):
    with closing(Database(till.site.environment["JIULE_AUDIT_DATABASE_URL"])) as database:
        auditor = Auditor(database, QUICKNET)
        assert (await auditor.run()).faults == []
        await till.finish()
        assert (await auditor.run()).faults == []
        await tamper(till.site, "UPDATE jiule_wallet.stakes SET tian = 1 WHERE round_id = 4")
        assert (await auditor.run()).faults == (await auditor.run()).faults != []


async def test_an_old_fault_is_reached_within_a_cycle_and_no_pass_rescans_history(
    till, monkeypatch
):
    for name in ("_LEAST_ROUNDS", "_LEAST_TRANSFERS", "_LEAST_ACCOUNTS"):
        monkeypatch.setattr(scope, name, 1)
    for _ in range(5):
        await till.finish(), await till.open()
    await till.finish()
    # The first rounds close in an hour, which would keep them among the new.
    monkeypatch.setattr(scope, "_RECENT_MS", -7_200_000)
    clock = itertools.count(step=scope.CYCLE_SECONDS / 4)
    monkeypatch.setattr(auditor, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with closing(Database(till.site.environment["JIULE_AUDIT_DATABASE_URL"])) as database:
        running = Auditor(database, QUICKNET)
        assert [(await running.run()).faults for _ in range(2)] == [[], []]
        await tamper(
            till.site,
            """UPDATE jiule_wallet.stakes SET tian = 1 WHERE round_id = 2 AND shun > 0;
               DELETE FROM jiule_wallet.feed WHERE transfer_id = 1""",
        )
        reports = [await running.run() for _ in range(8)]
    assert {len(one.faults) for one in reports[3:]} == {2}
    assert max(one.rounds for one in reports) <= 5
