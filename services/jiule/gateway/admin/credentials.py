"""Finds which operator a request comes from."""

import asyncio
from contextlib import suppress
from typing import Final, NamedTuple

from aiohttp import web

from jiule.gateway.peers import Peers
from jiule.gateway.web.parameters import bearer_of
from jiule.gateway.web.problems import Problem
from jiule.runtime.errors import Forbidden, NotFound, Unavailable
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.operators import holder_of
from jiule.v1.staff_pb2 import CheckOperatorRequest, Operator

_NOTED_EVERY_SECONDS: Final = 5


class Caller(NamedTuple):
    operator: Operator
    token: str

    def must_be_active(self) -> None:
        if (state := self.operator.state) != "active":
            words = "has expired" if state == "expired" else "was removed"
            raise Problem(401, f"that token {words}", reason=state)


class Credentials:
    def __init__(self, service: Service, peers: Peers) -> None:
        self._service = service
        self._peers = peers
        self._noted_at: dict[str, float] = {}

    async def caller_of(self, request: web.Request) -> Caller:
        """They may no longer be an operator."""
        token = bearer_of(request)
        if (operator := await holder_of(token, self._service.settings, self._peers.staff)) is None:
            raise Problem(401, "that is not an operator's token")
        now = asyncio.get_running_loop().time()
        noted_at = self._noted_at.get(operator.name, -_NOTED_EVERY_SECONDS)
        if operator.source == "file" and now - noted_at > _NOTED_EVERY_SECONDS:
            self._noted_at[operator.name] = now
            self._service.lifetime.spawn(self._note_use(token))
        return Caller(operator, token)

    async def _note_use(self, token: str) -> None:
        """Those of the settings file do not wait for the wallet, and work while it is away."""
        with suppress(Unavailable, Forbidden, NotFound):
            await call(self._peers.staff.CheckOperator, CheckOperatorRequest(token=token))
