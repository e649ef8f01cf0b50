"""A second operator's decision on a transfer that was too large for one."""

from jiule.runtime.errors import Conflict, Forbidden, NotFound
from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb
from jiule.wallet import store
from jiule.wallet.operators import transfers
from jiule.wallet.operators.staff import Staff


async def decide(
    connection: Connection, request: pb.DecideApprovalRequest, staff: Staff
) -> pb.DecideApprovalResponse:
    decider = await staff.acting(connection, request.operator_token)
    approval = await _lock(connection, request.id)
    is_own = approval.operator == decider.name
    if request.approve and is_own:
        raise Forbidden("nobody approves their own transfer", code="own_approval")
    if decider.scope != "all" and not is_own:
        raise Forbidden("this credential may only reject its own transfers", code="wrong_scope")
    state = "approved" if request.approve else "rejected"
    if approval.state == state:
        return pb.DecideApprovalResponse(approval=approval, repeated=True)
    if approval.state != "waiting":
        raise Conflict(f"{approval.decided_by} has {approval.state} it already", reason="stale")
    if request.approve:
        asker = await staff.named(connection, approval.operator)
        if asker is None or asker.scope == "read":
            raise Conflict(
                f"{approval.operator} may no longer move coins, so reject it", code="asker_gone"
            )
        amount = await transfers.make_approved(connection, approval, asker)
        if decider.ceiling and abs(amount) > decider.ceiling:
            raise Forbidden(
                f"{decider.name} approves at most {decider.ceiling} coins at a time",
                code="over_ceiling",
                most=str(decider.ceiling),
            )
    decided = await store.approvals.decide(connection, approval.id, state, decider.name)
    return pb.DecideApprovalResponse(approval=decided)


async def _lock(connection: Connection, approval_id: int) -> pb.Approval:
    if seen := await store.approvals.with_id(connection, approval_id):
        await store.orders.lock_key(connection, seen.key)
    if not (approval := await store.approvals.with_id(connection, approval_id)):
        raise NotFound("there is no such approval", code="no_such_approval")
    return approval
