"""Checks the JWTs of an operator's own site, and says why one is refused."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

import aiohttp
import jwt
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.identity import HEADERS
from jiule.runtime.settings.model import ExternalSettings

_EDWARDS: Final = "Ed25519", "Ed448"
"""RFC 9864's names for EdDSA on each curve. PyJWT knows only the old name."""
_ALGORITHMS: Final = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "ES256K",
    "EdDSA",
    *_EDWARDS,
]
_CLOCK_SLACK_SECONDS: Final = 60
_KEPT_SECONDS: Final = 300
_SOONEST_SECONDS: Final = 1
_PATIENT_SECONDS: Final = 30
_MAX_BYTES: Final = 256 * 1024

for _name in _EDWARDS:
    with suppress(ValueError):  # A later PyJWT may have it.
        jwt.register_algorithm(_name, jwt.get_algorithm_by_name("EdDSA"))


class Refused(Exception):
    """The cause, for the operator. It never repeats the token or its subject."""


class Issuer:
    def __init__(
        self, settings: ExternalSettings, report: Callable[[str], None] = lambda _: None
    ) -> None:
        self._report = report
        self._settings = settings
        self._keys: list[tuple[str | None, Any]] = []
        self._fetched_at = self._tried_at = float("-inf")
        self._fetching = asyncio.Lock()
        self._trouble = ""
        """Why the keys could not be fetched last time, if they could not."""
        if settings.public_key:
            try:
                self._keys = [(None, load_pem_public_key(settings.public_key.encode()))]
            except ValueError:
                raise SetupError("accounts.external.public_key: not a PEM public key") from None

    async def read(self, token: str, header: dict[str, Any]) -> dict[str, Any]:
        """Returns the claims. Raises Refused, Unavailable or jwt.ExpiredSignatureError."""
        if header.get("alg") == "HS256":
            raise Refused(
                "it is HS256, with a key not in JIULE_TOKEN_KEYS. Yours need a public key"
            )
        if header.get("alg") not in _ALGORITHMS:
            raise Refused(f"its algorithm should be one of {', '.join(_ALGORITHMS)}")
        asked_at = time.monotonic()
        is_stale = asked_at - self._fetched_at > _KEPT_SECONDS
        if (
            is_stale
            and asked_at - self._tried_at > _PATIENT_SECONDS
            and not self._fetching.locked()
        ):
            await self._fetch(asked_at)
        key_id = header.get("kid") if self._settings.jwks_url else None
        if (claims := self._verify(token, key_id)) is None:
            # The issuer may have a new key, under a new id or under the old one.
            await self._fetch(asked_at)
            claims = self._verify(token, key_id)
        if claims is not None:
            return claims
        if self._trouble:
            raise Unavailable(self._trouble)
        if self._candidates(key_id):
            raise Refused("its signature does not fit the issuer's key")
        raise Refused("the issuer lists no key with its kid")

    def _candidates(self, key_id: str | None) -> list[Any]:
        return [key for name, key in self._keys if key_id is None or name in (key_id, None)]

    def _verify(self, token: str, key_id: str | None) -> dict[str, Any] | None:
        """None if no key that we know has signed it."""
        issuer, audience = self._settings.issuer, self._settings.audience
        # The issuer's clock may be a little ahead of ours.
        options: Any = {"require": ["exp", "sub"], "verify_iat": False, "verify_nbf": False}
        # Some sites write these as numbers.
        options |= {"verify_sub": False, "verify_jti": False}
        for key in self._candidates(key_id):
            try:
                claims = jwt.decode(
                    token, key, _ALGORITHMS, options, issuer=issuer, audience=audience
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError, TypeError):
                continue
            except jwt.ExpiredSignatureError:
                raise
            except (jwt.InvalidAudienceError, jwt.InvalidIssuerError) as error:
                is_audience = isinstance(error, jwt.InvalidAudienceError)
                claim, wanted = ("aud", audience) if is_audience else ("iss", issuer)
                given = jwt.decode(token, options={"verify_signature": False}).get(claim)
                raise Refused(f"its {claim} is {given!r:.200}, and should be {wanted!r}") from None
            except jwt.PyJWTError as error:
                raise Refused(f"{error!s:.200}") from None
            return _checked(claims)
        return None

    async def _fetch(self, asked_at: float) -> None:
        """Returns after a try that ended later than `asked_at`, which many callers may share.

        Keys that are already known go on working while the issuer is away.
        """
        if (url := self._settings.jwks_url) is None:
            return
        async with self._fetching:
            if self._tried_at >= asked_at:
                return
            await asyncio.sleep(max(0, self._tried_at + _SOONEST_SECONDS - time.monotonic()))
            try:
                self._keys, self._trouble = await _keys_at(url), ""
                self._fetched_at = time.monotonic()
            except Unavailable as error:
                self._trouble = f"the issuer's keys cannot be fetched from {url}: {error}"
                self._report(self._trouble)
            self._tried_at = time.monotonic()


def _checked(claims: dict[str, Any]) -> dict[str, Any]:
    if type(claims["sub"]) is int:
        claims["sub"] = str(claims["sub"])
    if not (claims["sub"] and isinstance(claims["sub"], str)):
        raise Refused("its sub should be text that is not empty, or a whole number")
    if not isinstance(not_before := claims.get("nbf", 0), int | float):
        raise Refused("its nbf is not a number")
    if not not_before <= time.time() + _CLOCK_SLACK_SECONDS:
        raise Refused(f"its nbf is over {_CLOCK_SLACK_SECONDS} s ahead of this machine's clock")
    return claims


async def _keys_at(url: str) -> list[tuple[str | None, Any]]:
    try:
        async with (
            asyncio.timeout(3),
            aiohttp.ClientSession(headers=HEADERS, trust_env=True) as http,
        ):
            response = await http.get(url, raise_for_status=True)
            body = b""
            while part := await response.content.read(_MAX_BYTES - len(body)):
                body += part
    except (aiohttp.ClientError, OSError) as error:
        raise Unavailable(str(error) or "no answer in 3 s") from None
    try:
        listed = [one for one in json.loads(body)["keys"] if isinstance(one, dict)]
        keys = jwt.PyJWKSet(
            [one | {"alg": "EdDSA"} if one.get("kty") == "OKP" else one for one in listed]
        ).keys
    except (ValueError, TypeError, KeyError, AttributeError, jwt.PyJWTError):
        raise Unavailable("the answer is not a JWKS. Give the provider's jwks_uri") from None
    return [(key.key_id, key.key) for key in keys if key.public_key_use != "enc"]
