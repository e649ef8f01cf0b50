"""The way to the wallet, the dealer and the table service, and to the replica that owns a table."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Final, Protocol, TypeVar

import grpc

from jiule.runtime.errors import NotFound, Unavailable
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import CALL_SECONDS, NotOwner, call, open_channel
from jiule.runtime.rpc.replicas import channel_to
from jiule.v1.books_pb2_grpc import BooksServiceStub
from jiule.v1.dealer_pb2_grpc import DealerServiceStub
from jiule.v1.game_pb2 import TableState
from jiule.v1.rooms_pb2_grpc import RoomsServiceStub
from jiule.v1.staff_pb2_grpc import StaffServiceStub
from jiule.v1.table_pb2 import ListStatesRequest
from jiule.v1.table_pb2_grpc import TableServiceStub
from jiule.v1.wallet_pb2_grpc import WalletServiceStub

if TYPE_CHECKING:
    from jiule.v1.table_pb2_grpc import TableServiceAsyncStub


class _ForTable(Protocol):
    table_id: str


Request = TypeVar("Request", bound=_ForTable)
Response = TypeVar("Response")

_RETRY_SECONDS: Final = 0.04


class Peers:
    def __init__(self, service: Service) -> None:
        wallet = channel_to(service, "wallet")
        self.wallet, self.books = WalletServiceStub(wallet), BooksServiceStub(wallet)
        self.dealer = DealerServiceStub(channel_to(service, "dealer"))
        self.staff = StaffServiceStub(wallet)
        table = channel_to(service, "table")
        self.tables, self.rooms = TableServiceStub(table), RoomsServiceStub(table)
        self._service = service
        self._owners: dict[str, str] = {}
        self._replicas: dict[str, tuple[grpc.aio.Channel, TableServiceAsyncStub]] = {}
        service.stack.push_async_callback(self._close_unused, everything=True)

    async def ask_owner(
        self,
        method: Callable[
            ["TableServiceAsyncStub"], "grpc.aio.UnaryUnaryMultiCallable[Request, Response]"
        ],
        request: Request,
        seconds: float = CALL_SECONDS,
    ) -> Response:
        """Follows a table that moves, until the time is up. Every such call is safe to repeat."""
        clock = asyncio.get_running_loop().time
        deadline, pause = clock() + seconds, 0.0
        while True:
            owner = self._owners.get(request.table_id)
            stub = self._stub(owner) if owner else self.tables
            try:
                return await call(method(stub), request, deadline - clock())
            except NotFound:
                self._owners.pop(request.table_id, None)
                raise
            except Unavailable as error:
                self._owners.pop(request.table_id, None)
                if isinstance(error, NotOwner) and error.owner:
                    self._owners[request.table_id] = error.owner
                if clock() + 2 * _RETRY_SECONDS > deadline:
                    raise
            await asyncio.sleep(pause)
            pause = min(pause + _RETRY_SECONDS / 2, 4 * _RETRY_SECONDS)

    async def states(self, seconds: float) -> list[TableState]:
        """With one call to each replica. Those of a replica that does not answer are left out."""

        async def of_replica(address: str) -> Sequence[TableState]:
            with suppress(Unavailable):
                return (await call(self._stub(address).ListStates, request, seconds)).states
            return ()

        request = ListStatesRequest()
        first = await call(self.tables.ListStates, request, seconds)
        self._owners.update(first.owners)
        others = await asyncio.gather(*map(of_replica, set(first.owners.values())))
        return [*first.states, *chain(*others)]

    def _stub(self, address: str) -> "TableServiceAsyncStub":
        if address not in self._replicas:
            channel = open_channel(self._service, "table", [address])
            self._replicas[address] = channel, TableServiceStub(channel)
            self._service.lifetime.spawn(self._close_unused())
        return self._replicas[address][1]

    async def _close_unused(self, *, everything: bool = False) -> None:
        used = set() if everything else set(self._owners.values())
        unused = [self._replicas.pop(address)[0] for address in self._replicas.keys() - used]
        for channel in unused:
            # Closing cancels a channel's calls, so they get their time first.
            await channel.close(None if everything else 2 * CALL_SECONDS)
