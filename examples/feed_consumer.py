"""Prints each finished round, result and transfer once, as JSON Lines.

    python examples/feed_consumer.py 127.0.0.1:9092 [topic prefix]

Delivery is at least once, so each fact has a key to drop repeats by. A real consumer keeps those
keys in the same transaction as its own writes, and joins a group to keep its place.
"""

import asyncio
import json
import sys
from collections.abc import Iterator

from aiokafka import AIOKafkaConsumer

from jiule.v1.events_pb2 import LedgerEvent, RoundEvent

Fact = tuple[tuple[object, ...], dict[str, object]]


def facts_of_round(event: RoundEvent) -> Iterator[Fact]:
    if event.HasField("finished"):
        record = event.finished.record
        fields = {"table": record.table_id, "round": record.round, "bets": record.bet_count}
        yield (record.table_id, record.round), {"kind": "round", **fields}


def facts_of_ledger(event: LedgerEvent) -> Iterator[Fact]:
    if event.HasField("transferred"):
        moved = event.transferred
        yield (
            (moved.key,),
            {"kind": "transfer", "player": moved.player_id, "net": moved.entry.amount},
        )
    for result in event.settled.results:
        key = result.table_id, result.round, result.player_id
        yield key, {"kind": "result", "player": result.player_id, "net": result.net}


async def main(broker: str, prefix: str = "jiule") -> None:
    rounds, ledger, seen = f"{prefix}.rounds", f"{prefix}.ledger", set()
    async with AIOKafkaConsumer(
        rounds, ledger, bootstrap_servers=broker, auto_offset_reset="earliest"
    ) as consumer:
        async for message in consumer:
            if message.topic == rounds:
                facts = facts_of_round(RoundEvent.FromString(message.value))
            else:
                facts = facts_of_ledger(LedgerEvent.FromString(message.value))
            for key, fact in facts:
                if key not in seen:
                    seen.add(key)
                    print(json.dumps(fact), flush=True)


asyncio.run(main(*sys.argv[1:]))
