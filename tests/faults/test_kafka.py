import asyncio
import gc
import json
import sys

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.errors import KafkaConnectionError

from jiule.local.kafka import Kafka
from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.kafka import KafkaBus
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets
from tests.harness.crowd import playing
from tests.harness.site import room
from tests.harness.tools import ROOT
from tests.harness.waiting import until

OUTBOXES = "SELECT FROM jiule_wallet.outbox UNION ALL SELECT FROM jiule_table.outbox"


async def test_play_goes_on_while_kafka_is_late_killed_or_replaying(new_site, tmp_path):
    kafka = Kafka(tmp_path)
    site = await new_site(kafka=kafka, rooms=[room(waiting=0.3, betting=1, reveal=0.3)])
    site.stack.push_async_callback(kafka.stop)
    watcher = await (await site.launch()).player("t")

    async def drained():
        return not await site.sql(OUTBOXES) and await site.gateway.metric("jiule_kafka_up")

    async def rounds_pass(count):
        first = watcher.tables["t"].round
        await watcher.wait_for(lambda: watcher.tables["t"].round >= first + count)

    async with playing(site):
        await rounds_pass(3)
        assert len(await site.sql(OUTBOXES)) >= 6
        await kafka.start()
        await until(drained, 60)
        kafka.child.process.kill()
        await rounds_pass(2)
        await kafka.start()
        await until(drained, 60)
        await replay(kafka, site.database)
        heard = await site.gateway.metric("jiule_kafka_lag_seconds_count")
        await rounds_pass(2)
        assert await site.gateway.metric("jiule_kafka_lag_seconds_count") > heard
    assert await example_reads(kafka, site.database, 3) == [1, 2, 3]


@pytest.mark.parametrize("connection", ["silent", "broken"])
async def test_a_producer_that_gives_up_on_a_broker_leaves_no_task_behind(kafka, connection):
    async def send(*_, **__):
        await until(lambda: connection == "broken" or client._sync_task is None, 10)
        raise KafkaConnectionError

    settings = Settings.model_validate({"kafka": {"servers": [kafka.address]}})
    service = Service("wallet", settings, Secrets({}), Addresses("", ""), Lifetime())
    bus, events = KafkaBus(service), [Event(Topic.LEDGER, "key", b"")]
    before = asyncio.all_tasks()
    async with service.stack:
        await bus.publish(events)
        client = bus._producer.client
        client.send, client._metadata_update = send, lambda *_: asyncio.Event().wait()
        with pytest.raises(Unavailable):
            await bus.publish(events)
    await until(lambda: "aiokafka" not in repr(asyncio.all_tasks() - before), 5)
    bus = client = None
    gc.collect()  # Whatever was left unfinished is logged now, and fails this test and no other.


async def replay(kafka, prefix):
    """Sends every event again, and one that is not an event at all."""
    topics = [f"{prefix}.{name}" for name in ("tables", "ledger", "rounds")]
    reader = AIOKafkaConsumer(
        *topics, bootstrap_servers=kafka.address, auto_offset_reset="earliest"
    )
    async with reader, AIOKafkaProducer(bootstrap_servers=kafka.address) as writer:
        records = [await reader.getone()]
        records += [r for batch in (await reader.getmany(timeout_ms=2000)).values() for r in batch]
        await writer.send(topics[0], b"\xff\xff")
        for record in records:
            await writer.send(record.topic, record.value, record.key)


async def example_reads(kafka, prefix, count):
    example = await asyncio.create_subprocess_exec(
        sys.executable, ROOT / "examples/feed_consumer.py", kafka.address, prefix, stdout=-1
    )
    try:
        rounds = []
        async with asyncio.timeout(30):
            while len(rounds) < count:
                event = json.loads(await example.stdout.readline())
                if event["kind"] == "round":
                    rounds.append(event["round"])
        return rounds
    finally:
        example.kill()
        await example.wait()
