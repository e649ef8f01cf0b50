"""The WebSocket itself, byte by byte."""

import asyncio
import gc
import json

import pytest
from websockets.frames import Frame, Opcode

from jiule.gateway.play.connection import Close, Connection
from jiule.gateway.play.reader import Reader
from tests.harness.play import Socket, coins, fresh, json_bet
from tests.harness.site import room
from tests.harness.waiting import until

UPGRADE = (
    b"GET /v1/play HTTP/1.1\r\nHost: here\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: jiule.v1.json\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
)


def frame(opcode, data, fin=True, mask=True):
    return Frame(opcode, data, fin).serialize(mask=mask)


def text(**request):
    return frame(Opcode.TEXT, json.dumps(request).encode())


def connection_of(player_id):
    found = (one for one in gc.get_objects() if type(one) is Connection)
    return next((one for one in found if one.player_id == player_id), None)


@pytest.fixture(scope="module")
async def site(module_site):
    """Tests here walk the heap, on the gateway's own loop.

    With what earlier tests left on it, that takes so long that the gateway turns newcomers away.
    """
    gc.freeze()
    yield await (await module_site(rooms=[room(), room("quick", 0.05, 0.05, 0.05)])).launch()
    gc.unfreeze()


@pytest.fixture
async def raw(site):
    reader, writer = await asyncio.open_connection("127.0.0.1", site.gateway.port)
    writer.write(UPGRADE)
    # The key and its answer are the example of RFC 6455.
    assert b"s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in await reader.readuntil(b"\r\n\r\n")
    yield reader, writer
    writer.transport.abort()


async def test_a_message_may_come_in_fragments_and_a_byte_at_a_time(raw):
    (reader, writer), whole = raw, '{"id": 7, "x": "九", "ping": {}}'.encode()
    split = whole.index("九".encode()) + 1
    pieces = frame(Opcode.TEXT, whole[:split], False) + frame(Opcode.PING, b"hi")
    for byte in pieces + frame(Opcode.CONT, whole[split:]):
        writer.write(bytes([byte]))
        await asyncio.sleep(0)
    assert await reader.readexactly(4) == b"\x8a\x02hi"
    assert b'"id":7,"outcome":"OUTCOME_ACCEPTED"' in await reader.readuntil(b"}}")


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (frame(Opcode.CLOSE, (1000).to_bytes(2)), 1000),
        (frame(Opcode.TEXT, b"{}", mask=False), 1002),
        (frame(Opcode.CONT, b"{}"), 1002),
        (frame(Opcode.TEXT, b"\xff"), 1007),
        (frame(Opcode.TEXT, b" " * 5000, False) + frame(Opcode.CONT, b" " * 5000), 1009),
    ],
    ids=["goodbye", "unmasked", "no first fragment", "not UTF-8", "too long in fragments"],
)
async def test_a_socket_ends_with_a_code_that_says_why(raw, sent, code):
    reader, writer = raw
    writer.write(sent)
    answer = await reader.read()
    assert (answer[0], int.from_bytes(answer[2:4])) == (0x88, code)


async def test_requests_sent_just_before_closing_are_still_done(site, raw):
    player, (reader, writer) = await site.player("t"), raw
    round = (await fresh(player)).round
    bets = b"".join(text(id=id, bet=json_bet(round)) for id in range(20))
    hello = text(hello={"token": player.session.token})
    writer.write(hello + bets + frame(Opcode.CLOSE, b""))
    await reader.read()
    assert sum((await player.wait_for_result("t", round)).stakes) == 2000
    assert (await coins(player))[1] == 0


async def test_what_a_closed_socket_left_waiting_is_dropped_when_its_session_ends(site, raw):
    session, (_, writer) = (await site.ask("POST", "/v1/guests", {}))[1], raw
    before = await site.gateway.metric("jiule_bets_total")
    joins = text(join={"tableId": "t"}) * 1200
    writer.write(text(hello={"token": session["token"]}) + joins + text(bet=json_bet(1)))
    connection = await until(lambda: connection_of(session["playerId"]))
    writer.close()
    await until(lambda: not connection.open)
    connection.close(Close.TOKEN_ENDED)
    await until(lambda: not connection.listeners and connection.sent_away)
    assert await site.gateway.metric("jiule_bets_total") == before


async def test_a_peer_that_stops_sending_and_never_reads_is_let_go(site, raw):
    session, (_, writer) = (await site.ask("POST", "/v1/guests", {}))[1], raw
    writer.write(text(hello={"token": session["token"]}) + text(join={"tableId": "t"}))
    connection = await until(lambda: connection_of(session["playerId"]))
    await until(lambda: connection.listeners)
    writer.transport.pause_reading()
    while connection.transport.get_write_buffer_size() < 500_000:
        connection.send_ready(b"." * 50_000)
    writer.write_eof()
    await until(lambda: not connection.listeners, 10)


async def test_a_socket_that_says_goodbye_frees_its_place_at_once(new_site):
    site = await (await new_site(limits={"connections_per_player": 1})).launch()
    token = (socket := await Socket.as_guest(site, "t")).session["token"]
    for _ in range(3):
        await socket.ws.close()
        socket = await Socket.open(site, token)
    assert await site.gateway.metric("jiule_players") == 1


async def test_closed_sockets_are_freed_without_a_collection_of_garbage(site):
    def held():
        return {id(one) for one in gc.get_objects() if type(one) in (Connection, Reader)}

    gc.disable()
    try:
        before = held()
        for number in range(6):
            socket = await Socket.as_guest(site, "quick")
            await socket.ask(bet=json_bet(1, "quick"))
            if number % 2:
                socket.ws._response.connection.transport.abort()
            await socket.ws.close()
        await until(lambda: held() <= before)
    finally:
        gc.enable()
