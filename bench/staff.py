"""Whether staff slow the game, with a million players and ten million stored bets."""

import asyncio
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import cycle

import aiohttp

from bench.figures import Figure, in_ms
from jiule.load.plan import Plan
from jiule.load.run import percentile, run_load
from jiule.runtime.process.service import cancel
from tests.harness.made_up_play import count_all
from tests.harness.site import GRANT, OPERATOR_TOKENS, room
from tests.harness.staff import look
from tests.harness.waiting import until

PLAYERS, PLAYING = 1_000_000, 2000
ROUNDS, BETTORS, BETS_EACH = 10_000, 200, 5
STEP_MS = 28 * 86_400_000 // ROUNDS

# The guards are off. Four weeks of one table, at which each player sits for about two rounds, and a
# player banks every other round. The bettors win and lose by turns, and no balance is changed.
PAST = f"""
SET session_replication_role = replica; SET work_mem = '512MB'; SET synchronous_commit = off;
DROP INDEX jiule_gateway.players_by_piece;
CREATE FUNCTION pg_temp.id_of(n bigint) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN 'p_1' || lpad(to_hex(n % {PLAYERS}), 23, '0');
INSERT INTO jiule_gateway.players (id, name)
    SELECT pg_temp.id_of(n), CASE n % 4
        WHEN 0 THEN chr(19968 + h % 400) || chr(20368 + h / 400 % 2000) || chr(20368 + h / 7 % 2000)
        WHEN 1 THEN initcap(translate(left(md5(n::text), 8), '0123456789', 'ilmnorstuy'))
        ELSE '玩家' || lpad((h % 100000)::text, 5, '0') END
    FROM generate_series(0, {PLAYERS - 1}) AS n, abs(hashtext(n::text) / 2) AS h;
INSERT INTO jiule_wallet.accounts
    SELECT pg_temp.id_of(n), {GRANT}, 0, 1 FROM generate_series(0, {PLAYERS - 1}) AS n;
CREATE TEMP TABLE old AS SELECT nextval('jiule_wallet.rounds_id_seq') AS id, n,
        1 - 2 * (n / 2 % 2) AS won,
        jiule_wallet.now_ms() - ({ROUNDS} - n)::bigint * {STEP_MS} AS at_ms,
        CASE n % 2 WHEN 0 THEN 'house:t' ELSE pg_temp.id_of({PLAYERS - 1} - n / 20) END AS banker_id
    FROM generate_series(1, {ROUNDS}) AS n;
INSERT INTO jiule_wallet.rounds (id, table_id, round, state, frozen, room,
        banker_id, closes_at_ms, bet_count, totals, results, banker_net, forfeited, settled_at_ms)
    OVERRIDING SYSTEM VALUE
    SELECT id, 'old', n, 'settled', {GRANT},
           '{{"id": "old", "name": "", "chips": [], "player_limit": 5000000}}',
           banker_id, at_ms, {BETTORS * BETS_EACH},
           '{{{BETTORS * BETS_EACH * 100},0,0,0,0,0}}', array_fill(won, '{{6}}'),
           -won * {BETTORS * BETS_EACH * 100}, 0, at_ms FROM old;
CREATE TEMP TABLE sat AS
    SELECT id, won, seat, pg_temp.id_of(n * {BETTORS // 2 - 1} + seat) AS player_id
    FROM old, generate_series(0, {BETTORS - 1}) AS seat ORDER BY 1, 3;
INSERT INTO jiule_wallet.stakes (round_id, player_id, shun)
    SELECT id, player_id, {BETS_EACH * 100} FROM sat;
INSERT INTO jiule_wallet.bets (round_id, player_id, bet_id, area, amount, place, judged_at_ms)
    SELECT id, player_id, int8send(id) || int8send(seat * {BETS_EACH} + tap), 1, 100,
           seat * {BETS_EACH} + tap, 1 FROM sat, generate_series(0, {BETS_EACH - 1}) AS tap;
INSERT INTO jiule_wallet.transfers (key, kind, round_id, created_at_ms)
    SELECT 'old:' || id, 'settlement', id, at_ms FROM old;
INSERT INTO jiule_wallet.feed SELECT id FROM jiule_wallet.transfers WHERE key LIKE 'old:%';
INSERT INTO jiule_wallet.entries SELECT transfers.id, sat.player_id, won * {BETS_EACH * 100}
    FROM sat JOIN jiule_wallet.transfers ON round_id = sat.id ORDER BY 1, 2;
"""

SOMEBODY = f"p_1{500_000:023x}"
SCREENS = {
    "A search for a Chinese given name": ("players", {"query": chr(20400) + chr(20500)}),
    "A search for one Chinese character": ("players", {"query": chr(20400)}),
    "A search for Latin letters": ("players", {"query": "AlE"}),
    "A search for digits": ("players", {"query": "12345"}),
    "A search that half of all players match": ("players", {"query": "家"}),
    "The overview": ("health", {}),
    "A player": (f"players/{SOMEBODY}", {}),
    "A player's timeline": (f"players/{SOMEBODY}/timeline", {"limit": 50}),
    "A house's timeline": ("players/house:t/timeline", {"limit": 50}),
    "One round of that timeline": ("players/house:t/timeline", {"tableId": "old", "round": 2}),
    "The last hour of that timeline": (
        "players/house:t/timeline",
        {"since": (datetime.now(UTC) - timedelta(hours=1)).isoformat(), "until": "now"},
    ),
    "A round's settlement": ("tables/old/rounds/5000/settlement", {}),
    "A search of that settlement": ("tables/old/rounds/5000/settlement", {"query": "家"}),
    "The list of transfers": ("transfers", {}),
    "The daily totals": ("totals", {}),
    "The activity report": ("reports/activity", {}),
    "The coin-passing report": ("reports/coin-passing", {"weeks": 5}),
    "The log of actions": ("actions", {}),
}


async def browse(site, times):
    """Opens a screen four times a second."""
    for label, (path, query) in cycle(SCREENS.items()):
        started = time.perf_counter()
        status, answer = await look(site, path, **query)
        assert status == 200, answer
        times[label].append(took := time.perf_counter() - started)
        await asyncio.sleep(max(0, 0.25 - took))


async def export(site, name):
    """Returns the seconds that it took."""
    started, url = time.perf_counter(), f"{site.office.url}/v1/exports/{name}"
    headers = {"Authorization": f"Bearer {OPERATOR_TOKENS['all']}"}
    async with site.http.get(url, headers=headers, timeout=aiohttp.ClientTimeout()) as answer:
        assert answer.status == 200, await answer.text()
        async for _ in answer.content.iter_any():
            pass
    return time.perf_counter() - started


async def export_for_ever(site, name):
    while True:
        await export(site, name)


async def staff(rig):
    """2,000 players, by turns alone, and with staff who browse and run two exports."""
    rooms = [room(waiting=1, betting=8, reveal=2)]
    async with rig.site(PLAYING, rooms=rooms, audited=False) as site:
        await asyncio.gather(*(one.stop() for one in site.everyone if one.name != "dealer"))
        await site.sql(PAST)
        await site.sql("ANALYZE")

        async def index():
            started = time.perf_counter()
            await site.launch("gateway", "office")
            valid = "SELECT FROM pg_index WHERE indisvalid AND indexrelid::regclass::text ~ 'piece'"
            while not await site.sql(valid):
                await asyncio.sleep(1)
            return time.perf_counter() - started

        indexing, started = asyncio.create_task(index()), time.perf_counter()
        await count_all(site)
        yield f"Counting the past into the running totals: {time.perf_counter() - started:.0f} s"
        yield f"Building the index of names: {await indexing:.0f} s"
        await site.sql("VACUUM ANALYZE"), await site.sql("CHECKPOINT")
        await site.launch("wallet", "table")
        await until(lambda: site.sql("SELECT FROM jiule_table.rounds"))
        await until(lambda: site.sql("SELECT FROM jiule_wallet.feed HAVING every(position > 0)"))

        found, times = {False: [], True: []}, defaultdict(list)
        for busy in (False, True, True, False, False, True):
            work = [export_for_ever(site, one) for one in ("players.csv", "ledger.xlsx") * busy]
            tasks = list(
                map(asyncio.create_task, [*work, *([browse(site, times)] if busy else [])])
            )
            found[busy] += await run_load(Plan(site.urls, "t", rounds=2), site.tokens)
            assert not any(task.done() for task in tasks), [one.exception() for one in tasks]
            await cancel(*tasks)
        took = await export(site, "players.csv")
    p99s = {busy: [percentile(one.steady, 0.99) for one in found[busy]] for busy in found}
    for busy, label in ((False, "with no staff"), (True, "with staff at work")):
        yield in_ms(f"Acknowledged, p99 of each round, {label}", p99s[busy])
        yield in_ms(f"The last result, {label}", [max(one.results) for one in found[busy]])
    alone, together = ([s for one in found[busy] for s in one.steady] for busy in (False, True))
    ratio = percentile(together, 0.99) / percentile(alone, 0.99)
    yield Figure("The p99 of all bets with staff, over that without", [ratio], digits=2)
    for label, seconds in times.items():
        yield in_ms(label, seconds)
    yield f"Exporting all players, with no play: {took:.0f} s"
