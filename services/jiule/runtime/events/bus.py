"""How facts travel between services, and the in-memory way that `jiule up` uses."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeAlias


class Topic(StrEnum):
    TABLES = "tables"
    ROUNDS = "rounds"
    LEDGER = "ledger"
    PLAYERS = "players"


class Event(NamedTuple):
    topic: Topic
    key: str
    payload: bytes


Handlers: TypeAlias = Mapping[Topic, Callable[[bytes], None]]


class Bus(Protocol):
    async def publish(self, events: Sequence[Event]) -> None:
        """Returns when the events are stored, or raises Unavailable within seconds."""

    def subscribe(self, handlers: Handlers, started: Callable[[], None] | None = None) -> None:
        """Hands over events from about now on. Some may be repeated.

        `started` is called whenever reading begins, or begins again. Earlier events may be missed.
        """

    async def newest(self, *topics: Topic) -> list[tuple[Topic, bytes]]:
        """The last few events that are stored, or raises Unavailable within seconds."""


class MemoryBus:
    def __init__(self) -> None:
        self._handlers: defaultdict[Topic, list[Callable[[bytes], None]]] = defaultdict(list)

    async def publish(self, events: Sequence[Event]) -> None:
        for event in events:
            for handle in self._handlers[event.topic]:
                handle(event.payload)

    def subscribe(self, handlers: Handlers, started: Callable[[], None] | None = None) -> None:
        for topic, handle in handlers.items():
            self._handlers[topic].append(handle)
        if started:
            started()

    async def newest(self, *topics: Topic) -> list[tuple[Topic, bytes]]:
        return []
