"""What the database itself refuses, whoever asks."""

import asyncio

import asyncpg
import pytest

from jiule.runtime.postgres.migrate import migrate
from tests.harness.till import Till, own_database, stake
from tests.harness.tools import ROOT

ROUNDS, ACCOUNTS = "UPDATE jiule_wallet.rounds SET", "UPDATE jiule_wallet.accounts SET"


@pytest.fixture(scope="module")
async def site(module_site):
    """Table `t` has a settled round and an open one, and table `shut` one that is only dealt."""
    till = await Till.at(await module_site())
    for player_id in ("p_a", "p_b"):
        await till.gateway.OpenAccount(player_id=player_id, with_grant=True)
    await till.open(), await till.play(stake("p_a", 5)), await till.finish()
    await till.open("shut"), await till.deal("shut")
    await till.open(), await till.play(stake("p_a", 5))
    await till.site.sql("INSERT INTO jiule_wallet.banks (table_id, retired) VALUES ('gone', true)")
    return till.site


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE jiule_wallet.entries SET amount = 1",
        "DELETE FROM jiule_wallet.entries",
        "INSERT INTO jiule_wallet.entries VALUES (999, 'p_a', 5)",
        "INSERT INTO jiule_wallet.entries VALUES (2, 'p_a', 5), (2, 'forfeits', -5)",
        "INSERT INTO jiule_wallet.accounts (id, balance) VALUES ('p_new', 5)",
        "INSERT INTO jiule_wallet.checkpoints VALUES ('p_a', 5)",
        f"{ACCOUNTS} balance = -1",
        f"{ACCOUNTS} held = balance + 1",
        f"{ACCOUNTS} balance = balance + 1 WHERE id = 'p_a'",
        f"{ACCOUNTS} balance = balance + CASE id WHEN 'p_a' THEN 1 WHEN 'p_b' THEN -1 ELSE 0 END",
        f"{ACCOUNTS} id = 'p_thief' WHERE id = 'p_b'",
        f"""{ACCOUNTS} balance = balance + 5 WHERE id = 'p_b';
            INSERT INTO jiule_wallet.entries VALUES (2, 'p_a', 5), (2, 'forfeits', -5)""",
        f"""{ACCOUNTS} balance = balance + 5 WHERE id = 'p_a';
            INSERT INTO jiule_wallet.entries VALUES (999, 'p_a', 5), (999, 'mint', -5)""",
        """INSERT INTO jiule_wallet.transfers (key, kind, round_id, created_at_ms)
           VALUES ('settlement:t:1:0', 'settlement', 1, 0)""",
        "DELETE FROM jiule_wallet.feed",
        "UPDATE jiule_wallet.feed SET transfer_id = -transfer_id",
        "DELETE FROM jiule_wallet.accounts WHERE id = 'p_b'",
        f"{ROUNDS} totals[1] = frozen + 1",
        f"{ROUNDS} state = 'open' WHERE state = 'settled'",
        f"{ROUNDS} state = 'shut' WHERE state = 'settled'",
        f"{ROUNDS} state = 'open' WHERE state = 'shut'",
        f"{ROUNDS} state = 'settled', settled_at_ms = 1 WHERE state = 'open'",
        f"{ROUNDS} settled_at_ms = 1 WHERE state = 'open'",
        f"{ROUNDS} archived = true WHERE state = 'open'",
        f"{ROUNDS} results[1] = -results[1] WHERE state = 'settled'",
        f"{ROUNDS} totals[1] = 1 WHERE state = 'shut'",
        f"{ROUNDS} bet_count = 0 WHERE state = 'open'",
        f"{ROUNDS} closes_at_ms = closes_at_ms + 1",
        f"{ROUNDS} frozen = frozen + 1",
        "DELETE FROM jiule_wallet.rounds",
        "UPDATE jiule_wallet.banks SET retired = false",
        "UPDATE jiule_wallet.operator_transfers SET amount = 1",
        "DELETE FROM jiule_dealer.rounds",
        "DELETE FROM jiule_dealer.retired_tables",
        "UPDATE jiule_table.rounds SET proof = ''",
    ],
)
async def test_a_broken_promise_is_an_error_in_the_database(site, statement):
    with pytest.raises(asyncpg.CheckViolationError):
        await site.sql(statement)


async def test_the_checksum_leaves_no_row_behind(site):
    assert await site.sql("SELECT FROM jiule_wallet.checksums") == []


async def test_replicas_that_start_together_migrate_once(new_site):
    site = await new_site(audited=False)
    with own_database(site) as database:
        await asyncio.gather(*(migrate(database, "wallet") for _ in range(8)))
    files = list((ROOT / "services/jiule/wallet/migrations").glob("*.sql"))
    assert len(await site.sql("SELECT FROM jiule_wallet.migrations")) == len(files)
