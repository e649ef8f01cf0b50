"""Finds whose a token is, in a service other than the wallet."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from jiule.runtime.errors import Forbidden, NotFound, Unavailable
from jiule.runtime.rpc.client import call
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.operators import STORED_PREFIX, operator_with
from jiule.v1.staff_pb2 import CheckOperatorRequest, Operator

if TYPE_CHECKING:
    from jiule.v1.staff_pb2_grpc import StaffServiceAsyncStub

_PATIENCE_SECONDS: Final = 1


async def holder_of(
    token: str,
    settings: Settings,
    staff: "StaffServiceAsyncStub",
    was_replaced: Callable[[str], Awaitable[bool]] | None = None,
) -> Operator | None:
    """Its token may have ended. Nothing is cached, so that holds everywhere at once.

    Those of the settings file work while the wallet is away. `was_replaced` is then asked instead.
    """
    request = CheckOperatorRequest(token=token)
    if operator := operator_with(settings, token):
        try:
            known = (await call(staff.CheckOperator, request, _PATIENCE_SECONDS)).operator
        except (Unavailable, Forbidden, NotFound):
            if was_replaced and await was_replaced(token):
                operator.state = "replaced"
        else:
            operator.state = known.state
            if known.HasField("replaced_at_ms"):
                operator.replaced_at_ms = known.replaced_at_ms
    elif token.startswith(STORED_PREFIX):
        with suppress(NotFound):
            operator = (await call(staff.CheckOperator, request)).operator
    return operator
