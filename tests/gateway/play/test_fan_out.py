"""Broadcasts over real sockets."""

import asyncio
import os
import socket
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.play import fan_out
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.fan_out import FanOut
from jiule.gateway.play.frames import write_frame
from jiule.runtime.process.service import Lifetime, Service, cancel
from jiule.v1 import crowd_pb2, game_pb2, play_pb2
from tests.harness.clock import VirtualLoop
from tests.harness.waiting import until


def state(version, **fields):
    return game_pb2.TableState(**{"round": 1, "version": version, **fields})


def framed(state, as_json=False):
    return write_frame(play_pb2.ServerFrame(table=state), as_json=as_json)


class Table:
    def __init__(self, stack):
        self.stack = stack
        self.fan_out = FanOut(GatewayMetrics(Service("gateway", None, None, None, Lifetime())))
        self.fan_out.show(state(0))

    async def seat(self, as_json=False):
        near, far = socket.socketpair()
        near.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        self.stack.enter_context(far).setblocking(False)
        loop = asyncio.get_running_loop()
        transport, _ = await loop.connect_accepted_socket(asyncio.Protocol, near)
        connection = Connection(transport, "", 1 << 20, 0, as_json=as_json)
        self.stack.callback(connection.drop)
        self.fan_out.add(connection)
        return connection, far


@asynccontextmanager
async def table():
    with ExitStack() as stack:
        made = Table(stack)
        sending = asyncio.create_task(made.fan_out.send_for_ever())
        yield made
        await cancel(sending)
    await asyncio.sleep(0)


def read(far):
    with suppress(BlockingIOError):
        return far.recv(1 << 20)
    return b""


def test_totals_give_way_but_a_new_phase_does_not():
    async def scenario():
        async with table() as at:
            seats = [await at.seat() for _ in range(300)]
            sockets = [far for _, far in seats]

            async def reached(*states):
                """How many have the last of them before any time has passed."""
                for one in states:
                    at.fan_out.show(one)
                await asyncio.sleep(1e-6)
                return sum(read(far).endswith(framed(states[-1])) for far in sockets)

            await asyncio.sleep(1)
            assert await reached(state(1, phase=game_pb2.PHASE_BETTING)) == 300
            assert await reached(state(2, phase=game_pb2.PHASE_BETTING, bet_count=1)) == 250
            await asyncio.sleep(1)
            assert sum(bool(read(far)) for far in sockets) == 50
            for connection, _ in seats[:200]:
                at.fan_out.remove(connection)
            assert await reached(state(3, phase=game_pb2.PHASE_BETTING, bet_count=2)) == 100

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(scenario())


def test_a_large_tables_totals_stop_at_the_last_call_and_its_cards_do_not(monkeypatch):
    monkeypatch.setattr(fan_out, "now_ms", lambda: 1000)

    async def scenario():
        async with table() as at:
            sockets = [far for _, far in [await at.seat() for _ in range(300)]]

            async def reached(closes_at_ms, **fields):
                at.fan_out.show(state(1, closes_at_ms=closes_at_ms, **fields))
                await asyncio.sleep(1)
                return sum(bool(read(far)) for far in sockets)

            assert await reached(1100, bet_count=1) == 300
            assert await reached(1050, bet_count=2) == 0
            assert await reached(1000, bet_count=3) == 300
            assert await reached(1050, phase=game_pb2.PHASE_REVEAL) == 300

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(scenario())


async def test_a_socket_that_missed_a_phase_gets_it_even_at_the_last_call(monkeypatch):
    monkeypatch.setattr(fan_out, "now_ms", lambda: 1000)
    async with table() as at:
        (slow, far), *others = [await at.seat() for _ in range(300)]
        slow.send_ready(bytes(100_000))
        at.fan_out.show(paused := state(1, closes_at_ms=1050, paused=True))
        await until(lambda: read(others[-1][1]))
        await until(lambda: read(far).endswith(framed(paused)), 10)


async def test_each_gets_its_own_encoding_whoever_has_left_or_broken():
    async with table() as at:
        seats = [await at.seat(as_json=number % 2 == 1) for number in range(6)]
        at.fan_out.show(state(1))
        for _, far in seats:
            await until(lambda far=far: read(far))
        at.fan_out.remove(seats[0][0]), seats[1][1].close(), seats[2][0].drop()
        at.fan_out.show(state(2))
        for connection, far in seats[3:]:
            assert await until(lambda far=far: read(far)) == framed(state(2), connection.as_json)
        assert read(seats[0][1]) == read(seats[2][1]) == b""


async def test_a_closed_socket_is_not_written_to_once_another_has_its_descriptor():
    async with table() as at:
        (closed, _), (_, watcher) = await at.seat(), await at.seat()
        at.fan_out.show(state(1))
        await until(lambda: read(watcher))
        descriptor, (near, stranger) = closed.descriptor, socket.socketpair()
        closed.drop()
        await until(lambda: not Path(f"/dev/fd/{descriptor}").exists())
        with near, stranger:
            at.stack.callback(os.close, os.dup2(near.fileno(), descriptor))
            stranger.setblocking(False)
            at.fan_out.show(state(2))
            await until(lambda: read(watcher))
            assert read(stranger) == b""


async def test_a_slow_socket_gets_whole_frames_and_skips_to_the_newest():
    async with table() as at:
        (_, slow), (_, quick) = await at.seat(), await at.seat()
        states = [state(1), state(2, notice="." * 50_000), state(3), state(4)]
        got = {slow: b"", quick: b""}

        def has(far, wanted):
            got[far] += read(far)
            return got[far].endswith(framed(wanted))

        for one in states:
            at.fan_out.show(one)
            await until(lambda one=one: has(quick, one))
        await until(lambda: has(slow, states[3]))
        assert got[quick] == b"".join(map(framed, states))
        assert got[slow] == b"".join(map(framed, states[:2] + states[3:]))


def test_the_crowd_goes_with_the_next_state_or_waits_longer_the_more_are_watching():
    async def scenario():
        async with table() as at:
            (_, plain), seats = await at.seat(), [await at.seat() for _ in range(200)]
            for connection, _ in seats:
                at.fan_out.add(connection, with_crowd=True)
            crowds = [crowd_pb2.Crowd(table_id=name) for name in "ab"]
            first, second = (
                write_frame(play_pb2.ServerFrame(crowd=one), as_json=False) for one in crowds
            )

            async def after(seconds):
                await asyncio.sleep(seconds)
                return {read(far) for _, far in seats}, read(plain)

            await after(1)
            at.fan_out.show_crowd(crowds[0])
            assert await after(0.39) == ({b""}, b"")
            assert await after(0.1) == ({first}, b"")
            at.fan_out.show_crowd(crowds[1]), at.fan_out.show(state(1))
            assert await after(0.1) == ({framed(state(1)) + second}, framed(state(1)))
            at.fan_out.show(state(2))
            assert await after(1) == ({framed(state(2))}, framed(state(2)))

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(scenario())
