from contextlib import closing

import asyncpg
import pytest

from jiule.audit import coins
from jiule.audit.auditor import Auditor
from jiule.fairness.beacon import QUICKNET
from jiule.runtime.errors import SetupError
from jiule.runtime.postgres.database import Database
from tests.harness.books import archive, get
from tests.harness.command import jiule
from tests.harness.staff import admin_environment, attempt, do, hire
from tests.harness.tampering import move_coins_in_a_settlement, tamper
from tests.harness.till import Till, stake


@pytest.fixture
async def till(new_site):
    site = await (await new_site(audited=False)).launch("wallet", "dealer", "gateway", "office")
    till = await Till.beside(site)
    (till.player,) = await till.players(1)
    for _ in range(2):
        await till.open(), await till.play(stake(till.player, 50)), await till.finish()
    return till


async def states(site):
    return [one["state"] for one in (await get(site, "faults"))["faults"]]


async def test_an_examined_fault_lets_the_audit_and_the_archive_go_on(till, tmp_path):
    site = till.site
    await move_coins_in_a_settlement(site, till.player, 7)
    await do(site, "transfers", key="a", playerId=till.player, amount=-7)
    await do(site, "transfers", key="b", playerId="house:t", amount=7)
    with pytest.raises(SetupError, match="examine-fault"):
        await archive(site, tmp_path)
    assert len(await site.faults()) == 2
    (fault,) = (await get(site, "faults"))["faults"]
    assert (await get(site, "health"))["books"]["audit"]["faults"] == "2"
    path = f"faults/{fault['id']}/examine"
    assert (await attempt(site, path, await hire(site, "li", "support")))[0] == 403

    examine = "admin", "examine-fault", fault["id"], "--reason", "已用转账更正"
    assert (await jiule(*examine, environment=admin_environment(site))).code == 0
    assert (await do(site, path))["repeated"]
    done = await jiule("audit", environment=site.environment)
    assert (done.code, "2 faults that were examined" in done.out) == (0, True)
    await archive(site, tmp_path, with_proofs=True)
    assert not await site.sql("SELECT FROM jiule_wallet.rounds WHERE NOT archived")
    assert await site.faults() == []
    (kept,) = (await get(site, "faults"))["faults"]
    assert (kept["words"], kept["examinedBy"]) == (fault["words"], "all")
    assert (kept["state"], kept["reason"]) == ("examined", "已用转账更正")
    for change in ("DELETE FROM jiule_wallet.faults", "UPDATE jiule_wallet.faults SET reason = ''"):
        with pytest.raises(asyncpg.PostgresError, match="record of a fault"):
            await site.sql(change)


async def test_examining_excuses_only_what_was_seen(till):
    site = till.site
    add = f"UPDATE jiule_wallet.accounts SET balance = balance + {{}} WHERE id = '{till.player}'"
    await tamper(site, add.format(7)), await site.faults()
    await tamper(site, add.format(1)), await site.faults()
    assert await states(site) == ["open", "gone"]
    assert (await attempt(site, "faults/1/examine"))[1]["code"] == "stale"
    await do(site, "faults/2/examine")
    await till.open(), await till.play(stake(till.player, 50)), await till.finish()
    assert await site.faults() == []
    await tamper(site, add.format(-8))
    assert await site.faults() == []
    await tamper(site, add.format(8))
    assert len(await site.faults()) == 1
    assert await states(site) == ["open", "examined", "gone"]


async def test_the_audits_role_cannot_excuse_a_fault(till):
    connection = await asyncpg.connect(till.site.environment["JIULE_AUDIT_DATABASE_URL"])
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await connection.execute("UPDATE jiule_wallet.faults SET examined_by = 'me'")
    await connection.close()


async def test_a_long_ledgers_fault_stays_recorded_and_is_not_summed_again_once_examined(
    till, monkeypatch
):
    site, summed_whole, books = till.site, [], coins._books

    def watched(connection, account_ids, known):
        summed_whole.append(till.player not in known)
        return books(connection, account_ids, known)

    monkeypatch.setattr(coins, "LONG_LEDGER", 2)
    monkeypatch.setattr(coins, "_books", watched)
    with closing(Database(site.environment["JIULE_AUDIT_DATABASE_URL"])) as database:
        running = Auditor(database, QUICKNET)
        await running.run()
        await tamper(site, "UPDATE jiule_wallet.entries SET amount = -amount WHERE transfer_id = 1")
        assert await site.faults() == (await running.run()).faults != []
        assert await states(site) == ["open"]
        await do(site, "faults/1/examine")
        summed_whole.clear()
        assert [(await running.run()).examined for _ in range(2)] == [1, 1]
    assert summed_whole == [False, False]


async def test_a_lost_account_is_one_fault_and_a_transfers_fault_stops_the_archive(till, tmp_path):
    await tamper(till.site, f"DELETE FROM jiule_wallet.accounts WHERE id = '{till.player}'")
    assert await till.site.faults() == [f"account {till.player}: it has entries but no balance"]
    await tamper(till.site, "DELETE FROM jiule_wallet.feed WHERE transfer_id = 3")
    with pytest.raises(SetupError, match="missing from the feed"):
        await archive(till.site, tmp_path)
