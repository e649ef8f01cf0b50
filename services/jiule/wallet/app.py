"""Wires and starts the wallet."""

import grpc

from jiule.runtime.events.bus import Bus
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.migrate import open_database, staff_pool
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import serve_rpc
from jiule.v1.books_pb2_grpc import add_BooksServiceServicer_to_server
from jiule.v1.lookups_pb2_grpc import add_LookupsServiceServicer_to_server
from jiule.v1.reports_pb2_grpc import add_ReportsServiceServicer_to_server
from jiule.v1.staff_pb2_grpc import add_StaffServiceServicer_to_server
from jiule.v1.wallet_pb2_grpc import add_WalletServiceServicer_to_server
from jiule.wallet import upkeep
from jiule.wallet.api import CALLERS, WalletApi
from jiule.wallet.lookups.api import LookupsApi
from jiule.wallet.merkle import tree
from jiule.wallet.operators.books_api import BooksApi
from jiule.wallet.operators.staff import Staff
from jiule.wallet.operators.staff_api import StaffApi
from jiule.wallet.reports.api import ReportsApi


async def start(service: Service, bus: Bus) -> None:
    database = await open_database(service)
    outbox, lookups = Outbox(service, database, bus), staff_pool(service)
    staff = Staff(service.settings)
    await upkeep.follow_settings(service, database, staff)
    service.background(outbox.drain_for_ever())
    service.background(upkeep.keep_for_ever(service, database))
    service.background(upkeep.sweep_for_ever(service, database, outbox, staff))
    service.background(upkeep.tally_for_ever(service, lookups))
    if service.settings.crowd.leaderboards:
        service.background(upkeep.rank_for_ever(service, database))
    service.background(tree.follow_bets_for_ever(database, service.retried("hashing bets")))

    def register(server: grpc.aio.Server) -> None:
        add_WalletServiceServicer_to_server(WalletApi(service, database, lookups, outbox), server)
        books = BooksApi(service, database, lookups, outbox, staff)
        add_BooksServiceServicer_to_server(books, server)
        # Connections of its own, so that no slow report can lock an operator out.
        staff_api = StaffApi(service, staff_pool(service, size=2), staff)
        add_StaffServiceServicer_to_server(staff_api, server)
        add_ReportsServiceServicer_to_server(ReportsApi(lookups), server)
        add_LookupsServiceServicer_to_server(LookupsApi(lookups), server)

    await serve_rpc(service, register, CALLERS)
