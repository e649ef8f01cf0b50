"""The wallet and the dealer, in memory. The dealer's seeds come from the simulation's own seed."""

from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.dealer import rounds
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Terms
from jiule.fairness.proof import write_proof
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.rpc import wire
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets
from jiule.v1 import dealer_pb2
from jiule.wallet.api import WalletApi


class Remembering:
    """A real service refuses a call that contradicts an earlier one. Here it fails the run."""

    def __init__(self):
        self._first = {}

    def once(self, key, request, make):
        if key not in self._first:
            self._first[key] = request, make()
        assert self._first[key][0] == request, f"{key} was asked for in two ways"
        return self._first[key][1]


class Dealer(Remembering):
    def __init__(self, random):
        super().__init__()
        self.random, self.key = random, Ed25519PrivateKey.from_private_bytes(random.randbytes(32))
        self.commitments, self.seeds, self.sealed, self.proofs = {}, {}, {}, {}

    async def CommitRound(self, request):
        def commit():
            number = request.round
            terms = Terms(
                table_id=request.table_id,
                round=number,
                ace_points=request.ace_points,
                closes_at_ms=request.closes_at_ms,
                previous=self.sealed[number - 1][1].seal if number > 1 else ZERO_HASH,
            )
            self.seeds[number] = self.random.randbytes(32)
            made = self.commitments[number] = rounds.commit(terms, self.seeds[number], self.key)
            parts = wire.commitment_parts_to_wire(made)
            return dealer_pb2.CommitRoundResponse(commitment=made.commitment, parts=parts)

        return self.once(("commit", request.round), request, commit)

    async def SealRound(self, request):
        def seal():
            bets = ClosedBets(request.bet_count, tuple(request.totals), request.bets_root)
            made = rounds.seal(self.commitments[request.round], bets, self.key)
            self.sealed[request.round] = bets, made
            return dealer_pb2.SealRoundResponse(seal=wire.seal_to_wire(made, bets))

        return self.once(("seal", request.round), request, seal)

    async def DealRound(self, request):
        number = request.round
        proof = rounds.reveal(self.commitments[number], *self.sealed[number], self.seeds[number])
        self.proofs[number] = proof
        return dealer_pb2.DealRoundResponse(proof=write_proof(proof))


class Wallet(Remembering):
    """The real wallet. A repeated step must also be the same request as the first."""

    def __init__(self, rows, log):
        super().__init__()
        service = Service("wallet", Settings(), Secrets({}), Addresses("", ""), Lifetime())
        service.log = log
        self._api = WalletApi(
            service, rows, SimpleNamespace(nudge=lambda: None, nudge_soon=lambda: None), None, None
        )

    def __getattr__(self, name):
        async def serve(request):
            if name in ("SeatBanker", "OpenRound", "DecideRound", "SettleRound"):
                self.once((name, getattr(request, "turn", request.round)), request, dict)
            context = SimpleNamespace(time_remaining=lambda: None)
            return await getattr(self._api, name)(request, context)

        return serve
