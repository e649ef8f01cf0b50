"""The dealer's gRPC methods."""

from typing import Final

from jiule.dealer.dealer import Dealer
from jiule.fairness.commitment import ClosedBets
from jiule.runtime.rpc.server import Context
from jiule.runtime.rpc.wire import commitment_parts_to_wire, seal_to_wire
from jiule.v1 import dealer_pb2 as pb
from jiule.v1.dealer_pb2_grpc import DealerServiceServicer

CALLERS: Final = {
    "table": {"CommitRound", "SealRound", "DealRound"},
    "gateway": {"ListKeys"},
    "office": {"ListKeys"},
}


class DealerApi(DealerServiceServicer):
    def __init__(self, dealer: Dealer) -> None:
        self._dealer = dealer

    async def CommitRound(
        self, request: pb.CommitRoundRequest, context: Context
    ) -> pb.CommitRoundResponse:
        commitment = await self._dealer.commit(
            request.table_id,
            request.round,
            request.ace_points,
            request.closes_at_ms,
            beacon=request.beacon,
        )
        return pb.CommitRoundResponse(
            commitment=commitment.commitment, parts=commitment_parts_to_wire(commitment)
        )

    async def SealRound(
        self, request: pb.SealRoundRequest, context: Context
    ) -> pb.SealRoundResponse:
        bets = ClosedBets(request.bet_count, tuple(request.totals), request.bets_root)
        seal = await self._dealer.seal(request.table_id, request.round, bets)
        return pb.SealRoundResponse(seal=seal_to_wire(seal, bets))

    async def DealRound(
        self, request: pb.DealRoundRequest, context: Context
    ) -> pb.DealRoundResponse:
        return pb.DealRoundResponse(proof=await self._dealer.deal(request.table_id, request.round))

    async def ListKeys(self, request: pb.ListKeysRequest, context: Context) -> pb.ListKeysResponse:
        return pb.ListKeysResponse(keys=await self._dealer.public_keys())
