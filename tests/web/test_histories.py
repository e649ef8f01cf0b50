"""Starts a stack for web/test/histories.stack.ts, and tells it what the ledger holds.

To play other histories, or one alone, run it with SEEDS="7 8".
"""

import json
import os
import sys

import asyncpg
from aiohttp import web

from jiule.local.children import free_port
from jiule.rules.areas import AREAS
from jiule.table.store import table_from_json
from tests.harness.command import run
from tests.harness.proxy import Proxy
from tests.harness.site import room
from tests.harness.tools import ROOT

SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "1 2 3 4 5 6").split()]


async def books_of(connection, player_id):
    """Straight from the tables, so that none of the code under test has a say."""
    account = await connection.fetchrow(
        """SELECT balance - held AS available, held,
                  coalesce((SELECT frozen FROM jiule_wallet.rounds
                            WHERE banker_id = $1 AND settled_at_ms IS NULL), 0) AS frozen
           FROM jiule_wallet.accounts WHERE id = $1""",
        player_id,
    )
    parts = await connection.fetch(
        "SELECT * FROM jiule_wallet.parts WHERE player_id = $1", player_id
    )
    bets = await connection.fetch(
        "SELECT bet_id FROM jiule_wallet.bets WHERE player_id = $1 AND place IS NOT NULL",
        player_id,
    )
    bank = table_from_json(await connection.fetchval("SELECT state FROM jiule_table.tables")).bank
    role = (
        "banker" if bank.banker_id == player_id else "queued" if player_id in bank.queue else "none"
    )
    return {
        **account,
        "role": role,
        "placedIds": [row["bet_id"].hex() for row in bets],
        "parts": {
            row["round"]: {"stakes": [row[area.key] for area in AREAS], "ranAway": row["ran_away"]}
            for row in parts
        },
    }


async def test_whenever_things_are_quiet_the_model_shows_the_ledger(new_site, kafka):
    rooms = [room("t", 0.5, 6, 0.5, banker_rounds=1, area_limit=12_000)]
    limits = {"messages_per_second": 1000, "message_burst": 1000}
    site = await (
        await new_site(kafka=kafka, replicas={"gateway": 2}, rooms=rooms, limits=limits)
    ).launch()
    pool = await asyncpg.create_pool(site.postgres.url(site.database), min_size=1, max_size=3)
    site.stack.push_async_callback(pool.close)

    async def books(request):
        async with (
            pool.acquire() as connection,
            connection.transaction(isolation="repeatable_read"),
        ):
            return web.json_response(await books_of(connection, request.match_info["player"]))

    (app := web.Application()).add_routes([web.get("/{player}", books)])
    await (runner := web.AppRunner(app)).setup()
    site.stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", port := free_port()).start()

    # Of each player's three devices, the first and the last share a gateway.
    first, second = site.replicas["gateway"]
    cables = [Proxy(gateway.port) for _ in SEEDS for gateway in (first, second, first)]
    urls = [f"http://{(await site.stack.enter_async_context(one)).address}" for one in cables]
    stack = {"urls": urls, "booksUrl": f"http://127.0.0.1:{port}", "seeds": SEEDS, "steps": 200}
    environment = {"JIULE_STACK": json.dumps(stack), "NODE_OPTIONS": "--experimental-websocket"}
    command = (
        sys.executable,
        ROOT / "scripts/npm.py",
        "test",
        "--",
        f"--maxConcurrency={len(SEEDS)}",
    )
    done = await run(*command, environment=environment | {"NO_COLOR": "1"})
    assert (done.code, f"{len(SEEDS)} passed" in done.out) == (0, True), done.out + done.err
