import asyncio
from contextlib import closing

from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database


async def test_connections_that_the_server_ends_at_any_moment(postgres):
    ours = "FROM pg_stat_activity WHERE application_name = 'victim'"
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
