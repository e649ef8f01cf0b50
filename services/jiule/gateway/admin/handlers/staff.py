"""Adds and removes operators, through the wallet, and shows what they have done."""

from contextlib import suppress
from typing import Final

from jiule.gateway.admin import store
from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.operations import OPERATIONS
from jiule.gateway.admin.parameters.base import Parameters, moment_ms
from jiule.gateway.admin.parameters.staff import ActionSearch, NewOperator, OperatorAction
from jiule.gateway.peers import Peers
from jiule.gateway.web.problems import Problem
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.wire import warn
from jiule.v1 import staff_pb2 as pb
from jiule.v1.operator_pb2 import Done, OperatorActionList

_SECONDS: Final = 20


class Staff:
    def __init__(self, database: Database, peers: Peers, approval_above: int | None) -> None:
        self._database = database
        self._peers = peers
        self._approval_above = approval_above

    async def whoami(self, caller: Caller, _: Parameters) -> pb.Operator:
        operator = pb.Operator(approval_above=self._approval_above)
        operator.MergeFrom(caller.operator)
        if operator.daily_ceiling:
            request = pb.CheckOperatorRequest(token=caller.token, with_daily_left=True)
            with suppress(Unavailable):
                operator.MergeFrom(
                    (await call(self._peers.staff.CheckOperator, request, 2)).operator
                )
        return operator

    async def operators(self, caller: Caller, _: Parameters) -> pb.ListOperatorsResponse:
        return await call(self._peers.staff.ListOperators, pb.ListOperatorsRequest())

    async def add_operator(self, caller: Caller, asked: NewOperator) -> pb.AddOperatorResponse:
        if asked.expires and moment_ms(asked.expires) <= now_ms():
            raise Problem(422, "expires should be in the future", code="in_the_past")
        operator = pb.Operator(
            name=asked.name,
            scope=asked.scope,
            ceiling=asked.ceiling or None,
            daily_ceiling=asked.daily_ceiling or None,
            expires_at_ms=moment_ms(asked.expires) if asked.expires else None,
        )
        request = pb.AddOperatorRequest(operator_token=caller.token, operator=operator)
        return await call(self._peers.staff.AddOperator, request)

    async def remove_operator(self, caller: Caller, asked: OperatorAction) -> Done:
        request = pb.RemoveOperatorRequest(operator_token=caller.token, name=asked.name)
        response = await call(self._peers.staff.RemoveOperator, request)
        done = Done(repeated=response.repeated or None)
        if ":" in asked.name:
            words = "they can sign in again until the provider takes them out of the group"
            warn(done, "can_sign_in_again", words)
        with suppress(Unavailable):
            rest = (await self.operators(caller, asked)).operators
            if added := ", ".join(one.name for one in rest if one.added_by == asked.name):
                warn(done, "added_operators_stay", f"they added these operators, who stay: {added}")
        return done

    async def actions(self, _: Caller, asked: ActionSearch) -> OperatorActionList:
        if asked.action not in ("", "sign-in", *(one.name for one in OPERATIONS)):
            raise Problem(
                422,
                "action should be the name of a command, such as transfer or suspend",
                code="invalid_parameter",
                parameter="action",
            )
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            return await store.actions.page(connection, asked)
