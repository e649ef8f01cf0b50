"""States delivered per CPU-second, and memory per socket, beside the peers."""

import asyncio
import os
import statistics
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import aiohttp

from bench.figures import spread
from bench.rig import cpu_seconds, memory
from jiule.load.sockets import TEXT, LightSocket
from jiule.local.children import Child, free_port, until_listening
from jiule.local.programs import NODE, cache_folder, installed
from jiule.v1 import play_pb2
from tests.harness.site import room

PEERS = Path(__file__).parent / "peers"
SOCKETS = 5000
TABLE = "MARK"
WINDOW_SECONDS = 3


class Counting(LightSocket):
    def __init__(self, audience, greeting=(), answer=None):
        self.audience, self.greeting, self.answer = audience, greeting, answer
        self.ready = asyncio.Event()

    def opened(self):
        for payload in self.greeting:
            self.send(payload)

    def message(self, payload):
        if b"MARK" in payload:
            self.audience.count += 1
            self.audience.size += len(payload)
            self.ready.set()
        elif self.answer and (reply := self.answer(payload)):
            self.send(*reply)


class Audience:
    """One server's sockets, and what they have received."""

    def __init__(self, pid, url):
        self.pid, self.url, self.sockets = pid, url, []
        self.count = self.size = self.kib = 0

    async def connect(self, path, number, subprotocol="", **options):
        self.sockets.append(socket := Counting(self, **options))
        await socket.connect(self.url + path, subprotocol, number)
        await socket.ready.wait()

    async def fill(self, open_socket, warm=200):
        """The first sockets warm the server up, and are left out of its memory."""

        async def usher(numbers):
            for number in numbers:
                await open_socket(self, number)

        async with asyncio.timeout(120):
            for numbers in (iter(range(warm)), iter(range(warm, SOCKETS))):
                before = memory(self.pid)
                await asyncio.gather(*(usher(numbers) for _ in range(200)))
        await asyncio.sleep(2)
        self.kib = (memory(self.pid) - before) / (SOCKETS - warm) / 1024

    async def rate(self):
        """Deliveries per CPU-second."""
        used, count = cpu_seconds(self.pid), self.count
        await asyncio.sleep(WINDOW_SECONDS)
        return (self.count - count) / (cpu_seconds(self.pid) - used)

    def leave(self):
        for one in self.sockets:
            one.hang_up()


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
        "the same loop in Python": ([sys.executable, PEERS / "send_loop.py"], plain),
        "uWebSockets": ([built / "venv/bin/python", PEERS / "uwebsockets.py"], plain),
        "Colyseus": ([node / "node", PEERS / "colyseus.js"], colyseus),
        "Centrifuge": ([built / "centrifuge"], centrifuge),
        "Socket.IO": ([node / "node", PEERS / "socket_io.js"], socket_io),
    }


def jiule(audience, number, tokens):
    frames = {"hello": {"token": tokens[number]}}, {"join": {"table_id": TABLE}}
    greeting = [play_pb2.ClientFrame(**one).SerializeToString() for one in frames]
    return audience.connect("/v1/play", number, "jiule.v1.proto", greeting=greeting)


def plain(audience, number, http):
    return audience.connect("/", number)


def socket_io(audience, number, http):
    def answer(payload):
        return {b"0": (b"40", TEXT), b"2": (b"3", TEXT)}.get(payload[:1])

    return audience.connect("/socket.io/?EIO=4&transport=websocket", number, answer=answer)


def centrifuge(audience, number, http):
    # A command of 4 bytes: id 1, and an empty connect. An empty one is a ping, and its answer.
    options = {"greeting": [b"\x04\x08\x01\x22\x00"], "answer": lambda p: p == b"\0" and (p,)}
    return audience.connect("/", number, "centrifuge-protobuf", **options)


async def colyseus(audience, number, http):
    async with http.post(f"{audience.url}/matchmake/joinOrCreate/table", json={}) as reserved:
        seat = await reserved.json()
    path = f"/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}"
    await audience.connect(path, number, answer=lambda payload: payload[0] == 10 and (b"\x0a",))


@asynccontextmanager
async def audience_of(name, command, open_socket, size, period_ms):
    port, environment = free_port(), {**os.environ, "NODE_ENV": "production"}
    peer = Child([*command, str(port), str(size), str(period_ms)], environment=environment)
    audience = Audience(peer.process.pid, f"http://127.0.0.1:{port}")
    try:
        await until_listening(peer, port, name)
        async with aiohttp.ClientSession() as http:
            await audience.fill(partial(open_socket, http=http))
        yield audience
    finally:
        audience.leave()
        await peer.stop(1)


async def fan_out(rig):
    """Each peer runs in the same seconds as Jiule, since a shared machine's speed wanders."""
    peers = build_peers()
    # Short phases, so that states come often from the real table.
    async with rig.site(SOCKETS, rooms=[room(TABLE, 0.25, 0.25, 0.25)]) as site:
        ours = Audience(site.gateway.child.process.pid, site.url)
        await ours.fill(partial(jiule, tokens=site.tokens))
        ours.count = ours.size = 0
        await asyncio.sleep(WINDOW_SECONDS)
        size = ours.size // ours.count
        period_ms = round(1000 * SOCKETS * WINDOW_SECONDS / ours.count)
        yield f"{SOCKETS:,} sockets, {size} bytes every {period_ms} ms"
        yield f"Jiule: {ours.kib:.1f} KiB per socket\n"
        yield "| Peer | Its deliveries per CPU-second | Jiule's | Ratio | Its KiB per socket |"
        yield "|---|---|---|---|---|"
        for name, (command, open_socket) in peers.items():
            async with audience_of(name, command, open_socket, size, period_ms) as theirs:
                pairs = [await asyncio.gather(theirs.rate(), ours.rate()) for _ in range(5)]
            rates = " | ".join(f"{statistics.median(one):,.0f}" for one in zip(*pairs, strict=True))
            ratios = spread([own / other for other, own in pairs], digits=2)
            yield f"| {name} | {rates} | {ratios} | {theirs.kib:.1f} |"
        ours.leave()
