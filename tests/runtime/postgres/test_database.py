import asyncio
import secrets
from contextlib import closing

import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from tests.harness.pgbouncer import pgbouncer
from tests.harness.postgres import PASSWORDS
from tests.harness.proxy import Proxy


async def test_connections_that_the_server_ends_at_any_moment(postgres):
    ours = "FROM pg_stat_activity WHERE application_name LIKE 'victim %'"
    with (
        closing(Database(postgres.url(), 4, "victim")) as victim,
        closing(Database(postgres.url())) as admin,
    ):

        async def work():
            for _ in range(150):
                try:
                    async with victim.transaction() as connection:
                        await connection.fetch("SELECT 1")
                except Unavailable:
                    failures.append(1)

        failures, working = [], asyncio.gather(*(work() for _ in range(4)))
        while not working.done():
            async with admin.transaction() as connection:
                await connection.execute(
                    f"SELECT pg_terminate_backend(pid) {ours}; SELECT pg_sleep(0.03)"
                )
        await working
    assert failures


async def test_readers_of_history_cannot_take_the_whole_pool(postgres):
    with closing(Database(postgres.url(), 4)) as database:
        stop = asyncio.Event()

        async def browse():
            async with database.browsing(60):
                await stop.wait()

        readers = asyncio.gather(*(browse() for _ in range(210)), return_exceptions=True)
        await asyncio.sleep(0)
        async with database.transaction() as connection:
            assert await connection.fetchval("SELECT 1")
        stop.set()
        assert sum(isinstance(one, Unavailable) for one in await readers) == 10


@pytest.mark.parametrize(("seconds", "options"), [(2, {}), (600, {"queue_seconds": 0.1})])
async def test_a_queue_is_left_before_the_time_is_up_and_is_skipped_if_urgent(
    postgres, seconds, options
):
    with closing(Database(postgres.url(), 1, **options)) as database:
        async with database.transaction(60):
            with pytest.raises(Unavailable, match="every connection is busy"):
                async with database.transaction(seconds):
                    pass
            async with database.transaction(urgent=True) as connection:
                assert await connection.fetchval("SELECT 1")
        assert database.busy == 0


async def backends(database, count):
    """Has that many transactions open at once, and returns their server processes."""
    everyone = asyncio.Barrier(count)

    async def one():
        async with database.transaction() as connection:
            await everyone.wait()
            return await connection.fetchval("SELECT pg_backend_pid()")

    return set(await asyncio.gather(*(one() for _ in range(count))))


@pytest.mark.parametrize(
    "query", ["SELECT pg_sleep(5)", "DO 'BEGIN RAISE serialization_failure; END'"]
)
async def test_a_query_that_fails_costs_only_its_own_connection(postgres, query):
    with closing(Database(postgres.url(), 4)) as database:
        before = await backends(database, 4)
        with pytest.raises(Unavailable):
            async with database.transaction(0.3) as connection:
                await connection.execute(query)
        assert len(before & await backends(database, 4)) == 3


async def test_a_server_that_goes_silent_costs_one_time_out_and_not_one_for_each(postgres):
    async with Proxy(postgres.port) as old, Proxy(postgres.port) as new:
        hosts = f"{old.address},{new.address}"
        url = postgres.url().replace(f"127.0.0.1:{postgres.port}", hosts)
        with closing(Database(url, 4)) as database:
            new.cut()
            before = await backends(database, 4)
            old.cut(), new.mend()
            with pytest.raises(Unavailable):
                async with database.transaction(0.3):
                    pass
            assert not before & await backends(database, 1)
            assert not before & await backends(database, 4)


@pytest.mark.parametrize("error", [PermissionError, BrokenPipeError, TimeoutError, ValueError])
async def test_the_callers_own_error_rolls_back_and_is_not_blamed_on_postgresql(postgres, error):
    with closing(Database(postgres.url())) as database:
        before = await backends(database, 1)
        with pytest.raises(error):  # noqa: PT012
            async with database.transaction() as connection:
                await connection.execute("CREATE TABLE never_made ()")
                raise error
        async with database.transaction() as connection:
            assert await connection.fetchval("SELECT to_regclass('never_made')") is None
        assert await backends(database, 1) == before


@pytest.mark.parametrize("pooled", [False, True])
async def test_a_session_is_changed_only_if_no_pooler_shares_it(postgres, tmp_path, pooled):
    state = """SELECT current_setting('enable_seqscan'), current_setting('synchronous_commit'),
                      EXISTS (SELECT FROM pg_prepared_statements)"""
    await postgres.prepare(name := f"lazy_{secrets.token_hex(4)}", PASSWORDS)
    with closing(Database(postgres.url())) as admin:
        async with admin.statements() as connection:
            await connection.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
    url = postgres.role_urls(name, PASSWORDS)["JIULE_WALLET_DATABASE_URL"]
    async with pgbouncer(postgres, tmp_path) as port:
        url = url.replace(f":{postgres.port}/", f":{port}/") if pooled else url
        with closing(Database(url, keeps_plans=True)) as database:
            async with database.one_write() as connection:
                found = tuple(await connection.fetchrow(state))
    assert found == (("on", "on", False) if pooled else ("off", "on", True))
