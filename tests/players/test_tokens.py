import time
from hashlib import sha256

import jwt
import pytest

from jiule.players.tokens import BadToken, Claims, Tokens

KEY, OTHER = b"k" * 64, b"o" * 64


def made(key=KEY, algorithm="HS256", **changes):
    claims = {"iss": "jiule", "aud": "jiule", "sub": "p_1", "sid": "s", "exp": 2**32, **changes}
    claims = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(claims, key, algorithm, {"kid": sha256(KEY).hexdigest()[:8]})


async def test_our_own_token_is_read_with_any_of_the_keys():
    assert await Tokens([OTHER, KEY], None).read(made()) == Claims("p_1", "s", 2**32 * 1000)


@pytest.mark.parametrize(
    "token",
    [
        made(OTHER),
        made(None, "none"),
        made(algorithm="HS512"),
        made(iss="other"),
        made(aud="other"),
        made(exp=None),
        made(sub=None),
        made().rpartition(".")[0],
        made().rpartition(".")[0] + ".",
        made(sub="p_2").rpartition(".")[0] + "." + made().rpartition(".")[2],
        made() + "=",
        made() + "\ud800",
    ],
    ids=range(12),
)
async def test_nothing_else_passes_for_one(token):
    with pytest.raises(BadToken, match="not valid"):
        await Tokens([KEY], None).read(token)


async def test_it_ends_on_time():
    with pytest.raises(BadToken, match="expired"):
        await Tokens([KEY], None).read(made(exp=int(time.time())))
