"""Wires and starts the dealer."""

import os
from typing import Final

from jiule.dealer.api import CALLERS, DealerApi
from jiule.dealer.dealer import Dealer
from jiule.dealer.keys import KeyRing
from jiule.dealer.relays import Relays
from jiule.dealer.self_test import check_entropy, check_generator
from jiule.runtime.events.bus import Bus
from jiule.runtime.postgres.migrate import open_database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import serve_rpc
from jiule.v1.dealer_pb2_grpc import add_DealerServiceServicer_to_server

# A deal queues twice, within one call's four seconds.
_QUEUE_SECONDS: Final = 1.4


async def start(service: Service, bus: Bus) -> None:
    check_generator()
    check_entropy(os.urandom)
    keys = KeyRing(service.secrets.keys("JIULE_DEALER_KEYS"))
    api = DealerApi(
        Dealer(await open_database(service, _QUEUE_SECONDS), keys, Relays(service), service.log)
    )
    await serve_rpc(
        service, lambda server: add_DealerServiceServicer_to_server(api, server), CALLERS
    )
