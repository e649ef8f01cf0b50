import asyncio
import secrets
import time

import jwt
import pytest
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from jiule.local.children import free_port
from tests.harness.play import Socket, coins
from tests.harness.site import GRANT
from tests.harness.staff import do
from tests.harness.waiting import until

KEY = ec.generate_private_key(ec.SECP256R1())
PUBLIC_PEM = KEY.public_key().public_bytes(
    serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
)
ISSUER = {"issuer": "https://site.example", "audience": "table"}
LOGIN = {"username": "小明88", "password": "correct horse"}


def external(key=KEY, algorithm="ES256", kid="one", **changes):
    claims = {"iss": ISSUER["issuer"], "aud": "table", "sub": "u1", "exp": int(time.time()) + 600}
    claims = {name: value for name, value in {**claims, **changes}.items() if value is not None}
    return jwt.encode(claims, key, algorithm, {"kid": kid})


@pytest.fixture(scope="module")
async def site(module_site):
    issuer = {**ISSUER, "public_key": PUBLIC_PEM.decode(), "name_claim": "name"}
    accounts = {"external": issuer, "guests": True, "passwords": True}
    return await (
        await module_site(starting_coins=GRANT, accounts=accounts, replicas={"gateway": 2})
    ).launch()


async def me(site, token):
    return await site.ask("GET", "/v1/me", token=token)


async def test_a_guest_takes_a_password_and_keeps_the_coins(site):
    _, guest = await site.ask("POST", "/v1/guests", {"name": "甲"})
    assert (await site.ask("PUT", "/v1/me/password", LOGIN, guest["token"]))[0] == 204
    assert (await site.ask("POST", "/v1/accounts", LOGIN))[0] == 409
    assert (await site.ask("POST", "/v1/sessions", {**LOGIN, "password": "wrong"}))[0] == 401
    _, session = await site.ask("POST", "/v1/sessions", LOGIN)
    _, mine = await me(site, session["token"])
    assert (mine["player"]["playerId"], mine["available"]) == (guest["playerId"], str(GRANT))
    (row,) = await site.sql("SELECT password_hash FROM jiule_gateway.players WHERE username > ''")
    assert row[0].startswith("$argon2id$")

    elsewhere = await Socket.open(site, guest["token"], site.urls[1])
    change = {"password": "battery staple", "current": "wrong"}
    assert (await site.ask("PUT", "/v1/me/password", change, session["token"]))[0] == 403
    change["current"] = LOGIN["password"]
    assert (await site.ask("PUT", "/v1/me/password", change, session["token"]))[0] == 204
    assert await elsewhere.close_code() == 4401
    assert [(await me(site, one["token"]))[0] for one in (guest, session)] == [401, 200]


async def test_signing_out_revokes_the_token_the_refresh_token_and_the_socket(site):
    socket = await Socket.as_guest(site, url=site.urls[1])
    session = socket.session
    assert (await site.ask("DELETE", "/v1/sessions/current", token=session["token"]))[0] == 204
    assert await socket.close_code() == 4401
    assert (await me(site, session["token"]))[0] == 401
    assert (await site.ask("POST", "/v1/sessions/refresh", session))[0] == 401


async def test_a_username_with_marks_registers_and_one_stored_by_a_release_stays_its_owners(site):
    async def status_of(path, username):
        return (await site.ask("POST", f"/v1/{path}", {**LOGIN, "username": username}))[0]

    assert [await status_of(path, "किरण") for path in ("accounts", "sessions")] == [200, 200]
    # No new username may have a tatweel.
    await site.sql("UPDATE jiule_gateway.players SET username = 'عـلي' WHERE username = 'किरण'")
    assert [await status_of(path, "عـلي") for path in ("accounts", "sessions")] == [422, 200]


@pytest.mark.parametrize("key", ["token", "refreshToken"])
async def test_a_suspended_player_signs_out_here_or_everywhere_and_stays_so(site, key):
    login = {**LOGIN, "username": f"out-{key}"}
    paths = "accounts", "sessions", "sessions"
    first, second, third = [(await site.ask("POST", f"/v1/{one}", login))[1] for one in paths]
    player = f"players/{first['playerId']}"
    await do(site, f"{player}/suspend")
    wrong = first["refreshToken"][:25] + "0" * 64
    assert (await site.ask("DELETE", "/v1/sessions", token=wrong))[0] == 401
    assert (await site.ask("DELETE", "/v1/sessions/current", token=first[key]))[0] == 204
    assert (await site.ask("DELETE", "/v1/sessions", token=first[key]))[0] == 401
    assert (await site.ask("POST", "/v1/sessions/refresh", second))[0] == 403
    assert (await site.ask("DELETE", "/v1/sessions", token=second[key]))[0] == 204
    await do(site, f"{player}/reinstate")
    for session in (first, second, third):
        assert (await me(site, session["token"]))[0] == 401
        assert (await site.ask("POST", "/v1/sessions/refresh", session))[1][
            "reason"
        ] == "signed_out"


async def test_a_new_name_in_a_token_shows_at_every_gateway_and_an_old_socket_does_not_undo_it(
    site,
):
    old = await Socket.open(site, external(sub="renamed", name="旧名"), site.urls[1])
    await old.ask(join={"tableId": "t", "withCrowd": True})
    await me(site, external(sub="renamed", name="新名"))
    await old.next("crowd", lambda one: "新名" in str(one))
    await me(site, external(sub="renamed", name="再改"))
    await old.next("player", lambda one: one["name"] == "再改")


async def test_a_token_is_refreshed_on_a_live_socket_and_one_that_is_not_ends_it(new_site):
    site = await (await new_site(accounts={"token_seconds": 4})).launch()
    client, idle = await site.player("t"), await Socket.as_guest(site)
    first = client.session.token
    assert await idle.close_code() == 4401
    await until(lambda: client.session.token != first)
    assert (await coins(client), client._link.connections) == ((GRANT, 0), 1)


async def test_an_operators_player_gets_no_grant_and_the_name_in_the_token(site):
    socket = await Socket.open(site, external(name="王五"))
    _, mine = await me(site, external(name="王五"))
    assert (mine["available"], mine["player"]["name"]) == ("0", "王五")
    assert socket.frames[0]["welcome"]["player"] == mine["player"]
    assert (await site.ask("PUT", "/v1/me/password", LOGIN, external()))[0] == 403


@pytest.mark.parametrize(
    "changes",
    [
        {"exp": 1},
        {"exp": None},
        {"aud": "other"},
        {"iss": "other"},
        {"sub": None},
        {"key": None, "algorithm": "none"},
        {"key": secrets.token_bytes(32), "algorithm": "HS256"},
        {"key": ec.generate_private_key(ec.SECP256R1())},
    ],
)
async def test_a_token_that_is_expired_unsigned_or_someone_elses_is_refused(site, changes):
    assert (await me(site, external(**changes)))[0] == 401
    socket = await Socket.open(site)
    assert (await socket.ask(hello={"token": external(**changes)}))[
        "refusal"
    ] == "REFUSAL_BAD_TOKEN"


async def test_a_socket_cannot_become_another_player(site):
    socket = await Socket.as_guest(site)
    assert (await socket.ask(hello={"token": external()}))["refusal"] == "REFUSAL_BAD_TOKEN"


async def test_keys_from_a_jwks_and_guests_and_passwords_turned_off(new_site):
    async def keys(_):
        jwk = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        return web.json_response({"keys": [{**jwk, "kid": "one"}]})

    app, port = web.Application(), free_port()
    app.router.add_get("/", keys)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    issuer = {**ISSUER, "jwks_url": f"http://127.0.0.1:{port}/", "starting_grant": True}
    site = await new_site(starting_coins=GRANT, accounts={"external": issuer, "passwords": False})
    site.stack.push_async_callback(runner.cleanup)
    await site.launch()
    firsts = await asyncio.gather(*(me(site, external()) for _ in range(5)))
    assert {mine["available"] for _, mine in firsts} == {str(GRANT)}
    assert (await me(site, external(kid="unknown")))[0] == 401
    for path in ("guests", "accounts", "sessions"):
        assert (await site.ask("POST", f"/v1/{path}", LOGIN))[0] == 403


async def test_keys_rotate_without_signing_anyone_out_and_no_secret_is_logged(new_site, logged):
    site = await (await new_site()).launch()
    _, session = await site.ask("POST", "/v1/accounts", LOGIN)
    old = site.environment["JIULE_TOKEN_KEYS"]
    for ring, status in ((f"{'1' * 64},{old}", 200), ("1" * 64, 401)):
        await site.gateway.stop()
        site.environment["JIULE_TOKEN_KEYS"] = ring
        await site.gateway.launch()
        assert (await me(site, session["token"]))[0] == status
    _, renewed = await site.ask("POST", "/v1/sessions/refresh", session)
    assert (await me(site, renewed["token"]))[0] == 200
    seen = repr(logged) + "".join([await one.metrics_text() for one in site.everyone])
    keys = [value for name, value in site.environment.items() if name.endswith("KEYS")]
    hidden = [*keys, old, LOGIN["password"], session["token"], session["refreshToken"]]
    assert [secret for secret in hidden if secret in seen] == []


async def test_a_rare_character_is_kept_and_a_tokens_unusable_name_is_logged(site, logged):
    name = "王\U0002ebf0"
    _, guest = await site.ask("POST", "/v1/guests", {"name": name})
    for token in (guest["token"], external(sub="rare", name=name)):
        assert (await me(site, token))[1]["player"]["name"] == name
    for _ in range(2):
        _, mine = await me(site, external(sub="rare", name="官方"))
        assert mine["player"]["name"].startswith("玩家")
    assert [one["event"] for one in logged].count("name not used") == 1
