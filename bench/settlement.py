"""Settling large rounds, beside bare SQL; and the same work on a database with a long history."""

import secrets
import statistics
import time

import asyncpg

from bench.figures import Figure, in_ms
from tests.harness.till import Till, stake

# It is rolled back and runs no trigger, so unlike the wallet it pays for no commit and no guard.
BARE = """
SET LOCAL session_replication_role = replica;
CREATE TEMP TABLE paid ON COMMIT DROP AS
    SELECT id, shun AS staked, shun * {pays} AS net, (row_number() OVER ()) / 1000 AS chunk FROM (
        SELECT id, shun FROM jiule_wallet.stakes JOIN jiule_wallet.accounts ON id = player_id
        WHERE round_id = (SELECT max(id) FROM jiule_wallet.rounds) AND shun > 0
        ORDER BY id FOR NO KEY UPDATE OF accounts) AS locked;
UPDATE jiule_wallet.accounts SET balance = balance + net, held = held - staked,
    version = version + 1
    FROM paid WHERE accounts.id = paid.id;
INSERT INTO jiule_wallet.entries SELECT -1, id, net FROM paid
    UNION ALL SELECT -1, 'house:t', -sum(net) FROM paid;
INSERT INTO jiule_wallet.outbox (topic, key, payload)
    SELECT 'ledger', 't',
        string_agg(id || ' ' || net || ' ' || staked || repeat('.', 30), '')::bytea
    FROM paid GROUP BY chunk"""

# Before each side, so that neither pays for the betting's or the other's dead rows.
TIDY = "VACUUM jiule_wallet.accounts, jiule_wallet.stakes, jiule_wallet.entries"

# The guards are off, since the made-up entries change no balance.
HISTORY = """
SET session_replication_role = replica;
INSERT INTO jiule_wallet.rounds (table_id, round, state, frozen, room,
                                 closes_at_ms, results, settled_at_ms)
    SELECT 'old', n, 'settled', 0, '{"id": "old", "name": "", "chips": []}', 0, '{1,1,1,1,1,1}', 0
    FROM generate_series(1, 500) AS n;
INSERT INTO jiule_wallet.stakes (round_id, player_id, shun)
    SELECT rounds.id, accounts.id, 4 FROM jiule_wallet.rounds, jiule_wallet.accounts
    WHERE table_id = 'old' AND accounts.id LIKE 'p%' ORDER BY 1, 2;
INSERT INTO jiule_wallet.bets
    SELECT round_id, player_id, int8send(n::bigint) || int8send(round_id), 1, 1, n
    FROM jiule_wallet.stakes, generate_series(1, 4) AS n WHERE shun = 4;
INSERT INTO jiule_wallet.entries
    SELECT -round_id, player_id, 1 - 2 * (right(player_id, 1) ~ '[13579bdf]')::int
    FROM jiule_wallet.stakes WHERE shun = 4;
ANALYZE"""


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def bet_and_deal(till, player_ids):
    await till.open()
    batches = [player_ids[at : at + 500] for at in range(0, len(player_ids), 500)]
    seconds = [await timed(till.play(*(stake(one, 100) for one in batch))) for batch in batches]
    return statistics.median(seconds), await till.deal()


def settle(till, results):
    return timed(till.settle(results))


async def settlement(rig):
    async with rig.site(100_000, "wallet", "dealer", "gateway") as site:
        till, medians = await Till.beside(site), []
        connection = await asyncpg.connect(site.postgres.url(site.database))
        for count in (10_000, 100_000):
            ours, bare = [], []
            for _ in range(3):
                _, results = await bet_and_deal(till, site.ids[:count])
                await connection.execute(TIDY)
                await connection.execute("BEGIN; SET LOCAL jit = off")
                bare.append(await timed(connection.execute(BARE.format(pays=int(results[0])))))
                await connection.execute("ROLLBACK")
                await connection.execute(TIDY)
                ours.append(await settle(till, results))
            medians.append(statistics.median(ours))
            yield in_ms(f"Paying {count:,} bettors", ours)
            ratios = [one / statistics.median(bare) for one in ours]
            yield Figure(f"Paying {count:,}, over bare SQL", ratios, digits=2)
        await connection.close()
        yield f"Ten times the bettors cost {medians[1] / medians[0]:.1f} times"


async def history(rig):
    """The history is made up in SQL, with no proofs, so this one run is not audited."""
    async with rig.site(5000, "wallet", "dealer", "gateway", audited=False) as site:
        till = await Till.beside(site)
        for label in ("Empty", "With 10,000,000 bets"):
            if label != "Empty":
                await site.sql(HISTORY)
                await site.sql("CHECKPOINT")
            batches, settles, pages = [], [], []
            for _ in range(5):
                seconds, results = await bet_and_deal(till, site.ids)
                batches.append(seconds), settles.append(await settle(till, results))
            for _ in range(50):
                asked = {"player_id": secrets.choice(site.ids), "limit": 5}
                pages.append(await timed(till.gateway.ListResults(**asked)))
            yield in_ms(f"{label}: 500 bets", batches)
            yield in_ms(f"{label}: settling 5,000", settles)
            yield in_ms(f"{label}: a page", pages)
