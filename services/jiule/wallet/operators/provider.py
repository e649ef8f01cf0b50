"""Signs staff in with the company's OpenID Connect provider, by the code flow with PKCE.

The wallet talks to the provider itself, so the office cannot make up who has signed in.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client

from jiule.runtime.errors import Conflict
from jiule.runtime.identity import HEADERS
from jiule.runtime.settings.model import SignInSettings
from jiule.v1 import staff_pb2 as pb

_SECONDS: Final = 5


class Person(NamedTuple):
    sub: str
    """With the issuer, since another provider may use the same one for somebody else."""
    name: str
    known_as: list[str]
    """What shows that two `sub`s are one person, as with a password and a Google account."""
    groups: list[Any]


class _Client(AsyncOAuth2Mixin[httpx2.Response], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class Provider:
    def __init__(self, settings: SignInSettings, client_secret: str | None) -> None:
        self._settings = settings
        self._return_url = f"{settings.console_url.rstrip('/')}/v1/sign-in/return"
        self._client = _Client(
            FrameworkIntegration("jiule"),
            client_id=settings.client_id,
            client_secret=client_secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *settings.scopes])),
                "code_challenge_method": "S256",
                "timeout": _SECONDS,
                "headers": HEADERS,
            },
        )

    async def begin(self) -> pb.BeginSignInResponse:
        with _explained():
            made = await self._client.create_authorization_url(self._return_url)
        return pb.BeginSignInResponse(**made)

    async def finish(self, request: pb.FinishSignInRequest) -> Person:
        wanted = self._settings.groups_claim, self._settings.name_claim
        with _explained():
            token = await self._client.fetch_access_token(
                self._return_url, code=request.code, code_verifier=request.code_verifier
            )
            # Authlib would keep a key for ever, even if another took over its id.
            await self._client.fetch_jwk_set(force=True)
            if not (claims := await self._client.parse_id_token(token, request.nonce)):
                raise Conflict("the identity provider sent no ID token")
            # In this flow, a provider may keep all but the standard claims out of the ID token.
            has_userinfo = "userinfo_endpoint" in self._client.server_metadata
            if has_userinfo and not claims.keys() >= {*wanted, "email"}:
                more = await self._client.userinfo(token={**token, "userinfo": claims})
                claims = type(claims)({**more, **claims})
        groups, name = (claims.get(claim) for claim in wanted)
        name, email = _printable(name or claims["sub"]), _printable(claims.get("email") or "")
        return Person(
            sub=f"{claims['iss']} {claims['sub']}",
            name=name,
            known_as=[(email or name).strip().lower()],
            groups=groups if isinstance(groups, list) else [groups],
        )


def _printable(claim: object) -> str:
    return "".join(filter(str.isprintable, str(claim)))[:100]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (AuthlibBaseError, httpx2.HTTPError, ValueError) as error:
        raise Conflict(f"the identity provider: {str(error) or 'no answer':.300}") from None
