"""An operator's credit or debit. The wallet checks the credential, so no gateway can mint."""

from jiule.rules.players import PlayerKind, kind_of
from jiule.runtime.errors import Conflict, Forbidden, NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.settings.model import OperatorSettings
from jiule.v1 import books_pb2 as pb
from jiule.wallet import ledger, store
from jiule.wallet.stakes import Account
from jiule.wallet.wire import balance_to_wire


async def make(
    connection: Connection, request: pb.MakeTransferRequest, operator: OperatorSettings | None
) -> pb.MakeTransferResponse:
    if operator is None or operator.scope == "read":
        raise Forbidden("this credential may not move coins")
    account = await _lock_account(connection, request.player_id, operator)
    takes_all = not request.HasField("amount")
    if found := await store.transfers.find_operators(connection, request.key):
        transfer, took_all = found
        asked = request.player_id, takes_all, transfer.amount if takes_all else request.amount
        if asked != (transfer.player_id, took_all, transfer.amount):
            raise Conflict("that key was used for another transfer")
    else:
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
    key = f"operator:{request.key}"
    moved = await ledger.mint(
        connection, key, "operator", request.player_id, account, transfer.amount
    )
    if moved:
        await store.transfers.add_operators(connection, transfer, takes_all)
    elif not found:
        raise Conflict("that key was used for another transfer")
    balance = balance_to_wire(account)
    return pb.MakeTransferResponse(transfer=transfer, repeated=not moved, balance=balance)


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
