"""Finds whose a token is, in a service other than the wallet."""

from contextlib import suppress
from typing import TYPE_CHECKING

from jiule.runtime.errors import NotFound
from jiule.runtime.rpc.client import call
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.operators import STORED_PREFIX, operator_with
from jiule.v1.staff_pb2 import CheckOperatorRequest, Operator

if TYPE_CHECKING:
    from jiule.v1.staff_pb2_grpc import StaffServiceAsyncStub


async def holder_of(
    token: str, settings: Settings, staff: "StaffServiceAsyncStub"
) -> Operator | None:
    """They may have been removed. Nothing is cached, so a removal holds everywhere at once."""
    if (operator := operator_with(settings, token)) or not token.startswith(STORED_PREFIX):
        return operator
    with suppress(NotFound):
        return (await call(staff.CheckOperator, CheckOperatorRequest(token=token))).operator
    return None
