import asyncio
import socket
from collections import Counter

from aiohttp import web

from jiule.runtime.process.http import serve_http
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.process.visitors import Policy
from jiule.runtime.settings.model import Settings


async def test_a_stampede_is_let_in_a_few_at_a_time():
    service = Service("gateway", Settings(), None, Addresses("", ""), Lifetime())
    turn, served = 0, Counter()

    async def count(request):
        served[turn] += 1
        return web.Response()

    app = web.Application()
    app.add_routes([web.get("/", count)])
    async with service.stack as stack:
        port = await serve_http(service, app, "127.0.0.1:0", Policy(1000))
        for _ in range(100):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            client.sendall(b"GET / HTTP/1.1\r\nHost: here\r\n\r\n")
        while served.total() < 100:
            await asyncio.sleep(0)
            turn += 1
    assert max(served.values()) <= 16
