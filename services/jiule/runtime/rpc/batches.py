"""Keeps one batch in flight for each key while the next one fills."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Sequence
from enum import Enum, auto
from itertools import chain
from typing import Any, Final, Generic, TypeAlias, TypeVar

from jiule.runtime.process import meter
from jiule.runtime.process.retried import Retried

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Answer = TypeVar("Answer")

_Asked: TypeAlias = tuple[Item, Callable[[Answer | None], None]]
Spawn: TypeAlias = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]

_ANSWERS_PER_TURN: Final = 50
_ADMITTED_PER_TURN: Final = 25
_AGAIN_SECONDS: Final = 0.02


class Again(Enum):
    """In place of an answer: set the item aside, with its owner's later ones, and send it again."""

    AGAIN = auto()


AGAIN: Final = Again.AGAIN


class Batches(Generic[Key, Item, Answer]):
    """Items of one key are sent in order. An item whose answer is unknown gets None."""

    def __init__(
        self,
        send: Callable[[Key, list[Item]], Awaitable[Sequence[Answer | Again]]],
        spawn: Spawn,
        retried: Retried,
        *,
        batch_size: int,
        queue_size: int,
        rest_seconds: float = 0,
        owner_of: Callable[[Item], Hashable] = id,
        gathering_seconds: Callable[[Key], float] = lambda _: 0,
    ) -> None:
        """A rest between batches makes them larger and so cheaper, where waiting matters less.

        It is taken only if items are waiting. A longer `gathering_seconds` is taken in any case.
        """
        self._gathering_seconds = gathering_seconds
        self._rest_seconds = rest_seconds
        self._seconds_each = 0.0
        """What an item of the last batch cost."""
        self._owner_of = owner_of
        self._send = send
        self._spawn = spawn
        self._retried = retried
        self._batch_size = batch_size
        self._queue_size = queue_size
        self._queues: dict[Key, deque[_Asked[Item, Answer]]] = {}
        self._held: dict[Key, deque[asyncio.Future[None]]] = {}
        self.begun = 0
        """How many items have found no batch in flight for their key."""

    def __len__(self) -> int:
        """How many keys have a batch in flight."""
        return len(self._queues)

    def __contains__(self, key: Key) -> bool:
        return key in self._queues

    def is_full(self, key: Key) -> bool:
        return len(self._queues.get(key, ())) >= self._batch_size

    def turn_to_add(self, key: Key) -> asyncio.Future[None] | None:
        """What to wait for while a whole batch is already queued.

        A sender that waits leaves the processor to the work that it is waiting for. Without that,
        taking more and more in starves the batches, and nothing gets through.
        """
        if not self.is_full(key):
            return None
        turn = asyncio.get_running_loop().create_future()
        self._held.setdefault(key, deque()).append(turn)
        return turn

    async def _admit(self, key: Key) -> None:
        """A few at a time, so that the batch that has made room gets on its way first."""
        while (held := self._held.get(key)) and not self.is_full(key):
            for _ in range(min(_ADMITTED_PER_TURN, len(held))):
                if not (turn := held.popleft()).done():
                    turn.set_result(None)
            if not held:
                del self._held[key]
            await asyncio.sleep(0)

    def add(self, key: Key, item: Item, answered: Callable[[Answer | None], None]) -> bool:
        """Says whether there was room."""
        if has_room := len(queue := self._queue_of(key)) < self._queue_size:
            queue.append((item, answered))
        else:
            answered(None)
        return has_room

    async def ask(self, key: Key, item: Item) -> Answer | None:
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self.add(key, item, lambda found: None if answer.cancelled() else answer.set_result(found))
        found = await answer
        meter.charge(self._seconds_each)
        return found

    def _queue_of(self, key: Key) -> deque[_Asked[Item, Answer]]:
        if (queue := self._queues.get(key)) is None:
            queue = self._queues[key] = deque()
            self.begun += 1
            self._spawn(self._drain(key))
        return queue

    def _next_batch(
        self, queue: deque[_Asked[Item, Answer]], aside: dict[Hashable, list[_Asked[Item, Answer]]]
    ) -> list[_Asked[Item, Answer]]:
        """Owners who were set aside take turns at its first half, so they crowd nobody out."""
        batch: list[_Asked[Item, Answer]] = []
        while aside and 2 * len(batch) < self._batch_size:
            batch += aside.pop(next(iter(aside)))
        while queue and len(batch) < self._batch_size:
            asked = queue.popleft()
            (aside.get(self._owner_of(asked[0]), batch) if aside else batch).append(asked)
        return batch

    async def _drain(self, key: Key) -> None:
        queue, answering = self._queues[key], None
        aside: dict[Hashable, list[_Asked[Item, Answer]]] = {}
        try:
            while queue or aside:
                batch = self._next_batch(queue, aside)
                if key in self._held:
                    self._spawn(self._admit(key))
                answers: Sequence[Answer | Again | None] | None = None
                with self._retried:
                    started = time.monotonic()
                    answers = await self._send(key, [item for item, _ in batch])
                    self._seconds_each = (time.monotonic() - started) / len(batch)
                if answers is None:
                    # Those behind would wait as long again, and must not overtake.
                    batch.extend(chain(*aside.values(), queue))
                    aside.clear()
                    queue.clear()
                    answers, self._seconds_each = [None] * len(batch), 0
                for asked, answer in zip(batch, answers, strict=True):
                    if answer is AGAIN:
                        aside.setdefault(self._owner_of(asked[0]), []).append(asked)
                if answering:
                    await answering
                # The next batch need not wait while this one is answered.
                answering = self._spawn(_answer([answered for _, answered in batch], answers))
                gathering = 0 if self.is_full(key) else self._gathering_seconds(key)
                if gathering > self._rest_seconds:
                    await asyncio.sleep(gathering)
                    await answering
                elif not queue:
                    await (asyncio.sleep(_AGAIN_SECONDS) if aside else answering)
                elif self._rest_seconds and len(queue) < self._batch_size:
                    await asyncio.sleep(self._rest_seconds)
        finally:
            del self._queues[key]
            for turn in self._held.pop(key, ()):
                if not turn.done():
                    turn.set_result(None)


async def _answer(
    receivers: list[Callable[[Answer | None], None]], answers: Sequence[Answer | Again | None]
) -> None:
    for number, (receive, answer) in enumerate(zip(receivers, answers, strict=True), 1):
        if answer is not AGAIN:
            receive(answer)
        if not number % _ANSWERS_PER_TURN:
            await asyncio.sleep(0)
