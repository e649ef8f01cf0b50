"""What the client makes of redirects, and of answers that are not a Jiule server's."""

from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from yarl import URL

from jiule.client import Client, redirects
from jiule.client.web import WebError, new_session, request
from tests.harness.stand_in import serving

STATUSES = 301, 302, 303, 307, 308


@pytest.fixture
async def servers():
    """Both redirect /STATUS/here/… and /STATUS/there/…, and note whatever else they are sent."""
    heard = []

    async def answer(asked):
        _, status, *rest = asked.raw_path.split("/", 3)
        if status.isdecimal():
            base = {"here": "", "there": there, "login": "/login?next="}.get(rest[0])
            place = asked.raw_path if base is None else f"{base}/{rest[1]}"
            return web.Response(
                status=int(status), headers={"Location": place.partition("?next")[0]}
            )
        token = asked.headers.get("Authorization")
        heard.append((asked.method, asked.raw_path, await asked.text(), token))
        return web.json_response({})

    async with serving(answer) as here, serving(answer) as there, new_session() as http:
        yield SimpleNamespace(here=here, there=there, heard=heard, http=http)


@pytest.mark.parametrize("status", STATUSES)
async def test_a_post_is_sent_on_as_it_was_or_not_at_all(servers, status):
    asking = request(servers.http, "POST", f"{servers.here}/{status}/here/v1/x", {"a": 1}, "t")
    if status in (307, 308):
        await asking
        assert servers.heard == [("POST", "/v1/x", '{"a": 1}', "Bearer t")]
    else:
        with pytest.raises(WebError, match=f"{status} redirect to '{servers.here}/v1/x'"):
            await asking
        assert servers.heard == []


@pytest.mark.parametrize("status", STATUSES)
async def test_only_a_public_request_goes_on_to_another_server(servers, status):
    url = f"{servers.here}/{status}/there/v1/x?a=1"
    for private in (("GET", url, None, "token"), ("POST", url, {"refreshToken": "r"})):
        with pytest.raises(WebError, match=f"is at '{servers.there}', give that address"):
            await request(servers.http, *private)
    with pytest.raises(aiohttp.ClientError, match="redirect"):
        await servers.http.ws_connect(url)
    await request(servers.http, "GET", url)
    assert servers.heard == [("GET", "/v1/x?a=1", "", None)]


@pytest.mark.parametrize(("where", "said"), [("login", "/login'"), ("again", "without end")])
async def test_a_redirect_to_something_else_is_named(servers, where, said):
    with pytest.raises(WebError, match=said):
        await request(servers.http, "GET", f"{servers.here}/302/{where}/v1/x")
    assert servers.heard == []


@pytest.mark.parametrize(
    ("target", "headers", "is_followed"),
    [
        ("https://play.example/v1/guests", {}, True),
        ("https://play.example/v1/guests", {"Authorization": "Bearer t"}, False),
        ("https://play.example:8443/v1/guests", {}, False),
        ("https://other.example/v1/guests", {}, False),
    ],
)
def test_a_sign_up_may_move_to_https_on_the_same_host(target, headers, is_followed):
    asked = SimpleNamespace(
        method="POST", url=URL("http://play.example/v1/guests"), headers=headers
    )
    assert redirects._is_safe(asked, 308, URL(target)) == is_followed


@pytest.mark.parametrize("body", ["", "<html>", "[]", "null", "{}", '{"token": "theirs"}'])
async def test_another_services_answer_is_no_session(body):
    async def answer(_):
        return web.Response(text=body)

    async with serving(answer) as url:
        with pytest.raises(WebError, match="not part of a Jiule server"):
            await Client.guest(url)
