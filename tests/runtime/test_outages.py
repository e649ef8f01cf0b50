"""Every way in which a dependency goes away must come out as Unavailable, and leave nothing."""

import asyncio
from contextlib import closing

import grpc
import pytest

from jiule.local.kafka import Kafka
from jiule.runtime.errors import Unavailable
from jiule.runtime.events import Event, Topic
from jiule.runtime.kafka import KafkaBus
from jiule.runtime.postgres import Database
from jiule.runtime.rpc import call
from jiule.runtime.secrets import Secrets
from jiule.runtime.service import Addresses, Lifetime, Service
from jiule.runtime.settings import Settings
from tests.harness.proxy import Proxy
from tests.harness.waiting import until


@pytest.mark.parametrize("in_flight", [False, True])
async def test_a_call_on_a_channel_that_is_closed(postgres, in_flight):
    async with Proxy(postgres.port) as silent:
        silent.cut()
        channel = grpc.aio.insecure_channel(silent.address)
        method = channel.unary_unary("/any/thing")
        calling = asyncio.create_task(call(method, b"") if in_flight else asyncio.sleep(0))
        await asyncio.sleep(0)
        await channel.close()
        with pytest.raises(Unavailable):
            await (calling if in_flight else call(method, b""))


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


async def test_a_broker_that_dies_leaves_no_client_behind(tmp_path):
    def kafka_tasks():
        return [task for task in asyncio.all_tasks() if "aiokafka" in repr(task)]

    broker, heard = Kafka(tmp_path), []
    settings = Settings.model_validate({"kafka": {"servers": [broker.address]}})
    service = Service("wallet", settings, Secrets({}), Addresses("", ""), Lifetime())
    await broker.start()
    async with service.stack:
        service.stack.push_async_callback(broker.stop)
        bus, event = KafkaBus(service), Event(Topic.TABLES, "t", b"x")
        bus.subscribe({Topic.TABLES: heard.append})

        async def goes_round():
            await asyncio.gather(bus.publish([event]), return_exceptions=True)
            return heard

        await until(goes_round, 60)
        broker.child.process.kill()
        await broker.child.wait()
        with pytest.raises(Unavailable):
            await bus.publish([event])
    await until(lambda: not kafka_tasks(), 10)
