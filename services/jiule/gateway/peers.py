"""The gateway's way to the other services, and to the one replica that owns a table."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Final, Protocol, TypeVar

import grpc

from jiule.runtime.errors import Unavailable
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import CALL_SECONDS, NotOwner, call, open_channel
from jiule.runtime.rpc.replicas import channel_to
from jiule.v1.books_pb2_grpc import BooksServiceStub
from jiule.v1.dealer_pb2_grpc import DealerServiceStub
from jiule.v1.lookups_pb2_grpc import LookupsServiceStub
from jiule.v1.reports_pb2_grpc import ReportsServiceStub
from jiule.v1.rooms_pb2_grpc import RoomsServiceStub
from jiule.v1.staff_pb2_grpc import StaffServiceStub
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
        self.staff, self.reports = StaffServiceStub(wallet), ReportsServiceStub(wallet)
        self.lookups = LookupsServiceStub(wallet)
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
            except Unavailable as error:
                self._owners.pop(request.table_id, None)
                if isinstance(error, NotOwner) and error.owner:
                    self._owners[request.table_id] = error.owner
                if clock() + 2 * _RETRY_SECONDS > deadline:
                    raise
            await asyncio.sleep(pause)
            pause = min(pause + _RETRY_SECONDS / 2, 4 * _RETRY_SECONDS)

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
