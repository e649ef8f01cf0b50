"""Tokens as real identity providers make them."""

import json
import time

import jwt
import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa

from jiule.local.children import free_port
from tests.harness.command import jiule

RSA = rsa.generate_private_key(65537, 2048)
KEYS = {
    "RS256": RSA,
    "PS512": RSA,
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "ES512": ec.generate_private_key(ec.SECP521R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
    "Ed25519": ed25519.Ed25519PrivateKey.generate(),
    "Ed448": ed448.Ed448PrivateKey.generate(),
}


class Provider:
    """It gives all its keys one id, and turns away the user agents of Python's libraries."""

    def __init__(self):
        self.keys, self.port, self.is_up = dict(KEYS), free_port(), True
        url = f"http://127.0.0.1:{self.port}/"
        self.settings = {"issuer": "https://id.test", "audience": "table", "jwks_url": url}

    async def serve(self, request):
        if not self.is_up or not request.headers["User-Agent"].startswith("jiule/"):
            return web.Response(status=403 if self.is_up else 502)
        listed = [
            jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True) | {"alg": name}
            for name, key in self.keys.items()
        ]
        unusable = [None, {"kty": "AKP", "alg": "ML-DSA-44"}]
        return web.json_response({"keys": [*unusable, *({**one, "kid": "one"} for one in listed)]})

    def token(self, algorithm="ES256", headers=None, **more):
        claims = {"iss": "https://id.test", "aud": "table", "sub": "u", "exp": time.time() + 600}
        headers = {"kid": "one"} if headers is None else headers
        return jwt.encode(claims | more, self.keys[algorithm], algorithm, headers)


@pytest.fixture
async def provider():
    provider, app = Provider(), web.Application()
    app.router.add_get("/", provider.serve)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", provider.port).start()
    yield provider
    await runner.cleanup()


@pytest.fixture
async def ask(new_site, provider):
    async def start(**more):
        site = await new_site(accounts={"external": provider.settings | more})
        await site.launch()
        return lambda token: site.ask("GET", "/v1/me", token=token)

    return start


async def test_ordinary_tokens_are_accepted_and_a_replaced_key_is_picked_up(ask, provider):
    me, now = await ask(), time.time()
    tokens = [provider.token(name) for name in KEYS]
    tokens += [provider.token(nbf=now + 3, iat=now + 3), provider.token(headers={})]
    tokens += [provider.token(aud=["account", "table"]), provider.token(sub=7, jti=8)]
    assert [(await me(one))[0] for one in tokens] == [200] * len(tokens)

    old, provider.keys["ES256"] = provider.token(), ec.generate_private_key(ec.SECP256R1())

    assert (await me(provider.token()))[0] == 200
    assert (await me(old))[0] == 401


async def test_the_log_and_the_command_name_the_cause(ask, provider, logged, tmp_path):
    me, file = await ask(), tmp_path / "settings.json"
    file.write_text(json.dumps({"accounts": {"external": provider.settings}}))

    async def said_of(token):
        return await jiule("config", "check-token", file, given=f"{token}\n".encode())

    def causes():
        return [one["cause"] for one in logged if one["event"] == "token check failed"]

    for token, cause in (
        (provider.token(aud="shop"), "its aud is 'shop', and should be 'table'"),
        (provider.token(iss="https://id.test/"), "its iss is 'https://id.test/'"),
        (provider.token(nbf=time.time() + 500), "its nbf is over 60 s ahead"),
        (provider.token(headers={"kid": "two"}), "no key with its kid"),
    ):
        for _ in range(2):
            status, problem = await me(token)
        assert (status, problem["detail"]) == (401, "The token is not valid.")
        assert sum(cause in one for one in causes()) == 1
        said = await said_of(token)
        assert (said.code, cause in said.out) == (1, True), said
    assert (await said_of(provider.token())).out.startswith("accepted: the sub 'u', with no name")

    assert "8000 fit" in (await said_of(provider.token(groups=["a group"] * 999))).out

    provider.is_up = False
    assert "502" in (await said_of(provider.token())).err

    assert (await me(provider.token(headers={"kid": "two"})))[0] == 503
    assert "cannot be fetched" in causes()[-1]
    assert (await me(provider.token()))[0] == 200


@pytest.mark.parametrize(("claim", "shown"), [("nickname", "阿福"), ("", "玩家"), (None, "玩家")])
async def test_the_operator_chooses_the_names_claim(ask, provider, claim, shown):
    me = await ask(name_claim=claim)
    _, mine = await me(provider.token(name="张建国", nickname="阿福"))
    assert mine["player"]["name"].startswith(shown)
