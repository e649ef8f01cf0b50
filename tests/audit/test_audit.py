from contextlib import closing

import pytest

from jiule.audit.auditor import Auditor
from jiule.fairness.beacon import QUICKNET
from jiule.runtime.postgres.database import Database
from tests.harness.command import jiule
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


async def tamper(site, statement):
    await site.sql(f"SET session_replication_role = replica; {statement}")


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


async def test_a_later_run_checks_what_is_new_and_keeps_a_fault_in_view(till):
    with closing(Database(till.site.environment["JIULE_AUDIT_DATABASE_URL"])) as database:
        auditor = Auditor(database, QUICKNET)
        assert (await auditor.run()).faults == []
        await till.finish()
        assert (await auditor.run()).faults == []
        await tamper(till.site, "UPDATE jiule_wallet.stakes SET tian = 1 WHERE round_id = 4")
        assert (await auditor.run()).faults == (await auditor.run()).faults != []
