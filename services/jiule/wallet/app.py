"""Wires and starts the wallet."""

import grpc

from jiule.runtime.events.bus import Bus
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.migrate import open_database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import serve_rpc
from jiule.v1.books_pb2_grpc import add_BooksServiceServicer_to_server
from jiule.v1.wallet_pb2_grpc import add_WalletServiceServicer_to_server
from jiule.wallet import tree, upkeep
from jiule.wallet.api import CALLERS, WalletApi
from jiule.wallet.operator_api import OperatorApi


async def start(service: Service, bus: Bus) -> None:
    database = await open_database(service)
    outbox = Outbox(service, database, bus)
    service.background(outbox.drain_for_ever())
    service.background(upkeep.keep_for_ever(service, database))
    service.background(upkeep.sweep_for_ever(service, database, outbox))
    if service.settings.crowd.leaderboards:
        service.background(upkeep.rank_for_ever(service, database))
    service.background(tree.follow_bets_for_ever(database))

    def register(server: grpc.aio.Server) -> None:
        add_WalletServiceServicer_to_server(WalletApi(service, database, outbox), server)
        add_BooksServiceServicer_to_server(OperatorApi(service, database, outbox), server)

    await serve_rpc(service, register, CALLERS)
