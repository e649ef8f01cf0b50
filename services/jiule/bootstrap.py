"""Starts any service in this process. `jiule serve`, `jiule up` and the tests all come here."""

from contextlib import AbstractAsyncContextManager
from importlib import import_module
from typing import Final

from jiule.runtime.events.bus import Bus
from jiule.runtime.events.kafka import KafkaBus
from jiule.runtime.process.http import serve_ops
from jiule.runtime.process.service import Service
from jiule.runtime.settings.secrets import LINKS, link_secret

ON_KAFKA: Final = "wallet", "table", "gateway"


def running(service: Service, memory_bus: Bus) -> AbstractAsyncContextManager[Service]:
    """The one place where the bus is chosen: Kafka if the settings name it."""

    async def start(service: Service) -> None:
        # Before its migrations, after which the last release could no longer run.
        for link in (one for one in LINKS if service.name in one):
            service.secrets.keys(link_secret(*link))
        await serve_ops(service)
        uses_kafka = service.settings.kafka.servers and service.name in ON_KAFKA
        bus = KafkaBus(service) if uses_kafka else memory_bus
        await import_module(f"jiule.{service.name}.app").start(service, bus)

    return service.running(start)
