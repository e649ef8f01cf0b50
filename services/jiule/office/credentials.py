"""Finds which operator a request comes from."""

from contextlib import suppress
from typing import Final, NamedTuple

from aiohttp import web

from jiule.office.store import replaced_tokens
from jiule.rules.powers import Power, may
from jiule.runtime.codes import Code
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import Batches
from jiule.runtime.rpc.operators import holder_of
from jiule.runtime.rpc.peers import Peers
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
    def __init__(self, service: Service, database: Database, peers: Peers) -> None:
        self._settings = service.settings
        # Requests share a check only if it began after they came, so nothing is cached.
        self._checks: Batches[str, None, list[Operator]] = Batches(
            self._check,
            service.lifetime.spawn,
            service.retried("checking operators' tokens"),
            batch_size=1000,
            queue_size=10_000,
        )
        self._database = database
        self._peers = peers

    async def caller_of(self, request: web.Request) -> Caller:
        """They may no longer be an operator."""
        token = bearer_of(request)
        if (holders := await self._checks.ask(token, None)) is None:
            raise Unavailable("tokens cannot be checked")
        if not holders:
            raise Problem(401, "that is not an operator's token")
        return Caller(holders[0], token)

    async def _check(self, token: str, askers: list[None]) -> list[list[Operator]]:
        holder = await holder_of(token, self._settings, self._peers.staff, self._was_replaced)
        return [[holder] if holder else []] * len(askers)

    async def must_be_active(self, request: web.Request) -> None:
        (await self.caller_of(request)).must_be_active()

    async def _was_replaced(self, token: str) -> bool:
        """With PostgreSQL away too, a token can do next to nothing."""
        with suppress(Unavailable):
            async with self._database.statements(1) as connection:
                return await replaced_tokens.has_ended(connection, hash_of(token))
        return False
