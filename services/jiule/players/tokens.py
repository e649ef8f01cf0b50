"""Signs and checks JWTs: our own with shared keys, and an operator's with public ones."""

import hmac
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any, Final

import jwt
from jwt.utils import base64url_decode, base64url_encode

from jiule.players.issuer import Issuer, Refused
from jiule.runtime.errors import Forbidden, Unauthenticated
from jiule.runtime.settings.model import ExternalSettings

_OURS: Final = "jiule"
_OWN_ALGORITHM: Final = "HS256"


class BadToken(Unauthenticated):
    """The message is safe to show: it never repeats the token."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause
        """For the operator only."""


@dataclass(frozen=True, slots=True)
class Claims:
    player_id: str
    session_id: str | None
    """None for an operator's token."""
    expires_at_ms: int
    name: str | None = None
    subject: str | None = None
    """Of an operator's token. Its `player_id` is empty until the subject has been looked up."""

    def own_session_id(self) -> str:
        if self.session_id is None:
            raise Forbidden("this account belongs to the site that signed you in")
        return self.session_id


class Tokens:
    def __init__(
        self,
        keys: Sequence[bytes],
        external: ExternalSettings | None,
        report: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`report` is told what is wrong with the operator's tokens or their issuer."""
        self._keys = {sha256(key).hexdigest()[:8]: key for key in keys}
        self._issuer = Issuer(external, report) if external else None
        self._name_claim = external.name_claim if external else None
        self._report = report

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
                return _own_claims(token, self._keys[header["kid"]])
            if self._issuer:
                return await self._external_claims(self._issuer, token, header)
        except jwt.ExpiredSignatureError:
            raise BadToken("The token has expired.") from None
        except Refused as error:
            self._report(str(error))
            raise BadToken("The token is not valid.", str(error)) from None
        except (jwt.PyJWTError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            pass
        raise BadToken("The token is not valid.", "it is not a well-formed JWT")

    async def _external_claims(self, issuer: Issuer, token: str, header: dict[str, Any]) -> Claims:
        claims = await issuer.read(token, header)
        name = claims.get(self._name_claim) if self._name_claim else None
        expires_at_ms = min(int(claims["exp"]), 2**40) * 1000
        return Claims(
            "", None, expires_at_ms, name if isinstance(name, str) else None, claims["sub"]
        )


@lru_cache(maxsize=16)
def _header_of(segment: str) -> dict[str, Any]:
    return jwt.get_unverified_header(f"{segment}..")


def _own_claims(token: str, key: bytes) -> Claims:
    """Nothing is parsed unless we signed it. `jwt.decode` would take ten times as long."""
    signed, _, signature = token.encode().rpartition(b".")
    if not hmac.compare_digest(base64url_encode(hmac.digest(key, signed, "sha256")), signature):
        raise jwt.InvalidSignatureError
    own = json.loads(base64url_decode(signed.partition(b".")[2]))
    if own["iss"] != _OURS or own["aud"] != _OURS:
        raise jwt.InvalidAudienceError
    if own["exp"] <= time.time():
        raise jwt.ExpiredSignatureError
    return Claims(own["sub"], own["sid"], own["exp"] * 1000)
