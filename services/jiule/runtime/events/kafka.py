"""The bus on Apache Kafka. It connects when first used, and again after any failure."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Final

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from google.protobuf.message import DecodeError

from jiule.runtime.clock import now_ms
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.events.bus import Event, Handlers, Topic
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service
from jiule.runtime.tls import trusting

_SECONDS: Final = 4
_TURN_SECONDS: Final = 0.005
_NEWEST_IN_A_PARTITION: Final = 20
_AWAY: Final = (KafkaError, OSError, EOFError)

# These are read at once or not at all. The feeds keep the broker's retention.
_SHORT_LIVED: Final = {"retention.ms": "600000", "segment.ms": "600000"}
_TOPIC_CONFIGS: Final = {Topic.TABLES: _SHORT_LIVED, Topic.PLAYERS: _SHORT_LIVED}
# Any other is created by its reader, so a broker that refuses it holds nothing else up.
_BASIC_TOPICS: Final = Topic.TABLES, Topic.ROUNDS, Topic.LEDGER


class KafkaBus:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._settings = service.settings.kafka
        self._client = {
            "bootstrap_servers": self._settings.servers,
            "client_id": f"jiule-{service.name}",
            "request_timeout_ms": _SECONDS * 1000,
            **_security(service),
        }
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()
        self._outage = Outage(service.log, "kafka")
        up = service.gauge("kafka_up", "Whether the last use of Kafka worked.")
        up.set_function(lambda: not self._outage.ongoing)
        self._lag = service.histogram("kafka_lag_seconds", "Age of events when they are read.")
        service.stack.push_async_callback(self._drop_producer)

    async def publish(self, events: Sequence[Event]) -> None:
        receipts: list[asyncio.Future[object]] = []
        try:
            async with asyncio.timeout(_SECONDS):
                producer = await self._connected_producer()
                for topic, key, payload in events:
                    receipts.append(await producer.send(self._name(topic), payload, key.encode()))
                for receipt in await asyncio.gather(*receipts, return_exceptions=True):
                    if isinstance(receipt, BaseException):
                        raise KafkaError(repr(receipt))
        except _AWAY as error:
            self._outage.failed(error)
            await self._drop_producer()
            raise Unavailable(f"Kafka: {error!r}") from error
        finally:
            # Or, if a later send failed, each would log the same failure as an error.
            for unread in receipts:
                unread.cancel()
        self._outage.ended()

    def subscribe(self, handlers: Handlers, started: Callable[[], None] | None = None) -> None:
        self._service.background(self._consume_for_ever(handlers, started))

    async def newest(self, *topics: Topic) -> list[tuple[Topic, bytes]]:
        by_name = {self._name(topic): topic for topic in topics}
        consumer = AIOKafkaConsumer(**self._client, enable_auto_commit=False, fetch_max_wait_ms=50)
        events = []
        try:
            async with asyncio.timeout(2 * _SECONDS):
                await self._ensure_topics()
                await consumer.start()
                partitions = await _partitions(consumer, list(by_name))
                consumer.assign(partitions)
                firsts = await consumer.beginning_offsets(partitions)
                ends = await consumer.end_offsets(partitions)
                for one in partitions:
                    consumer.seek(one, max(firsts[one], ends[one] - _NEWEST_IN_A_PARTITION))
                for one in partitions:
                    while await consumer.position(one) < ends[one]:
                        records = (await consumer.getmany(one, timeout_ms=100)).get(one, ())
                        events += [(by_name[one.topic], each.value or b"") for each in records]
        except _AWAY as error:
            raise Unavailable(f"Kafka: {error!r}") from error
        finally:
            await _stop(consumer)
        return events

    def _name(self, topic: Topic) -> str:
        return f"{self._settings.topic_prefix}.{topic}"

    async def _connected_producer(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                await self._ensure_topics()
                # No idempotence: with it a send never expires, and consumers drop repeats anyway.
                producer = AIOKafkaProducer(**self._client, acks="all")
                try:
                    await producer.start()
                except BaseException:
                    await _stop(producer)
                    raise
                self._producer = producer
            return self._producer

    async def _drop_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer is not None:
            await _stop(producer)

    async def _ensure_topics(self, *more: Topic) -> None:
        """Clients would otherwise have topics made with the broker's defaults, or wait 40 s."""
        admin = AIOKafkaAdminClient(**self._client)
        try:
            await admin.start()
            existing = await admin.list_topics()
            brokers = (await admin.describe_cluster())["brokers"]
            copies = self._settings.replication_factor or min(3, len(brokers))
            missing = [
                NewTopic(name, self._settings.partitions, copies, None, _TOPIC_CONFIGS.get(topic))
                for topic in {*_BASIC_TOPICS, *more}
                if (name := self._name(topic)) not in existing
            ]
            if missing:
                for name, code, *_ in (await admin.create_topics(missing)).topic_errors:
                    if code not in (0, TopicAlreadyExistsError.errno):
                        raise for_code(code)(name)
        finally:
            await admin.close()

    async def _consume_for_ever(
        self, handlers: Handlers, started: Callable[[], None] | None
    ) -> None:
        while True:
            consumer = AIOKafkaConsumer(**self._client, enable_auto_commit=False)
            try:
                await self._consume(consumer, handlers, started)
            except _AWAY as error:
                self._outage.failed(error)
            finally:
                await _stop(consumer)
            await asyncio.sleep(0.5)

    async def _consume(
        self, consumer: AIOKafkaConsumer, handlers: Handlers, started: Callable[[], None] | None
    ) -> None:
        """Reads every partition from its end, and returns when the partitions change."""
        by_name = {self._name(topic): handle for topic, handle in handlers.items()}
        async with asyncio.timeout(2 * _SECONDS):
            await self._ensure_topics(*handlers)
            await consumer.start()
            partitions = await _partitions(consumer, list(by_name))
            consumer.assign(partitions)
            await consumer.seek_to_end()
        self._outage.ended()
        if started:
            started()
        clock = asyncio.get_running_loop().time
        check_at = clock() + _SECONDS
        while True:
            for partition, records in (await consumer.getmany(timeout_ms=1000)).items():
                self._lag.observe(max(0, now_ms() - records[0].timestamp) / 1000)
                turn_ends = clock() + _TURN_SECONDS
                for record in records:
                    try:
                        by_name[partition.topic](record.value or b"")
                    except DecodeError:
                        self._service.log.warning("event skipped", topic=partition.topic)
                    # A large settlement comes as many events, which must not hold the loop.
                    if clock() > turn_ends:
                        await asyncio.sleep(0)
                        turn_ends = clock() + _TURN_SECONDS
            # A consumer hides a dead broker by retrying in silence, so ask now and then.
            if clock() > check_at:
                async with asyncio.timeout(_SECONDS):
                    if await _partitions(consumer, list(by_name)) != partitions:
                        return
                check_at = clock() + _SECONDS


def _security(service: Service) -> dict[str, Any]:
    settings = service.settings.kafka
    options: dict[str, Any] = {"security_protocol": "SSL" if settings.tls else "PLAINTEXT"}
    if settings.tls:
        try:
            options["ssl_context"] = trusting(settings.authority_file)
        except OSError as error:
            raise SetupError(f"kafka.authority_file: {error}") from None
    if settings.sasl_mechanism:
        options["security_protocol"] = "SASL_" + options["security_protocol"]
        options["sasl_mechanism"] = settings.sasl_mechanism
        options["sasl_plain_username"] = service.secrets.get("JIULE_KAFKA_USERNAME")
        options["sasl_plain_password"] = service.secrets.get("JIULE_KAFKA_PASSWORD")
    return options


async def _partitions(consumer: AIOKafkaConsumer, names: list[str]) -> list[TopicPartition]:
    """A broker lists a new topic only a moment after it has agreed to create it."""
    for _ in range(20):
        # The consumer's public methods know partitions only of topics that are already assigned.
        cluster = await consumer._client.fetch_all_metadata()
        found = {name: sorted(cluster.partitions_for_topic(name) or ()) for name in names}
        if not (missing := [name for name in names if not found[name]]):
            return [TopicPartition(name, number) for name in names for number in found[name]]
        await asyncio.sleep(0.1)
    raise KafkaError(f"the topic {missing[0]} is missing")


async def _stop(client: AIOKafkaConsumer | AIOKafkaProducer) -> None:
    """With the broker away, a stop can hang in its flush, or give up before it has closed."""
    connections = client._client if isinstance(client, AIOKafkaConsumer) else client.client
    for close in (client.stop, connections.close):
        closing = asyncio.ensure_future(close())
        await asyncio.wait([closing], timeout=1)
        closing.cancel()
        await asyncio.gather(closing, return_exceptions=True)
    if isinstance(client, AIOKafkaProducer):
        # Its flush and its failed sends would wait for ever, in tasks that it does not hand out.
        owners = {id(client._sender), id(client._message_accumulator)}
        for task in asyncio.all_tasks():
            if any(id(frame.f_locals.get("self")) in owners for frame in task.get_stack(limit=1)):
                task.cancel()
