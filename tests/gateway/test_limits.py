"""Each limit at its edge and far past it, while ordinary players play on."""

import asyncio
import itertools
import json
import time
from contextlib import suppress

import aiohttp
import psutil
import pytest

from jiule.local.children import Child, free_port, until_listening
from tests.harness.crowd import playing
from tests.harness.play import Socket, json_bet
from tests.harness.site import room
from tests.harness.tools import tool
from tests.harness.waiting import until

ADDRESSES = itertools.count(1)
LIMITS = {
    "frame_bytes": 1024,
    "body_bytes": 1024,
    "messages_per_second": 20,
    "message_burst": 100,
    "sign_ups_per_minute": 5,
    "sign_ins_per_name_per_minute": 3,
    "connections_per_address": 6,
    "connections_per_player": 2,
    "tables_per_connection": 2,
    "hello_seconds": 2,
    "page_size": 20,
}


@pytest.fixture(scope="module")
async def site(module_site, kafka):
    rooms = [room(betting=1), room("more", tables=3)]
    web = {"trusted_proxies": ["127.0.0.1"], "allowed_origins": ["https://friend.example"]}
    site = await (await module_site(kafka=kafka, rooms=rooms, limits=LIMITS, web=web)).launch()
    gateway = psutil.Process(site.gateway.child.process.pid)
    # A limit that let memory run away would end the gateway, and the players would notice.
    gateway.rlimit(psutil.RLIMIT_DATA, (gateway.memory_info().data + (200 << 20),) * 2)
    async with playing(site):
        yield site
    assert site.gateway.child.running


@pytest.fixture
def visitor(site):
    """Comes through the listed proxy, from an address of its own."""
    headers = {"X-Forwarded-For": f"198.51.100.1, 10.0.0.{next(ADDRESSES)}"}

    class Visitor:
        async def ask(*arguments, **options):
            return await site.ask(*arguments, headers=headers, **options)

        async def open(token=None):
            return await Socket.open(site, token, headers=headers)

        async def guest():
            return (await Visitor.ask("POST", "/v1/guests", {}))[1]["token"]

    return Visitor


def padded(size):
    text = json.dumps({"id": 1, "ping": {}})
    return text + " " * (size - len(text))


@pytest.mark.parametrize("size", [1025, 20 << 20])
async def test_frame_size(visitor, size):
    socket = await visitor.open(await visitor.guest())
    await socket.ws.send_str(padded(1024))
    assert (await socket.next("reply"))["outcome"] == "OUTCOME_ACCEPTED"
    with suppress(ConnectionError):
        await socket.ws.send_str(padded(size))
    assert await socket.close_code() in ((1009,) if size < 2000 else (1009, 1006))


async def test_body_size(visitor):
    sizes = 1024, 1025, 900_000
    answers = [await visitor.ask("POST", "/v1/guests", data=padded(size)) for size in sizes]
    assert [status for status, _ in answers] == [200, 413, 413]


async def test_json_depth(visitor):
    for depth, status in ((8, 200), (9, 400), (500, 400)):
        body = '{"x":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
        assert (await visitor.ask("POST", "/v1/guests", data=body))[0] == status


async def test_a_burst_is_served_more_is_told_to_wait_and_a_flood_is_cut(visitor):
    socket = await visitor.open(await visitor.guest())
    for id in range(170):
        await socket.ws.send_json({"id": id, "ping": {}})
    replies = [await socket.next("reply") for _ in range(170)]
    assert {reply["outcome"] for reply in replies[:100]} == {"OUTCOME_ACCEPTED"}
    assert any(reply["retryAfterMs"] for reply in replies[100:])
    with suppress(ConnectionError):
        for _ in range(50_000):
            await socket.ws.send_json({"id": 1, "bet": json_bet(1, amount="1")})
    assert await socket.close_code() in (1008, 1006)


async def test_connections_per_player_and_per_address(visitor):
    token = await visitor.guest()
    await visitor.open(token), await visitor.open(token)
    third = await visitor.open()
    assert (await third.ask(hello={"token": token}))["refusal"] == "REFUSAL_TOO_MANY_CONNECTIONS"
    tried = await asyncio.gather(*(visitor.open() for _ in range(60)), return_exceptions=True)
    refused = [one for one in tried if isinstance(one, aiohttp.WSServerHandshakeError)]
    assert (len(refused), {one.status for one in refused}) == (57, {429})


async def test_time_to_say_hello(visitor):
    assert await (await visitor.open()).close_code() == 4408


@pytest.mark.parametrize("force", [False, True])
async def test_tables_per_connection(visitor, force):
    """A forced exit, like one just after the close, may still be owed a result."""
    socket = await visitor.open(await visitor.guest())
    replies = [await socket.ask(join={"tableId": f"more.{number}"}) for number in (1, 2, 3)]
    assert [one["refusal"][8:] for one in replies] == [*["UNSPECIFIED"] * 2, "TOO_MANY_TABLES"]
    await socket.ask(leave={"tableId": "more.1", "force": force})
    assert (await socket.ask(join={"tableId": "more.3"}))["outcome"] == "OUTCOME_ACCEPTED"
    assert (await socket.ask(join={"tableId": "more.1"}))["refusal"][8:] == "TOO_MANY_TABLES"


async def test_a_table_that_was_bet_at_but_not_joined_frees_its_place_in_time(visitor):
    socket = await visitor.open(await visitor.guest())
    await socket.ask(join={"tableId": "more.1"}), await socket.ask(bet=json_bet(1))

    async def joined():
        await asyncio.sleep(0.1)
        return (await socket.ask(join={"tableId": "more.2"}))["outcome"] == "OUTCOME_ACCEPTED"

    assert not await joined()
    await until(joined)


async def test_page_size(visitor):
    answers = [await visitor.ask("GET", f"/v1/tables/t/rounds?limit={n}") for n in (20, 21, 10**9)]
    assert [status for status, _ in answers] == [200, 400, 400]


async def test_sign_ups_and_password_guesses(visitor):
    statuses = [(await visitor.ask("POST", "/v1/guests", {}))[0] for _ in range(40)]
    assert statuses == [200] * 5 + [429] * 35
    guess = {"username": "someone", "password": "a guess"}
    statuses = [(await visitor.ask("POST", "/v1/sessions", guess))[0] for _ in range(5)]
    assert statuses == [401] * 3 + [429] * 2


async def test_origins(site):
    for origin, status in (
        (site.url, 200),
        ("https://friend.example", 200),
        ("https://x.example", 403),
    ):
        assert (await site.ask("GET", "/v1/tables", headers={"Origin": origin}))[0] == status
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await Socket.open(site, origin="https://x.example")


async def test_a_forwarded_address_is_not_believed_from_a_stranger(new_site):
    site = await (await new_site(limits={"sign_ups_per_minute": 2})).launch()
    forged = [{"X-Forwarded-For": f"10.0.0.{number}, 203.0.113.7"} for number in range(3)]
    statuses = [(await site.ask("POST", "/v1/guests", headers=one))[0] for one in forged]
    assert statuses == [200, 200, 429]


async def test_requests_and_sign_ins_by_address(new_site):
    site = await (
        await new_site(limits={"requests_per_second": 1, "sign_ins_per_minute": 2})
    ).launch()
    guesses = [{"username": f"user{number}", "password": "a guess"} for number in range(3)]
    assert [(await site.ask("POST", "/v1/sessions", one))[0] for one in guesses] == [401, 401, 429]
    statuses = [(await site.ask("GET", "/v1/config"))[0] for _ in range(100)]
    assert (statuses[:7], statuses.count(429) > 70) == ([200] * 7, True)


async def test_a_gateway_whose_loop_is_late_sheds_newcomers_and_serves_the_seated(new_site):
    site = await (await new_site()).launch()
    seated = await Socket.as_guest(site, "t")

    async def hog():
        while True:
            time.sleep(0.3)  # noqa: ASYNC251
            await asyncio.sleep(0)

    async def shed():
        return (await site.ask("POST", "/v1/sessions", {}))[0] == 503

    hogging = asyncio.create_task(hog())
    try:
        await until(shed)
        assert (await seated.ask(ping={}))["outcome"] == "OUTCOME_ACCEPTED"
    finally:
        hogging.cancel()


async def test_a_full_server_sheds_newcomers_with_a_hint_and_keeps_the_seated(new_site):
    site = await (await new_site(limits={"connections": 1, "queued_bets": 5})).launch()
    seated = await Socket.as_guest(site, "t")
    with pytest.raises(aiohttp.WSServerHandshakeError) as refused:
        await Socket.open(site)
    assert (refused.value.status, refused.value.headers["Retry-After"]) == (503, "5")
    await seated.next("table", lambda table: table["round"] == "2")
    for id in range(200):
        await seated.ws.send_json({"id": id, "bet": json_bet(1)})
    outcomes = {(await seated.next("reply"))["outcome"] for _ in range(200)}
    assert outcomes == {"OUTCOME_REFUSED", "OUTCOME_RETRY"}


async def test_a_client_that_never_reads_skips_states_and_is_then_dropped(new_site):
    site = await new_site(limits={"unsent_bytes": 500_000, "message_burst": 10**6})
    async with playing(await site.launch()):
        deaf = await Socket.as_guest(site, "t")
        (wire := deaf.ws._response.connection.transport).pause_reading()

        async def pester(metric, wanted):
            with suppress(ConnectionError):
                for _ in range(40):
                    await deaf.ws.ping(b"." * 125)
            return wanted(await site.gateway.metric(metric))

        await until(lambda: pester("jiule_slow_socket_skips_total", bool))
        await until(lambda: pester("jiule_sockets", lambda count: count == 3))
        wire.abort()


async def test_compression_is_declined(site):
    socket = await Socket.open(site, compress=15)
    assert socket.ws.compress == 0


async def test_an_idle_socket_outlives_a_proxys_time_out(new_site, tmp_path):
    """Scaled down twentyfold: 1 s pings and a 3 s time-out, for 20 s and 60 s."""
    site, port = await (await new_site(limits={"ping_seconds": 1})).launch(), free_port()
    temporary = "".join(
        f"{kind}_temp_path {tmp_path};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; user root root; pid {tmp_path}/pid; events {{}}
        http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port}; location / {{
            proxy_pass {site.url}; proxy_http_version 1.1; proxy_read_timeout 3s;
            proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
            proxy_set_header Host $http_host; }} }} }}"""
    )
    nginx = Child(
        [tool("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"], log=tmp_path / "log"
    )
    site.stack.push_async_callback(nginx.stop)
    await until_listening(nginx, port, "nginx")
    url = f"http://127.0.0.1:{port}"
    socket = await Socket.as_guest(site, url=url, origin=url, autoping=False)
    for _ in range(5):
        ping = await socket.ws.receive(10)
        assert ping.type is aiohttp.WSMsgType.PING
        await socket.ws.pong(ping.data)
