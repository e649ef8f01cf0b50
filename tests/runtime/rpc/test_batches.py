import asyncio

import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.rpc.batches import AGAIN, Batches
from tests.harness.retried import retried


class Doubling:
    """Answers each batch when it is told to."""

    def __init__(self, **sizes):
        self.sent, self.gate, self.away = [], asyncio.Semaphore(0), False
        self.busy = set()
        self.batches = Batches(self._send, asyncio.create_task, retried(), **sizes)

    async def _send(self, key, items):
        self.sent.append(items)
        await self.gate.acquire()
        if self.away:
            raise Unavailable("away")
        return [AGAIN if item in self.busy else 2 * item for item in items]

    def ask(self, *items):
        return asyncio.gather(*(self.batches.ask("key", item) for item in items))


async def turns(count=20):
    for _ in range(count):
        await asyncio.sleep(0)


@pytest.mark.parametrize("batch_size", [1, 7, 300, 1000])
async def test_answers_come_in_the_order_of_asking(batch_size):
    far, answers = Doubling(batch_size=batch_size, queue_size=1000), []
    far.gate = asyncio.Semaphore(1000)
    for item in range(610):
        far.batches.add("key", item, answers.append)
    assert await far.ask(610, 611) == [1220, 1222]
    assert answers == list(range(0, 1220, 2))
    assert max(map(len, far.sent)) == min(batch_size, 610)


async def test_what_does_not_fit_in_the_queue_gets_no_answer():
    far = Doubling(batch_size=5, queue_size=3)
    far.gate.release()
    assert await far.ask(1, 2, 3, 4, 5) == [2, 4, 6, None, None]


async def test_an_item_that_is_sent_again_leads_each_batch_and_holds_no_other_up():
    far = Doubling(batch_size=3, queue_size=9)
    far.gate, far.busy = asyncio.Semaphore(1000), {2}
    first, stuck, rest = far.ask(1), far.ask(2), far.ask(3, 4, 5)
    assert (await first, await rest, stuck.done()) == ([2], [6, 8, 10], False)
    far.busy.clear()
    assert (await stuck, far.sent[:2], far.sent[-1]) == ([4], [[1, 2, 3], [2, 4, 5]], [2])


async def test_a_crowd_that_is_set_aside_leaves_room_and_each_owner_keeps_their_order():
    far = Doubling(batch_size=4, queue_size=99, owner_of=lambda item: item % 100)
    far.gate, far.busy = asyncio.Semaphore(1000), {*range(10), *range(100, 110)}
    stuck, free = far.ask(*range(10), *range(100, 110)), far.ask(50)
    assert await free == [100]
    far.busy, before = set(), len(far.sent)
    await stuck
    sent = [item for batch in far.sent[before:] for item in batch]
    assert all(sent.index(item) < sent.index(item + 100) for item in range(10))


async def test_nothing_overtakes_a_batch_that_failed():
    far = Doubling(batch_size=2, queue_size=9)
    far.away = True
    far.gate.release()
    assert await far.ask(1, 2, 3) == [None] * 3
    assert far.sent == [[1, 2]]


@pytest.mark.parametrize("away", [False, True])
async def test_senders_wait_while_a_whole_batch_is_queued_and_all_get_their_turn(away):
    far = Doubling(batch_size=2, queue_size=9)
    for item in range(4):
        far.batches.add("key", item, lambda _: None)
    await turns()
    waiting = [far.batches.turn_to_add("key") for _ in range(200)]
    await turns()
    assert not any(turn.done() for turn in waiting)
    far.away = away
    far.gate.release(), far.gate.release()
    await asyncio.gather(*waiting)
    await turns()
    assert (far.batches.turn_to_add("key"), len(far.batches)) == (None, 0)
