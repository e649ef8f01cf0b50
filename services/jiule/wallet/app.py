"""Wires and starts the wallet."""

from jiule.runtime.events import Bus
from jiule.runtime.migrate import open_database
from jiule.runtime.outbox import Outbox
from jiule.runtime.rpc_server import serve_rpc
from jiule.runtime.service import Service
from jiule.v1.wallet_pb2_grpc import add_WalletServiceServicer_to_server
from jiule.wallet.api import CALLERS, WalletApi


async def start(service: Service, bus: Bus) -> None:
    database = await open_database(service)
    outbox = Outbox(service, database, bus)
    service.background(outbox.drain_for_ever())
    api = WalletApi(service, database, outbox)
    await serve_rpc(
        service, lambda server: add_WalletServiceServicer_to_server(api, server), CALLERS
    )
