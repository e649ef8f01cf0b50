"""An operator's credit or debit. The wallet checks the credential, so no office can mint."""

from collections.abc import Sequence
from typing import Final

from jiule.books.rounds import database_ms
from jiule.rules.areas import MAX_COINS
from jiule.rules.players import PlayerKind, kind_of
from jiule.rules.powers import Power, is_platform, may
from jiule.runtime.codes import Code
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Stale
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import optional_field
from jiule.v1 import books_pb2 as pb
from jiule.v1.staff_pb2 import Operator
from jiule.wallet import ledger, store
from jiule.wallet.operators.staff import Staff
from jiule.wallet.stakes import Account
from jiule.wallet.store.orders import Order
from jiule.wallet.wire import balance_to_wire

_OTHER_TRANSFER: Final = "that key was used for another transfer"


async def make(
    connection: Connection,
    request: pb.MakeTransferRequest,
    staff: Staff,
    approval_above: int | None,
) -> pb.MakeTransferResponse:
    operator = await staff.acting(connection, request.operator_token)
    check_scope(operator, request.player_id, request.amount)
    await store.orders.lock_key(connection, request.key)
    account = await lock_account(connection, request.player_id)
    # They may have been removed while this waited.
    operator = await staff.acting(connection, request.operator_token)
    if order := _repeated(request, operator, await store.orders.with_key(connection, request.key)):
        # Written so that the commit waits for a synchronous standby.
        await store.accounts.save(connection, {request.player_id: account})
        return _response(order, account, repeated=True)
    if approval := await _asked_before(connection, request, operator):
        balance = balance_to_wire(account)
        return pb.MakeTransferResponse(approval=approval, repeated=True, balance=balance)
    amount = await _checked_amount(connection, request, operator, account)
    await store.reasons.add(connection, request.key, operator.name, request.reason)
    if request.subject:
        await store.players.add_subject(connection, request.player_id, request.subject)
    # A sweep goes on to take the held coins, and as much again if they all win.
    later = min(2 * account.held, MAX_COINS) * request.sweep
    if approval_above is not None and abs(amount) + later > approval_above:
        approval = await store.approvals.add(connection, request, operator.name, amount, later)
        return pb.MakeTransferResponse(approval=approval, balance=balance_to_wire(account))
    order = await _make_new(connection, request, operator, account, amount)
    return _response(order, account, repeated=False)


async def find(connection: Connection, request: pb.GetTransferRequest) -> pb.GetTransferResponse:
    orders = await store.orders.with_key(connection, request.key)
    approvals = await store.approvals.with_key(connection, request.key)
    anyones = request.or_anyones or not request.operator
    in_order: list[pb.Transfer | pb.Approval] = [
        *(one.transfer for one in orders if one.transfer.operator == request.operator),
        *(one for one in approvals if one.operator == request.operator),
        *(one.transfer for one in orders if one.shared or anyones),
        *(approvals if anyones else ()),
    ]
    if not in_order:
        raise NotFound("no transfer has that key", code=Code.NO_SUCH_TRANSFER)
    if isinstance(found := in_order[0], pb.Transfer):
        return pb.GetTransferResponse(transfer=found)
    if found.state == "rejected":
        raise NotFound(f"{found.decided_by} rejected that transfer", reason=Code.REJECTED)
    return pb.GetTransferResponse(approval=found)


async def make_approved(
    connection: Connection, approval: pb.Approval, asker: Operator, account: Account
) -> int:
    """Under its key's lock. All is checked again, as time has passed. Returns the amount.

    Coins that came while it waited stay, since the approver did not see them.
    """
    request = pb.MakeTransferRequest(
        key=approval.key,
        player_id=approval.player_id,
        amount=None if approval.take_all else approval.amount,
        sweep=approval.sweep,
        expected_balance=optional_field(approval, "expected_balance"),
    )
    amount = await _checked_amount(connection, request, asker, account, -approval.amount)
    await _make_new(connection, request, asker, account, amount)
    return amount


def most_of(approval: pb.Approval) -> int:
    """All that it lets move, with its sweep."""
    asked = approval.asked_amount if approval.HasField("asked_amount") else approval.amount
    return abs(asked) + approval.sweep_up_to


def check_scope(operator: Operator, account_id: str, amount: int) -> None:
    """An amount of 0 stands for taking all."""
    if not may(operator, Power.CREDIT):
        raise Forbidden("this credential may not move coins", code=Code.WRONG_SCOPE)
    if amount <= 0 and not may(operator, Power.DEBIT):
        raise Forbidden(
            "the support scope may give coins, but not take any", code=Code.MAY_NOT_DEBIT
        )
    if kind_of(account_id) is PlayerKind.HOUSE and not may(operator, Power.ADMINISTER):
        raise Forbidden("this credential may not move the house's coins", code=Code.WRONG_SCOPE)


def _response(order: Order, account: Account, *, repeated: bool) -> pb.MakeTransferResponse:
    return pb.MakeTransferResponse(
        transfer=order.transfer,
        repeated=repeated,
        balance=balance_to_wire(account),
        still_held=account.held if order.took_all else None,
    )


def _wish_of(request: pb.MakeTransferRequest) -> tuple[str, int | None, bool]:
    return request.player_id, optional_field(request, "amount"), request.sweep


def _repeated(
    request: pb.MakeTransferRequest, operator: Operator, orders: Sequence[Order]
) -> Order | None:
    for order in sorted(orders, key=lambda one: one.transfer.operator != operator.name):
        done = order.transfer
        amount = None if order.took_all else done.amount
        same = _wish_of(request) == (done.player_id, amount, done.HasField("sweep"))
        if done.operator == operator.name and not same:
            raise Conflict(_OTHER_TRANSFER, code=Code.KEY_REUSED)
        if same and (order.shared or done.operator == operator.name):
            return order
    return None


async def _asked_before(
    connection: Connection, request: pb.MakeTransferRequest, operator: Operator
) -> pb.Approval | None:
    for one in await store.approvals.with_key(connection, request.key):
        if one.operator != operator.name:
            continue
        if _wish_of(request) != (one.player_id, None if one.take_all else one.amount, one.sweep):
            raise Conflict(_OTHER_TRANSFER, code=Code.KEY_REUSED)
        if one.state == "rejected":
            raise Conflict(f"{one.decided_by} rejected that transfer", reason=Code.REJECTED)
        return one
    return None


async def _checked_amount(
    connection: Connection,
    request: pb.MakeTransferRequest,
    operator: Operator,
    account: Account,
    most_taken: int = MAX_COINS,
) -> int:
    erased, coins_locked = await store.players.erased_and_locked(connection, request.player_id)
    if request.amount > 0 and erased:
        raise Conflict("the player was erased, and cannot be credited", code=Code.PLAYER_ERASED)
    if request.amount <= 0 and coins_locked:
        raise Conflict(
            "the player is suspended with their coins locked",
            code=Code.COINS_LOCKED,
        )
    if optional_field(request, "expected_balance") not in (None, account.balance):
        raise Stale(f"the account has {account.balance} coins")
    if optional_field(request, "expected_available") not in (None, account.available):
        raise Stale(f"{account.available} coins are available")
    amount = request.amount if request.HasField("amount") else -min(account.available, most_taken)
    if operator.ceiling and abs(amount) > operator.ceiling:
        raise Forbidden(
            f"{operator.name} moves at most {operator.ceiling} coins at a time",
            code=Code.OVER_CEILING,
            most=str(operator.ceiling),
        )
    if abs(amount) > (left := await left_today(connection, operator, lock=True)):
        raise Forbidden(
            f"{operator.name} moves at most {operator.daily_ceiling} coins in 24 hours, "
            f"and has {left} left",
            code=Code.OVER_DAILY_CEILING,
            left=str(left),
        )
    if -amount > account.available:
        raise Conflict(
            f"only {account.available} coins are available; held ones stay",
            code=Code.NOT_ENOUGH_COINS,
            available=str(account.available),
        )
    if amount > account.headroom:
        raise Conflict(
            "the balance would pass the largest there can be", code=Code.BALANCE_TOO_LARGE
        )
    return amount


async def left_today(connection: Connection, operator: Operator, *, lock: bool = False) -> int:
    if not operator.daily_ceiling:
        return MAX_COINS
    if lock:
        await store.staff.lock_moved(connection, operator.name)
    moved = await store.staff.moved_in_a_day(connection, operator.name)
    return max(0, operator.daily_ceiling - moved)


async def _make_new(
    connection: Connection,
    request: pb.MakeTransferRequest,
    operator: Operator,
    account: Account,
    amount: int,
) -> Order:
    takes_all = not request.HasField("amount")
    transfer = pb.Transfer(
        key=request.key,
        player_id=request.player_id,
        amount=amount,
        operator=operator.name,
        created_at_ms=await database_ms(connection),
    )
    order = Order(transfer, takes_all, f"operator/{operator.name}:{request.key}")
    await move(connection, order, operator, account, 0)
    if amount > 0:
        # The player has come back, and these coins are not to be swept out again.
        # A platform's credit is a deposit, whichever of its credentials made the withdrawal.
        whose = None if is_platform(operator) else operator.name
        await store.orders.cancel_sweeps(
            connection, request.player_id, whose, account.balance - amount
        )
    if takes_all and request.sweep:
        transfer.sweep.state = "waiting" if account.balance else "done"
        await store.orders.save_sweep(connection, transfer, transfer.sweep.state)
    return order


async def move(
    connection: Connection, order: Order, operator: Operator, account: Account, part: int
) -> None:
    asked = order.transfer
    if not await ledger.mint(
        connection, order.ledger_key, "operator", asked.player_id, account, asked.amount, asked
    ):
        raise Conflict(_OTHER_TRANSFER, code=Code.KEY_REUSED)
    await store.orders.add(connection, order, part)
    if operator.daily_ceiling:
        await store.staff.add_moved(connection, operator.name, abs(asked.amount))


async def lock_account(connection: Connection, account_id: str) -> Account:
    """From then on, no operator is removed and no coins are locked until this transaction ends.

    A player's account is opened if need be, but a house's must exist.
    """
    kind = kind_of(account_id)
    if not account_id.startswith(kind):
        raise NotFound("there is no such account", code=Code.NO_SUCH_PLAYER)
    if kind is PlayerKind.HOUSE:
        await store.history.account(connection, account_id)
    account = (await store.accounts.lock(connection, [account_id]))[account_id]
    await store.tokens.lock_to_judge(connection)
    return account
