"""A handshake gets the same answer whether or not it goes through the HTTP server."""

import asyncio

import pytest

from jiule.gateway.play.handshakes import plain_handshake
from tests.gateway.play.test_sockets import UPGRADE
from tests.harness.waiting import until


def with_header(line):
    return UPGRADE[:-2] + line + b"\r\n\r\n"


@pytest.mark.parametrize(
    "sent",
    [
        UPGRADE[:-2],
        UPGRADE + b"\x89\x80",
        UPGRADE.replace(b"/play", b"/played"),
        UPGRADE.replace(b": 13", b": 8"),
        UPGRADE.replace(b"v1.json", b"v2.json"),
        UPGRADE.replace(b"==", b"="),
        UPGRADE.replace(b": websocket", b": h2c"),
        UPGRADE.replace(b": Upgrade", b": close"),
        with_header(b"Content-Length: 4"),
        with_header(b"Transfer-Encoding: chunked"),
        with_header("Origin: http://九".encode()),
        with_header(b" folded"),
    ],
)
def test_anything_unusual_is_left_to_the_server(sent):
    assert plain_handshake(UPGRADE, "::1").protocol == "jiule.v1.json"
    assert plain_handshake(sent, "::1") is None


@pytest.mark.parametrize("unusual", [b"", b"X-Name: \xe4\xb9\x9d\r\n"], ids=["plain", "unusual"])
async def test_origins_and_limits_hold_on_both_ways_in(new_site, unusual):
    site = await (await new_site(limits={"connections_per_address": 40})).launch()
    writers = []

    async def status(line):
        reader, writer = await asyncio.open_connection("127.0.0.1", site.gateway.port)
        writers.append(writer)
        writer.write(with_header(unusual + line))
        return int((await reader.readline()).split()[1])

    assert await status(b"Origin: http://elsewhere") == 403
    assert await status(b"Origin: http://here") == 101
    one, other = b"X-Forwarded-For: 203.0.113.1", b"X-Forwarded-For: 203.0.113.2"
    assert [await status(one) for _ in range(41)] == [101] * 40 + [429]
    assert await status(other) == 101
    charged = await site.gateway.metric("jiule_request_cost_seconds_count", request="GET /v1/play")
    assert charged == 43
    for writer in writers:
        writer.transport.abort()


async def test_idle_connections_make_way_for_plain_handshakes(new_site):
    site = await (await new_site(limits={"connections_per_address": 100})).launch()

    async def connected(sent):
        reader, writer = await asyncio.open_connection("127.0.0.1", site.gateway.port)
        writer.write(sent)
        await reader.readuntil(b"\r\n\r\n")
        return reader, writer

    idle = [await connected(b"HEAD /healthz HTTP/1.1\r\nHost: here\r\n\r\n") for _ in range(100)]
    sockets = [await connected(UPGRADE) for _ in range(50)]
    await until(lambda: sum(reader.at_eof() for reader, _ in idle) >= 50, 10)
    for _, writer in idle + sockets:
        writer.transport.abort()
