import asyncpg
import pytest

from jiule.runtime.errors import SetupError
from tests.harness.books import archive, get
from tests.harness.command import jiule
from tests.harness.staff import admin_environment, attempt, do, hire
from tests.harness.tampering import move_coins_in_a_settlement, tamper
from tests.harness.till import Till, stake


@pytest.fixture
async def till(new_site):
    site = await (await new_site(audited=False)).launch("wallet", "dealer", "gateway")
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
    assert (await get(site, "health"))["books"]["audit"]["faults"] == "1"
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
