"""An operator's credit or debit. The wallet checks the credential, so no gateway can mint."""

from collections.abc import Sequence
from typing import Final

from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.errors import Conflict, Forbidden, NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.settings.model import OperatorSettings
from jiule.v1 import books_pb2 as pb
from jiule.wallet import ledger, store
from jiule.wallet.stakes import Account
from jiule.wallet.store.orders import Order
from jiule.wallet.wire import balance_to_wire

_SWEEPS_AT_ONCE: Final = 20


async def make(
    connection: Connection, request: pb.MakeTransferRequest, operator: OperatorSettings | None
) -> pb.MakeTransferResponse:
    if operator is None or operator.scope == "read":
        raise Forbidden("this credential may not move coins")
    await store.orders.lock_key(connection, request.key)
    account = await _lock_account(connection, request.player_id, operator)
    orders = await store.orders.with_key(connection, request.key)
    if order := _repeated(request, operator, orders):
        # Written so that the commit waits for a synchronous standby.
        await store.accounts.save(connection, {request.player_id: account})
        repeated = True
    else:
        # The first credential to use a key has it in the plain form, as in release 0.1.0.
        prefix = f"operator/{operator.name}" if orders else "operator"
        order = await _make_new(connection, request, operator, account, f"{prefix}:{request.key}")
        repeated = False
    return pb.MakeTransferResponse(
        transfer=order.transfer,
        repeated=repeated,
        balance=balance_to_wire(account),
        still_held=account.held if order.took_all else None,
    )


async def find(connection: Connection, request: pb.GetTransferRequest) -> pb.Transfer:
    orders = await store.orders.with_key(connection, request.key)
    own = [one for one in orders if one.transfer.operator == request.operator]
    others = [one for one in orders if one.shared or request.or_anyones or not request.operator]
    if not (own or others):
        raise NotFound("no transfer has that key")
    return (own or others)[0].transfer


async def sweep(connection: Connection, operators: Sequence[OperatorSettings]) -> int:
    """Takes what has come free for some waiting sweeps, each within its ceiling. Says how many."""
    ceilings = {one.name: one.ceiling for one in operators if one.scope != "read"}
    claimed = await store.orders.claim_sweeps(connection, list(ceilings), _SWEEPS_AT_ONCE)
    for transfer in claimed:
        account = (await store.accounts.lock(connection, [transfer.player_id]))[transfer.player_id]
        transfer.amount = -min(account.available, ceilings[transfer.operator] or account.available)
        if transfer.amount:
            transfer.created_at_ms = await store.rounds.now_ms(connection)
            part = await store.orders.next_part(connection, transfer)
            key = f"sweep/{transfer.operator}:{part}:{transfer.key}"
            await _move(connection, Order(transfer, True, key, False), account, part)
        if not account.balance:
            await store.orders.save_sweep(connection, transfer, "done")
    return len(claimed)


def _repeated(
    request: pb.MakeTransferRequest, operator: OperatorSettings, orders: Sequence[Order]
) -> Order | None:
    amount = request.amount if request.HasField("amount") else None
    for order in sorted(orders, key=lambda one: one.transfer.operator != operator.name):
        done = order.transfer
        same = (request.player_id, amount, request.sweep) == (
            done.player_id,
            None if order.took_all else done.amount,
            done.HasField("sweep"),
        )
        if done.operator == operator.name and not same:
            raise Conflict("that key was used for another transfer")
        if same and (order.shared or done.operator == operator.name):
            return order
    return None


async def _make_new(
    connection: Connection,
    request: pb.MakeTransferRequest,
    operator: OperatorSettings,
    account: Account,
    ledger_key: str,
) -> Order:
    if request.refusal:
        raise Conflict(request.refusal)
    takes_all = not request.HasField("amount")
    transfer = pb.Transfer(
        key=request.key,
        player_id=request.player_id,
        amount=-account.available if takes_all else request.amount,
        operator=operator.name,
        created_at_ms=await store.rounds.now_ms(connection),
    )
    if operator.ceiling is not None and abs(transfer.amount) > operator.ceiling:
        raise Forbidden(f"this credential moves at most {operator.ceiling} coins at a time")
    if -transfer.amount > account.available:
        raise Conflict(f"only {account.available} coins are available; held ones stay")
    if transfer.amount > account.headroom:
        raise Conflict("the balance would pass the largest there can be")
    if request.subject:
        await store.players.add_subject(connection, request.player_id, request.subject)
    order = Order(transfer, takes_all, ledger_key, False)
    await _move(connection, order, account, 0)
    if transfer.amount > 0:
        # The player has come back, and these coins are not to be swept out again.
        await store.orders.cancel_sweeps(connection, request.player_id, operator.name)
    if takes_all and request.sweep:
        transfer.sweep.state = "waiting" if account.held else "done"
        await store.orders.save_sweep(connection, transfer, transfer.sweep.state)
    return order


async def _move(connection: Connection, order: Order, account: Account, part: int) -> None:
    asked = order.transfer
    if not await ledger.mint(
        connection, order.ledger_key, "operator", asked.player_id, account, asked.amount, asked
    ):
        raise Conflict("that key was used for another transfer")
    await store.orders.add(connection, order, part)


async def _lock_account(
    connection: Connection, account_id: str, operator: OperatorSettings
) -> Account:
    """A player's account is opened if need be, but a house's must exist."""
    kind = kind_of(account_id)
    if not account_id.startswith(kind):
        raise NotFound("there is no such account")
    if kind is PlayerKind.HOUSE:
        if operator.scope != "all":
            raise Forbidden("this credential may not move the house's coins")
        await store.history.account(connection, account_id)
    return (await store.accounts.lock(connection, [account_id]))[account_id]
