"""Finds which operator a request comes from."""

from contextlib import suppress
from typing import Final, NamedTuple

from aiohttp import web

from jiule.office.store import replaced_tokens
from jiule.rules.powers import Power, may
from jiule.runtime.codes import Code
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.operators import holder_of
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.operators import hash_of
from jiule.runtime.web.parameters import bearer_of
from jiule.runtime.web.problems import Problem
from jiule.v1.staff_pb2 import Operator

_ENDINGS: Final = {
    "expired": (Code.EXPIRED, "has expired"),
    "removed": (Code.REMOVED, "was removed"),
    "replaced": (Code.REPLACED, "was replaced by a newer one"),
    "restored": (Code.TOKEN_RESTORED, "came back with a backup, and must be rotated"),
}


class Caller(NamedTuple):
    operator: Operator
    token: str

    def may(self, power: Power) -> bool:
        return may(self.operator, power)

    def must_be_active(self) -> None:
        if self.operator.state != "active":
            reason, words = _ENDINGS[self.operator.state]
            raise Problem(401, f"that token {words}", reason=reason)


class Credentials:
    def __init__(self, settings: Settings, database: Database, peers: Peers) -> None:
        self._settings = settings
        self._database = database
        self._peers = peers

    async def caller_of(self, request: web.Request) -> Caller:
        """They may no longer be an operator."""
        token = bearer_of(request)
        operator = await holder_of(token, self._settings, self._peers.staff, self._was_replaced)
        if operator is None:
            raise Problem(401, "that is not an operator's token")
        return Caller(operator, token)

    async def must_be_active(self, request: web.Request) -> None:
        (await self.caller_of(request)).must_be_active()

    async def _was_replaced(self, token: str) -> bool:
        """With PostgreSQL away too, a token can do next to nothing."""
        with suppress(Unavailable):
            async with self._database.statements(1) as connection:
                return await replaced_tokens.has_ended(connection, hash_of(token))
        return False
