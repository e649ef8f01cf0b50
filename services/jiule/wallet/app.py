"""Wires and starts the wallet."""

import grpc

from jiule.runtime.events.bus import Bus
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.migrate import extra_pool, open_database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import serve_rpc
from jiule.v1.books_pb2_grpc import add_BooksServiceServicer_to_server
from jiule.v1.staff_pb2_grpc import add_StaffServiceServicer_to_server
from jiule.v1.wallet_pb2_grpc import add_WalletServiceServicer_to_server
from jiule.wallet import upkeep
from jiule.wallet.api import CALLERS, WalletApi
from jiule.wallet.merkle import tree
from jiule.wallet.operators.books_api import BooksApi
from jiule.wallet.operators.staff import Staff
from jiule.wallet.operators.staff_api import StaffApi


async def start(service: Service, bus: Bus) -> None:
    database = await open_database(service)
    outbox, staff = Outbox(service, database, bus), Staff(service.settings)
    await upkeep.follow_settings(service, database, staff)
    service.background(outbox.drain_for_ever())
    service.background(upkeep.keep_for_ever(service, database))
    service.background(upkeep.sweep_for_ever(service, database, outbox, staff))
    service.background(tree.follow_bets_for_ever(database, service.retried("hashing bets")))

    def register(server: grpc.aio.Server) -> None:
        add_WalletServiceServicer_to_server(WalletApi(service, database, outbox, staff), server)
        # Operators have connections of their own, so that they and play never wait for each other.
        books = BooksApi(service, extra_pool(service, 5), outbox, staff)
        add_BooksServiceServicer_to_server(books, server)
        add_StaffServiceServicer_to_server(StaffApi(service, extra_pool(service, 2), staff), server)

    await serve_rpc(service, register, CALLERS)
