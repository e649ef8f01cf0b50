"""The wallet's gRPC methods for the console's screens."""

from contextlib import AbstractAsyncContextManager
from typing import Final

from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.rpc.server import Context
from jiule.v1 import lookups_pb2 as pb
from jiule.v1.lookups_pb2_grpc import LookupsServiceServicer
from jiule.wallet.lookups import play, sums, transfers

_SECONDS: Final = 10


class LookupsApi(LookupsServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def GetHealth(
        self, request: pb.GetHealthRequest, context: Context
    ) -> pb.GetHealthResponse:
        async with self._snapshot() as connection:
            return await sums.health(connection, request.from_ms)

    async def ListPlay(self, request: pb.ListPlayRequest, context: Context) -> pb.ListPlayResponse:
        async with self._snapshot() as connection:
            return await play.page(connection, request)

    async def ListTransfers(
        self, request: pb.ListTransfersRequest, context: Context
    ) -> pb.ListTransfersResponse:
        async with self._snapshot() as connection:
            return await transfers.page(connection, request)

    async def SumRound(self, request: pb.SumRoundRequest, context: Context) -> pb.SumRoundResponse:
        async with self._snapshot() as connection:
            return await sums.of_round(connection, request)

    def _snapshot(self) -> AbstractAsyncContextManager[Connection]:
        return self._database.transaction(_SECONDS, snapshot=True)
