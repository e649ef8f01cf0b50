"""Signs and checks JWTs: our own with shared keys, and an operator's with public ones."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any, Final

import aiohttp
import jwt
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.settings.model import ExternalSettings

_OURS: Final = "jiule"
_OWN_ALGORITHM: Final = "HS256"
_EXTERNAL_ALGORITHMS: Final = ("RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA")
_JWKS_KEPT_SECONDS: Final = 300
_JWKS_SOONEST_SECONDS: Final = 5
_JWKS_MAX_BYTES: Final = 256 * 1024


class BadToken(Exception):
    """The message is safe to show: it never repeats the token."""


@dataclass(frozen=True, slots=True)
class Claims:
    player_id: str
    session_id: str | None
    """None for an operator's token."""
    expires_at_ms: int
    name: str | None = None
    subject: str | None = None
    """Of an operator's token. Its `player_id` is empty until the subject has been looked up."""


class Tokens:
    def __init__(self, keys: Sequence[bytes], external: ExternalSettings | None) -> None:
        self._keys = {sha256(key).hexdigest()[:8]: key for key in keys}
        self._external = _ExternalKeys(external) if external else None

    def issue(self, player_id: str, session_id: str, seconds: int) -> tuple[str, int]:
        """Returns the token, and when it expires."""
        expires = int(time.time()) + seconds
        key_id, key = next(iter(self._keys.items()))
        claims = {"iss": _OURS, "aud": _OURS, "sub": player_id, "sid": session_id, "exp": expires}
        return jwt.encode(claims, key, _OWN_ALGORITHM, {"kid": key_id}), expires * 1000

    async def read(self, token: str) -> Claims:
        try:
            # The header only picks the kind of key. Each kind has its own fixed algorithms.
            header = _header_of(token.partition(".")[0])
            if header.get("alg") == _OWN_ALGORITHM and header.get("kid") in self._keys:
                own = _decode(token, self._keys[header["kid"]], [_OWN_ALGORITHM], _OURS, _OURS)
                return Claims(own["sub"], own["sid"], own["exp"] * 1000)
            if self._external and header.get("alg") in _EXTERNAL_ALGORITHMS:
                return await self._external.read(token, header.get("kid"))
        except jwt.ExpiredSignatureError:
            raise BadToken("The token has expired.") from None
        except (jwt.PyJWTError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            pass
        raise BadToken("The token is not valid.")


@lru_cache(maxsize=16)
def _header_of(segment: str) -> dict[str, Any]:
    return jwt.get_unverified_header(f"{segment}..")


def _decode(
    token: str, key: Any, algorithms: Sequence[str], issuer: str, audience: str
) -> dict[str, Any]:
    # "Issued at" is left unchecked, or an issuer whose clock is a second ahead would be refused.
    options: Any = {"require": ["exp", "sub"], "verify_iat": False}
    return jwt.decode(token, key, algorithms, options, issuer=issuer, audience=audience)


class _ExternalKeys:
    def __init__(self, settings: ExternalSettings) -> None:
        self._settings = settings
        self._keys: dict[str | None, Any] = {}
        self._fetched_at = self._tried_at = float("-inf")
        self._fetching = asyncio.Lock()
        if settings.public_key:
            try:
                self._keys[None] = load_pem_public_key(settings.public_key.encode())
            except ValueError:
                raise SetupError("accounts.external.public_key: not a PEM public key") from None

    async def read(self, token: str, key_id: str | None) -> Claims:
        settings = self._settings
        if settings.jwks_url:
            await self._refresh(settings.jwks_url, key_id)
        key = self._keys[key_id if settings.jwks_url else None]
        claims = _decode(token, key, _EXTERNAL_ALGORITHMS, settings.issuer, settings.audience)
        if not claims["sub"]:
            raise BadToken("The token has no subject.")
        name = claims.get("name") if isinstance(claims.get("name"), str) else None
        return Claims("", None, min(int(claims["exp"]), 2**40) * 1000, name, claims["sub"])

    async def _refresh(self, url: str, key_id: str | None) -> None:
        """Keys that are already known go on working while the issuer is away."""
        known = key_id in self._keys
        stale = time.monotonic() - self._fetched_at > _JWKS_KEPT_SECONDS
        if known and (not stale or self._fetching.locked()):
            return
        async with self._fetching:
            if time.monotonic() - self._tried_at > _JWKS_SOONEST_SECONDS:
                self._tried_at = time.monotonic()
                if keys := await _fetch_keys(url):
                    self._keys, self._fetched_at = keys, time.monotonic()
        if key_id not in self._keys and self._fetched_at < self._tried_at:
            raise Unavailable("the issuer's keys cannot be fetched")


async def _fetch_keys(url: str) -> dict[str | None, Any]:
    try:
        async with asyncio.timeout(3), aiohttp.ClientSession(trust_env=True) as http:
            response = await http.get(url, raise_for_status=True)
            body = b""
            while part := await response.content.read(_JWKS_MAX_BYTES - len(body)):
                body += part
        keys = jwt.PyJWKSet.from_json(body.decode()).keys
    except (aiohttp.ClientError, OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError):
        return {}
    return {key.key_id: key.key for key in keys}
