"""Lists what the audit has found, and records that an operator has examined it."""

from jiule.books import faults
from jiule.office.credentials import Caller
from jiule.office.operations import books
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import books_pb2 as pb


class Faults:
    def __init__(self, database: Database, peers: Peers) -> None:
        self._database = database
        self._books = peers.books

    async def faults(self, _: Caller, asked: books.Faults) -> pb.ListFaultsResponse:
        async with self._database.transaction(snapshot=True) as connection:
            return await faults.page(connection, asked.state, asked.before, asked.limit)

    async def examine_fault(
        self, caller: Caller, asked: books.Examination
    ) -> pb.ExamineFaultResponse:
        request = pb.ExamineFaultRequest(
            operator_token=caller.token, id=asked.id, reason=asked.reason
        )
        return await call(self._books.ExamineFault, request)
