import asyncio
from types import SimpleNamespace

import pytest

from jiule.gateway.tables import attendance, live_table
from jiule.gateway.tables.live_table import LiveTable
from jiule.runtime.errors import Unavailable
from jiule.v1 import game_pb2 as pb
from tests.harness.clock import in_virtual_time, virtual_ms


@pytest.fixture(autouse=True)
def _virtual_clock(monkeypatch):
    for module in (attendance, live_table):
        monkeypatch.setattr(module, "now_ms", virtual_ms)


def state(version, epoch=1, **fields):
    usual = {"round": 1, "phase_ends_at_ms": 60_000, "banker": pb.Player(player_id="a")}
    return pb.TableState(epoch=epoch, version=version, **{**usual, **fields})


class Gateway(list):
    """Stands for the table's owner and for the sockets. It lists the states that they were sent."""

    def __init__(self, owners_state):
        self.owners_state, self.reports = owners_state, []
        self.table = LiveTable("t", self, self)
        self.tasks = [asyncio.create_task(one) for one in self.table.work(lambda *_: None)]

    def __len__(self):
        return len(self.table.results.listeners)

    def show(self, state, _):
        self.append(state)

    async def send_for_ever(self):
        pass

    async def attend(self, request):
        self.reports.append(request)
        await asyncio.sleep(request.wait_ms / 1000)
        if self.owners_state is None:
            raise Unavailable
        return pb.TableState.FromString(self.owners_state.SerializeToString())

    async def results(self, *_):
        return []

    async def disguise(self, state, _):
        state.banker.name = "甲"

    async def feed(self, *states):
        for one in states:
            self.table.offer_from_feed(one)
            await asyncio.sleep(0.001)

    def sit_down(self):
        self.table.wake()
        return self.table.results.add(SimpleNamespace(player_id="a"))


@in_virtual_time
async def test_only_newer_states_are_shown_and_with_names():
    gateway = Gateway(None)
    await gateway.feed(state(5), state(4), state(5), state(1, epoch=2), state(9))
    assert [(one.epoch, one.version, one.banker.name) for one in gateway] == [
        (1, 5, "甲"),
        (2, 1, "甲"),
    ]


@in_virtual_time
async def test_totals_do_not_fall_when_a_new_owner_knows_fewer_bets():
    gateway = Gateway(None)
    await gateway.feed(state(1, bet_count=3, totals=[300]), state(1, epoch=2), state(2, 2, round=2))
    assert [(one.bet_count, list(one.totals)) for one in gateway] == [(3, [300])] * 2 + [(0, [])]


@in_virtual_time
async def test_the_owner_is_asked_only_when_the_feed_cannot_be_trusted():
    gateway = Gateway(state(2, phase_ends_at_ms=120_000))
    await gateway.feed(state(1))
    assert ((await gateway.table.current()).version, gateway.reports) == (1, [])
    await asyncio.sleep(61)
    assert (await gateway.table.current()).version == 2


@in_virtual_time
async def test_a_table_that_has_not_started_is_unavailable():
    with pytest.raises(Unavailable):
        await Gateway(None).table.current()


@in_virtual_time
async def test_without_the_feed_states_are_long_polled_until_it_is_back():
    gateway = Gateway(state(1))
    gateway.sit_down()
    await asyncio.sleep(1)
    gateway.owners_state = state(2)
    await asyncio.sleep(2)
    assert (gateway.table.state.version, gateway.reports[-1].wait_ms) == (2, 2000)
    await gateway.feed(state(2))
    await asyncio.sleep(10)
    assert gateway.reports[-1].wait_ms == 0


@in_virtual_time
async def test_the_owner_hears_who_is_here_and_then_that_they_have_gone():
    gateway = Gateway(state(1))
    await gateway.feed(state(1))
    listener = gateway.sit_down()
    await asyncio.sleep(9)
    assert [(one.player_count, *one.present_ids) for one in gateway.reports] == [(1, "a")] * 5
    gateway.table.results.remove(listener)
    await asyncio.sleep(600)
    assert {(one.player_count, *one.present_ids) for one in gateway.reports[5:]} == {(0,)}
    assert len(gateway.reports) <= 7


@pytest.mark.parametrize("paused", [False, True])
@in_virtual_time
async def test_with_no_owner_an_overdue_round_is_shown_as_delayed_once(paused):
    gateway = Gateway(None)
    await gateway.feed(state(1, paused=paused))
    gateway.sit_down()
    await asyncio.sleep(61)
    assert [one.delayed for one in gateway] == [False]
    await asyncio.sleep(30)
    assert [one.delayed for one in gateway] == ([False] if paused else [False, True])
