"""The life of a service: what it is given, how its tasks are watched, and how it stops."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import Context
from dataclasses import dataclass
from typing import Any, Final

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Summary

from jiule.runtime.process.logs import Log
from jiule.runtime.process.retried import Retried
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets

_SECONDS: Final = (0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


@dataclass(frozen=True, slots=True)
class Addresses:
    listen: str
    ops: str
    advertise: str | None = None
    """Where other services reach this table replica, if that is not `listen`."""


class Lifetime:
    """A process's background tasks, and the reason why it stops."""

    def __init__(self) -> None:
        self.stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs work in the background. If it raises, the process stops with that error.

        It is no part of the request that happens to start it.
        """
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def stop_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self.stopping.set)

    async def run(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs work until it ends, a signal comes or a task fails, and then lets it clean up."""
        main = self.spawn(work)
        main.add_done_callback(lambda _: self.stopping.set())
        await self.stopping.wait()
        await cancel(main)
        await cancel(*self._tasks)
        if self._failure:
            raise self._failure

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._failure = self._failure or error
            self.stopping.set()


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    """Cancels tasks, and waits until they have ended."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)


class Service:
    """What one service's `app.py` builds on. Things stop in the reverse order of their start."""

    def __init__(
        self,
        name: str,
        settings: Settings,
        secrets: Secrets,
        addresses: Addresses,
        lifetime: Lifetime,
    ) -> None:
        self.name = name
        self.settings = settings
        self.secrets = secrets
        self.addresses = addresses
        self.lifetime = lifetime
        self.log: Log = structlog.get_logger().bind(service=name)
        self.metrics = CollectorRegistry()
        self._failures = self.counter(
            "work_failures", "Failed tries at work that is retried.", "work"
        )
        self.stack = AsyncExitStack()
        self.era = 0
        """As in `runtime.eras`. It is read when the database is opened."""
        self.ready = False
        self.port = 0
        """The port that `addresses.listen` got."""
        self.ops_port = 0

    def background(self, work: Coroutine[Any, Any, None]) -> None:
        self.stack.push_async_callback(cancel, self.lifetime.spawn(work))

    def retried(self, work: str, *, despite_bugs: bool = False) -> Retried:
        failures = self._failures.labels(work)
        return Retried(self.log.bind(work=work), failures, despite_bugs=despite_bugs)

    def gauge(self, name: str, help: str, *labels: str) -> Gauge:
        return Gauge(f"jiule_{name}", help, labels, registry=self.metrics)

    def counter(self, name: str, help: str, *labels: str) -> Counter:
        return Counter(f"jiule_{name}", help, labels, registry=self.metrics)

    def summary(self, name: str, help: str, *labels: str) -> Summary:
        return Summary(f"jiule_{name}", help, labels, registry=self.metrics)

    def histogram(self, name: str, help: str, *labels: str) -> Histogram:
        return Histogram(f"jiule_{name}", help, labels, registry=self.metrics, buckets=_SECONDS)

    @asynccontextmanager
    async def running(
        self, start: Callable[["Service"], Coroutine[Any, Any, None]]
    ) -> AsyncIterator["Service"]:
        async with self.stack:
            await start(self)
            self.ready = True
            self.log.info("ready", port=self.port, ops_port=self.ops_port)
            try:
                yield self
            finally:
                self.ready = False
                self.log.info("stopping")
