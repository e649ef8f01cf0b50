"""What the database itself refuses, whoever asks."""

import asyncio
import json

import asyncpg
import pytest

from jiule.rules.accounts import SYSTEM_ACCOUNTS
from jiule.rules.days import start_ms, zone_named
from jiule.rules.room import Room
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.postgres.releases import scripts_of
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.store.rounds import stored_round
from tests.harness.ids import TABLES
from tests.harness.till import Till, own_database, stake

SCRIPTS = [script.read_text() for _, script in sorted(scripts_of("wallet").items())]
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
        f"{ROUNDS} state = 'decided' WHERE state = 'shut'",
        f"{ROUNDS} results = '{{1,1,1,1,1,1}}' WHERE state = 'shut'",
        f"{ROUNDS} state = 'decided', results = '{{1,1,1,1,1,1}}' WHERE state = 'open'",
        f"""{ROUNDS} state = 'settled', results = '{{1,1,1,1,1,1}}', settled_at_ms = 1
            WHERE state = 'shut'""",
        f"{ROUNDS} room = '{{}}'",
        "UPDATE jiule_wallet.bets SET amount = 1",
        f"{ROUNDS} settled_at_ms = 1 WHERE state = 'open'",
        f"{ROUNDS} archived = true WHERE state = 'open'",
        f"{ROUNDS} results[1] = -results[1] WHERE state = 'settled'",
        f"{ROUNDS} totals[1] = 1 WHERE state = 'shut'",
        f"{ROUNDS} bet_count = 0 WHERE state = 'open'",
        f"{ROUNDS} closes_at_ms = closes_at_ms + 1",
        f"{ROUNDS} frozen = frozen + 1",
        "DELETE FROM jiule_wallet.rounds",
        "UPDATE jiule_wallet.banks SET retired = false",
        "UPDATE jiule_wallet.orders SET amount = 1",
        "DELETE FROM jiule_dealer.rounds",
        "DELETE FROM jiule_dealer.retired_tables",
        "UPDATE jiule_table.rounds SET proof = ''",
    ],
)
async def test_a_broken_promise_is_an_error_in_the_database(site, statement):
    with pytest.raises(asyncpg.CheckViolationError):
        await site.sql(statement)


async def test_the_database_knows_the_same_system_accounts_and_rooms_as_the_code(site):
    ((accounts,),) = await site.sql("SELECT jiule_wallet.system_accounts()")
    assert tuple(accounts) == SYSTEM_ACCOUNTS
    query = "SELECT jiule_wallet.room_of(unnest($1::text[]))"
    rooms = await site.sql(query, [one["id"] for one in TABLES])
    assert [row[0] for row in rooms] == [one["room"] for one in TABLES]


async def test_the_checksum_leaves_no_row_behind(site):
    assert await site.sql("SELECT FROM jiule_wallet.checksums") == []


async def test_replicas_that_start_together_migrate_once(new_site):
    site = await new_site(audited=False, migrated=False)
    with own_database(site) as database:
        await asyncio.gather(*(migrate(database, "wallet") for _ in range(8)))
    assert len(await site.sql("SELECT FROM jiule_wallet.migrations")) == len(SCRIPTS)


async def test_limits_reports_and_approvals_of_0_2_0_keep_their_meaning(new_site):
    site = await new_site(audited=False, migrated=False)
    await site.sql(";".join(SCRIPTS[:10]))
    await site.sql(
        """SET session_replication_role = replica;
           INSERT INTO jiule_wallet.accounts (id, balance, held) VALUES ('p_a', 1000, 100);
           INSERT INTO jiule_wallet.sweeps VALUES ('b', 'li', 'p_a', 'waiting');
           UPDATE jiule_wallet.tally SET utc_offset_minutes = -210;
           INSERT INTO jiule_wallet.limits VALUES ('p_a', 480, 20000, -70, 100, NULL, NULL, 0, 5);
           INSERT INTO jiule_wallet.approvals
               (key, operator, player_id, amount, take_all, sweep, state, decided_by)
           VALUES ('a', 'li', 'p_a', -200, true, false, 'approved', 'wu'),
                  ('b', 'li', 'p_a', -300, true, true, 'approved', 'wu'),
                  ('c', 'li', 'p_a', -400, true, true, 'waiting', NULL),
                  ('d', 'li', 'p_a', -500, true, true, 'rejected', 'wu');
           INSERT INTO jiule_wallet.orders
           VALUES ('1', 'a', 'li', 0, 'p_a', -209, true, 0),
                  ('2', 'b', 'li', 0, 'p_a', -300, true, 0),
                  ('3', 'b', 'li', 1, 'p_a', -50, true, 0)"""
    )
    await site.sql(";".join(SCRIPTS[10:]))
    ((limits, zone),) = await site.sql(
        "SELECT jiule_wallet.read_limits('{p_a}'), time_zone FROM jiule_wallet.tally"
    )
    midnight_ms = start_ms(20001, zone_named("Asia/Shanghai"))
    assert Limits(*json.loads(limits)["p_a"]) == Limits(midnight_ms, -70, 100, reminder_minutes=5)
    assert zone == "UTC-03:30"
    rows = await site.sql(
        "SELECT amount, asked_amount, sweep_up_to FROM jiule_wallet.approvals ORDER BY id"
    )
    assert list(map(tuple, rows)) == [
        (-209, -200, None),
        (-300, None, 1150),
        (-400, None, 700),
        (-500, None, 0),
    ]


async def test_the_transfers_of_both_releases_end_in_one_table_and_none_still_waits(new_site):
    site = await new_site(audited=False, migrated=False)
    await site.sql(";".join(SCRIPTS[:10]))
    await site.sql(
        """INSERT INTO jiule_wallet.operator_transfers
           VALUES ('old', 'p_a', 5, false, 'li', 1), ('both', 'p_a', 6, false, 'li', 2),
                  ('made', 'p_a', -7, true, 'li', 3), ('reused', 'p_a', 8, false, 'li', 4);
           INSERT INTO jiule_wallet.orders
           VALUES ('operator:both', 'both', 'li', 0, 'p_a', 6, false, 2),
                  ('operator/wu:old', 'old', 'wu', 0, 'p_a', 9, false, 5);
           INSERT INTO jiule_wallet.approvals (key, operator, player_id, amount, take_all, sweep)
           VALUES ('made', 'wu', 'p_a', -70, true, false),
                  ('reused', 'li', 'p_a', 80, false, false),
                  ('reused', 'wu', 'p_a', 80, false, false),
                  ('both', 'wu', 'p_a', 6, false, false)"""
    )
    await site.sql(";".join(SCRIPTS[10:]))
    orders = await site.sql(
        """SELECT ledger_key, key, operator, amount, took_all, shared FROM jiule_wallet.orders
           ORDER BY created_at_ms"""
    )
    assert list(map(tuple, orders)) == [
        ("operator:old", "old", "li", 5, False, True),
        ("operator:both", "both", "li", 6, False, False),
        ("operator:made", "made", "li", -7, True, True),
        ("operator:reused", "reused", "li", 8, False, True),
        ("operator/wu:old", "old", "wu", 9, False, False),
    ]
    approvals = await site.sql("SELECT state, amount FROM jiule_wallet.approvals ORDER BY id")
    assert list(map(tuple, approvals)) == [
        ("approved", -7),
        ("rejected", 80),
        ("waiting", 80),
        ("waiting", 6),
    ]
    assert await site.sql("SELECT FROM jiule_wallet.reasons_owed")


async def test_rounds_and_refusals_of_the_releases_get_one_shape(new_site):
    site = await new_site(audited=False, migrated=False)
    await site.sql(";".join(SCRIPTS[:10]))
    await site.sql(
        """INSERT INTO jiule_wallet.rounds (table_id, round, state, frozen, closes_at_ms, results,
               settled_at_ms, minimum_bet, player_limit, area_limit, room)
           VALUES ('a', 1, 'settled', 0, 0, '{1,1,1,1,1,1}', 1, 5, 50, NULL, NULL),
                  ('a', 2, 'shut', 0, 0, NULL, NULL, 6, 60, 600, NULL),
                  ('b', 1, 'shut', 0, 0, '{1,1,1,1,1,1}', NULL, 100, 5000000, NULL,
                   '{"id": "b", "name": "B", "chips": [100]}');
           INSERT INTO jiule_wallet.bets (round_id, player_id, bet_id, area, amount,
                                          refusal, later_refusal)
           VALUES (3, 'p_a', 'a', 1, 1, 'NOT_ENOUGH_COINS', 'OVER_LOSS_LIMIT'),
                  (3, 'p_a', 'b', 1, 1, 'NOT_ENOUGH_COINS', NULL);
           INSERT INTO jiule_wallet.early_refusals
           VALUES ('b', 2, 'p_a', 'c', 1, 1, 'NOT_ENOUGH_COINS', 'ON_BREAK')"""
    )
    await site.sql(";".join(SCRIPTS[10:]))
    rows = await site.sql("SELECT * FROM jiule_wallet.rounds ORDER BY id")
    assert [(one.betting.state, one.betting.room) for one in map(stored_round, rows)] == [
        ("settled", Room(id="", name="", minimum_bet=5, player_limit=50)),
        ("shut", Room(id="", name="", minimum_bet=6, player_limit=60, area_limit=600)),
        ("decided", Room(id="b", name="B", chips=(100,))),
    ]
    rows = await site.sql(
        """SELECT bet_id, refusal FROM jiule_wallet.bets
           UNION SELECT bet_id, refusal FROM jiule_wallet.early_refusals"""
    )
    assert dict(rows) == {b"a": "OVER_LOSS_LIMIT", b"b": "NOT_ENOUGH_COINS", b"c": "ON_BREAK"}
