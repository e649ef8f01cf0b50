import asyncio
from itertools import pairwise

from jiule.gateway.tables.results import Results
from jiule.runtime.errors import Unavailable
from jiule.v1 import game_pb2 as pb
from jiule.v1.events_pb2 import RoundSettled
from tests.harness.clock import in_virtual_time


class Socket:
    def __init__(self, player_id):
        self.player_id, self.rounds = player_id, []

    def send(self, frame):
        self.rounds.append(frame.settled.round)


class Table:
    """A table in round 1 with two players, both of whom have a result in every round."""

    def __init__(self, feed_is_live=True):
        self.fetched, self.wallet_is_away = [], False
        self.results, self.a, self.b = Results(self.fetch), Socket("a"), Socket("b")
        self.listeners = [self.results.add(socket) for socket in (self.a, self.b)]
        self.show(1, pb.PHASE_BETTING)
        self.task = asyncio.create_task(self.results.deliver_for_ever(lambda: feed_is_live))

    async def fetch(self, round, player_ids):
        if self.wallet_is_away:
            raise Unavailable
        self.fetched.append(round)
        return [pb.Settled(player_id=one, round=round) for one in player_ids]

    def show(self, round, phase=pb.PHASE_REVEAL):
        self.results.note_state(pb.TableState(round=round, phase=phase))

    def feed(self, round, *player_ids):
        for one in player_ids or "ab":
            results = [pb.Settled(player_id=one, round=round)]
            chunk = RoundSettled(round=round, chunk="ab".index(one), chunk_count=2, results=results)
            self.results.note_chunk(chunk)

    async def after(self, seconds):
        await asyncio.sleep(seconds)
        return self.a.rounds, self.b.rounds, self.fetched


@in_virtual_time
async def test_results_from_the_feed_are_told_once_and_the_wallet_is_not_asked():
    table = Table()
    table.feed(1, *"baab"), table.show(1), table.feed(1)
    assert await table.after(60) == ([1], [1], [])


@in_virtual_time
async def test_a_chunk_that_never_comes_is_fetched_after_half_a_second():
    table = Table()
    table.show(1), table.feed(1, "a")
    assert await table.after(0.4) == ([1], [], [])
    assert await table.after(0.2) == ([1], [1], [1])


@in_virtual_time
async def test_without_the_feed_results_are_fetched_at_once_but_not_before_the_reveal():
    table = Table(feed_is_live=False)
    assert await table.after(60) == ([], [], [])
    table.show(1)
    assert await table.after(0.001) == ([1], [1], [1])


@in_virtual_time
async def test_a_round_that_comes_before_its_turn_does_not_overtake():
    table = Table()
    table.feed(2), table.show(2)
    assert await table.after(0.001) == ([1, 2], [1, 2], [1])


@in_virtual_time
async def test_rounds_are_caught_up_in_order_when_the_wallet_is_back():
    table = Table(feed_is_live=False)
    table.wallet_is_away = True
    table.show(4, pb.PHASE_WAITING)
    assert await table.after(60) == ([], [], [])
    table.wallet_is_away = False
    assert await table.after(1) == ([1, 2, 3],) * 3


@in_virtual_time
async def test_a_new_result_waits_while_a_join_fetches_older_ones():
    table = Table()
    table.results.remove(table.listeners[0]), table.feed(1)
    await table.after(1)
    joining = table.results.add(table.a)
    joining.held = []
    table.feed(2)
    assert await table.after(1) == ([], [1, 2], [])
    frames = joining.release([pb.Settled(round=1), pb.Settled(round=2)])
    assert [one.settled.round for one in frames] == [1, 2]


@in_virtual_time
async def test_a_chunk_is_told_while_the_rest_of_its_round_is_still_being_paid():
    table = Table()
    table.feed(1, "b")
    assert await table.after(60) == ([], [1], [])


@in_virtual_time
async def test_other_work_gets_turns_while_a_crowd_is_told():
    table, sockets = Table(), [Socket(str(number)) for number in range(1000)]
    for socket in sockets:
        table.results.add(socket)
    results = [pb.Settled(player_id=one.player_id, round=1) for one in sockets]
    table.results.note_chunk(RoundSettled(round=1, chunk_count=1, results=results))
    told = [0]
    while told[-1] < 1000:
        await asyncio.sleep(0)
        told.append(sum(len(one.rounds) for one in sockets))
    assert max(after - before for before, after in pairwise(told)) == 200
