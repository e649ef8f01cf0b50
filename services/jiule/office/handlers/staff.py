"""Changes operators and their tokens, through the wallet, and shows what they have done."""

from contextlib import suppress
from typing import Final

from jiule.office.credentials import Caller
from jiule.office.operations import OPERATIONS
from jiule.office.operations.parameters import Parameters, moment_ms
from jiule.office.operations.staff import (
    ActionSearch,
    NewOperator,
    Removal,
    Rotation,
    overlap_ms,
)
from jiule.office.store import actions, replaced_tokens
from jiule.players import password_links
from jiule.runtime.clock import now_ms
from jiule.runtime.codes import Code, WarningCode
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.rpc.wire import warn
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.operators import LOCAL, hash_of
from jiule.runtime.web.problems import Problem
from jiule.v1 import staff_pb2 as pb
from jiule.v1.operator_pb2 import OperatorActionList

_SECONDS: Final = 20


class Staff:
    def __init__(self, settings: Settings, database: Database, peers: Peers) -> None:
        self._settings = settings
        self._database = database
        self._peers = peers

    async def whoami(self, caller: Caller, _: Parameters) -> pb.Operator:
        operator = pb.Operator(approval_above=self._settings.staff.approval_above)
        operator.MergeFrom(caller.operator)
        operator.time_zone = self._settings.time_zone
        if operator.daily_ceiling:
            request = pb.CheckOperatorRequest(token=caller.token, with_daily_left=True)
            with suppress(Unavailable):
                checked = await call(self._peers.staff.CheckOperator, request, 2)
                operator.daily_left = checked.operator.daily_left
        return operator

    async def operators(self, caller: Caller, _: Parameters) -> pb.ListOperatorsResponse:
        return await call(self._peers.staff.ListOperators, pb.ListOperatorsRequest())

    async def add_operator(self, caller: Caller, asked: NewOperator) -> pb.AddOperatorResponse:
        operator = pb.Operator(
            name=asked.name,
            scope=asked.scope,
            ceiling=asked.ceiling or None,
            daily_ceiling=asked.daily_ceiling or None,
            expires_at_ms=_expiry_ms(asked.expires),
        )
        request = pb.AddOperatorRequest(operator_token=caller.token, operator=operator)
        return await call(self._peers.staff.AddOperator, request)

    async def rotate_token(self, caller: Caller, asked: Rotation) -> pb.RotateTokenResponse:
        request = pb.RotateTokenRequest(
            operator_token=caller.token,
            name=asked.name,
            overlap_ms=overlap_ms(asked.overlap),
            expires_at_ms=_expiry_ms(asked.expires) or 0,
        )
        answer = await call(self._peers.staff.RotateToken, request)
        listed = [one.token_sha256 for one in self._settings.operators if one.name == asked.name]
        # The new token is shown only here, so nothing may keep this answer back.
        with suppress(Unavailable):
            async with self._database.transaction() as connection:
                await replaced_tokens.add(connection, listed, answer.old_token_ends_at_ms)
                await password_links.end_by(connection, asked.name, answer.old_token_ends_at_ms)
        if listed and asked.name != LOCAL:
            words = "so that no restore brings the old token back, set their token_sha256 to"
            warn(
                answer,
                WarningCode.OLD_TOKEN_IN_FILE,
                f"after the overlap, {words} {hash_of(answer.token)}",
            )
        return answer

    async def remove_operator(self, caller: Caller, asked: Removal) -> pb.RemoveOperatorResponse:
        request = pb.RemoveOperatorRequest(
            operator_token=caller.token, name=asked.name, keep=asked.keep
        )
        answer = await call(self._peers.staff.RemoveOperator, request)
        if ":" in asked.name:
            words = "they can sign in again until the provider takes them out of the group"
            warn(answer, WarningCode.CAN_SIGN_IN_AGAIN, words)
        if names := ", ".join(answer.to_rotate):
            warn(
                answer,
                WarningCode.ADDED_OPERATORS_STAY,
                f"they saw these tokens, so rotate them: {names}",
            )
        return answer

    async def actions(self, _: Caller, asked: ActionSearch) -> OperatorActionList:
        if asked.action not in ("", "sign-in", *(one.name for one in OPERATIONS)):
            raise Problem(
                422,
                "action should be the name of a command, such as transfer or suspend",
                code=Code.INVALID_PARAMETER,
                parameter="action",
            )
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            return await actions.page(connection, asked)


def _expiry_ms(expires: str) -> int | None:
    if expires and moment_ms(expires) <= now_ms():
        raise Problem(422, "expires should be in the future", code=Code.IN_THE_PAST)
    return moment_ms(expires) if expires else None
