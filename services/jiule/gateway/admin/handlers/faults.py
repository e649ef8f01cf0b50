"""Lists what the audit has found, and records that an operator has examined it."""

from jiule.gateway.admin.credentials import Caller
from jiule.gateway.admin.parameters import books
from jiule.gateway.peers import Peers
from jiule.runtime.rpc.client import call
from jiule.v1 import books_pb2 as pb


class Faults:
    def __init__(self, peers: Peers) -> None:
        self._books = peers.books

    async def faults(self, _: Caller, asked: books.Faults) -> pb.ListFaultsResponse:
        state = "" if asked.state == "any" else asked.state
        request = pb.ListFaultsRequest(state=state, before=asked.before, limit=asked.limit)
        return await call(self._books.ListFaults, request)

    async def examine_fault(
        self, caller: Caller, asked: books.Examination
    ) -> pb.ExamineFaultResponse:
        request = pb.ExamineFaultRequest(
            operator_token=caller.token, id=asked.id, reason=asked.reason
        )
        return await call(self._books.ExamineFault, request)
