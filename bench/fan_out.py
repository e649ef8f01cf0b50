"""States delivered per CPU-second, and memory per socket, beside the peers."""

import asyncio
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import aiohttp

from bench.rig import cpu_seconds, memory, spread
from jiule.load.sockets import TEXT, LightSocket
from jiule.local.children import Child, free_port, until_listening
from jiule.local.programs import NODE, cache_folder, installed
from jiule.v1 import play_pb2
from tests.harness.site import room

PEERS = Path(__file__).parent / "peers"
SOCKETS = 5000
TABLE = "MARK"


class Counting(LightSocket):
    count = size = 0

    def __init__(self, greeting=(), answer=None):
        self.greeting, self.answer, self.ready = greeting, answer, asyncio.Event()

    def opened(self):
        for payload in self.greeting:
            self.send(payload)

    def message(self, payload):
        if b"MARK" in payload:
            Counting.count += 1
            Counting.size += len(payload)
            self.ready.set()
        elif self.answer and (reply := self.answer(payload)):
            self.send(*reply)


async def measure(pid, open_socket, warm=200):
    """The first sockets warm the server up, and are left out of its memory."""
    sockets = []

    async def fill(count):
        numbers = iter(range(len(sockets), count))

        async def usher():
            for number in numbers:
                sockets.append(await open_socket(number))

        async with asyncio.timeout(120):
            await asyncio.gather(*(usher() for _ in range(50)))
            for one in sockets:
                await one.ready.wait()

    await fill(warm)
    before = memory(pid)
    await fill(SOCKETS)
    rates, started, Counting.count, Counting.size = [], time.monotonic(), 0, 0
    for _ in range(3):
        used, count = cpu_seconds(pid), Counting.count
        await asyncio.sleep(3)
        rates.append((Counting.count - count) / (cpu_seconds(pid) - used))
    period_ms = round(1000 * SOCKETS * (time.monotonic() - started) / Counting.count)
    kib = (memory(pid) - before) / (SOCKETS - warm) / 1024
    for one in sockets:
        one.hang_up()
    return rates, kib, Counting.size // Counting.count, period_ms


async def connected(url, number, subprotocol="", **options):
    socket = Counting(**options)
    await socket.connect(url, subprotocol, number)
    return socket


async def ours(rig):
    # Short phases, so that states come often from the real table.
    async with rig.site(SOCKETS, rooms=[room(TABLE, 0.25, 0.25, 0.25)]) as site:

        def open_socket(number):
            frames = {"hello": {"token": site.tokens[number]}}, {"join": {"table_id": TABLE}}
            greeting = [play_pb2.ClientFrame(**one).SerializeToString() for one in frames]
            return connected(f"{site.url}/v1/play", number, "jiule.v1.proto", greeting=greeting)

        return await measure(site.gateway.child.process.pid, open_socket)


def build_peers():
    built, node = cache_folder() / "peers", installed(*NODE)
    built.mkdir(exist_ok=True)
    environment = {**os.environ, "PATH": f"{node}:{os.environ['PATH']}"}
    for folder, command in (
        (".", ["cc", "-O2", "-o", built / "send_loop", "send_loop.c"]),
        (".", ["npm", "install", "--silent"]),
        (".", [sys.executable, "-m", "venv", built / "venv"]),
        (".", [built / "venv/bin/pip", "install", "-q", "-r", "requirements.txt"]),
        ("centrifuge", ["go", "build", "-o", built / "centrifuge"]),
    ):
        subprocess.run(command, cwd=PEERS / folder, env=environment, check=True)
    return {
        "a bare send() loop in C": ([built / "send_loop"], plain),
        "uWebSockets": ([built / "venv/bin/python", PEERS / "uwebsockets.py"], plain),
        "Colyseus": ([node / "node", PEERS / "colyseus.js"], colyseus),
        "Centrifuge": ([built / "centrifuge"], centrifuge),
        "Socket.IO": ([node / "node", PEERS / "socket_io.js"], socket_io),
    }


def plain(url, number, http):
    return connected(f"{url}/", number)


def socket_io(url, number, http):
    def answer(payload):
        return {b"0": (b"40", TEXT), b"2": (b"3", TEXT)}.get(payload[:1])

    return connected(f"{url}/socket.io/?EIO=4&transport=websocket", number, answer=answer)


def centrifuge(url, number, http):
    # A command of 4 bytes: id 1, and an empty connect. An empty one is a ping, and its answer.
    options = {"greeting": [b"\x04\x08\x01\x22\x00"], "answer": lambda p: p == b"\0" and (p,)}
    return connected(f"{url}/", number, "centrifuge-protobuf", **options)


async def colyseus(url, number, http):
    async with http.post(f"{url}/matchmake/joinOrCreate/table", json={}) as reserved:
        seat = await reserved.json()
    place = f"{url}/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}"
    return await connected(place, number, answer=lambda payload: payload[0] == 10 and (b"\x0a",))


async def fan_out(rig):
    peers = build_peers()
    own, kib, size, period_ms = await ours(rig)
    yield f"{SOCKETS:,} sockets, {size} bytes every {period_ms} ms\n"
    yield "| Server | Deliveries per CPU-second | Jiule's ratio | KiB per socket |"
    yield "|---|---|---|---|"
    yield f"| Jiule | {spread(own)} | | {kib:.1f} |"
    for name, (command, open_socket) in peers.items():
        port, environment = free_port(), {**os.environ, "NODE_ENV": "production"}
        peer = Child([*command, str(port), str(size), str(period_ms)], environment=environment)
        try:
            await until_listening(peer, port, name)
            async with aiohttp.ClientSession() as http:
                url = f"http://127.0.0.1:{port}"
                rates, kib, *_ = await measure(
                    peer.process.pid, partial(open_socket, url, http=http)
                )
        finally:
            await peer.stop(1)
        ratio = statistics.median(own) / statistics.median(rates)
        yield f"| {name} | {spread(rates)} | {ratio:.2f} | {kib:.1f} |"
