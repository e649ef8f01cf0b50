"""The dealer's gRPC methods."""

import os
from typing import Final

from jiule.dealer import rounds, store
from jiule.dealer.keys import KeyRing
from jiule.dealer.relays import Relays
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Commitment, Terms
from jiule.fairness.proof import write_proof
from jiule.rules.areas import AREAS
from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.server import Context
from jiule.runtime.rpc.wire import commitment_parts_to_wire, seal_to_wire
from jiule.v1 import dealer_pb2 as pb
from jiule.v1.dealer_pb2_grpc import DealerServiceServicer

CALLERS: Final = {"table": {"CommitRound", "SealRound", "DealRound"}, "gateway": {"ListKeys"}}


class DealerApi(DealerServiceServicer):
    def __init__(self, service: Service, database: Database, keys: KeyRing, relays: Relays) -> None:
        self._log = service.log
        self._database = database
        self._keys = keys
        self._relays = relays

    async def CommitRound(
        self, request: pb.CommitRoundRequest, context: Context
    ) -> pb.CommitRoundResponse:
        beacon_round = 0
        if request.beacon:
            beacon_round = await self._relays.round_to_commit(request.closes_at_ms)
        async with self._database.transaction() as connection:
            stored = await store.lock_round(connection, request.table_id, request.round)
            commitment = (
                stored.commitment
                if stored
                else await self._commit(connection, request, beacon_round)
            )
        terms = commitment.terms
        asked = request.ace_points, request.closes_at_ms, request.beacon
        if (terms.ace_points, terms.closes_at_ms, terms.beacon_round > 0) != asked:
            raise Conflict("the round was committed with other terms")
        return pb.CommitRoundResponse(
            commitment=commitment.commitment, parts=commitment_parts_to_wire(commitment)
        )

    async def SealRound(
        self, request: pb.SealRoundRequest, context: Context
    ) -> pb.SealRoundResponse:
        bets = ClosedBets(request.bet_count, tuple(request.totals), request.bets_root)
        if len(bets.totals) != len(AREAS) or len(bets.bets_root) != len(ZERO_HASH):
            raise Conflict("a seal needs six totals and a root of 32 bytes")
        async with self._database.transaction() as connection:
            stored = await _committed(connection, request.table_id, request.round)
            if stored.sealed is None:
                key = self._keys.find(stored.commitment.dealer_key)
                seal = rounds.seal(stored.commitment, bets, key.signer)
                await store.add_seal(connection, stored.commitment.terms, bets, seal)
            elif stored.sealed[0] == bets:
                seal = stored.sealed[1]
            else:
                raise Conflict("the round was sealed with other bets")
        return pb.SealRoundResponse(seal=seal_to_wire(seal, bets))

    async def DealRound(
        self, request: pb.DealRoundRequest, context: Context
    ) -> pb.DealRoundResponse:
        async with self._database.transaction() as connection:
            stored = await _committed(connection, request.table_id, request.round)
        if stored.proof:
            return pb.DealRoundResponse(proof=stored.proof)
        if stored.sealed is None:
            raise Conflict("the round is not sealed")
        commitment, terms = stored.commitment, stored.commitment.terms
        beacon = None
        if terms.beacon_round:
            beacon = await self._relays.signature_of(terms.beacon_chain, terms.beacon_round)
        key = self._keys.find(commitment.dealer_key)
        seed = key.decrypt(stored.encrypted_seed, commitment.commitment)
        # Everything that goes in is fixed, so two dealers at once write the same proof.
        proof = write_proof(rounds.reveal(commitment, *stored.sealed, seed, beacon))
        async with self._database.transaction() as connection:
            await _committed(connection, request.table_id, request.round)
            await store.add_proof(connection, terms, proof)
        self._log.info("round dealt", round_id=f"{terms.table_id}/{terms.round}")
        return pb.DealRoundResponse(proof=proof)

    async def ListKeys(self, request: pb.ListKeysRequest, context: Context) -> pb.ListKeysResponse:
        async with self._database.browsing() as connection:
            used = await store.used_keys(connection)
        ready = [key.public for key in self._keys.keys]
        return pb.ListKeysResponse(keys=dict.fromkeys(ready + used))

    async def _commit(
        self, connection: Connection, request: pb.CommitRoundRequest, beacon_round: int
    ) -> Commitment:
        previous: bytes | None = ZERO_HASH
        if request.round != 1:
            previous = await store.seal_of(connection, request.table_id, request.round - 1)
        if previous is None:
            raise Conflict("the round before is not sealed")
        terms = Terms(
            table_id=request.table_id,
            round=request.round,
            ace_points=request.ace_points,
            closes_at_ms=request.closes_at_ms,
            previous=previous,
            beacon_chain=self._relays.chain.hash if beacon_round else ZERO_HASH,
            beacon_round=beacon_round,
        )
        seed, key = os.urandom(32), self._keys.current
        commitment = rounds.commit(terms, seed, key.signer)
        await store.add_round(connection, commitment, key.encrypt(seed, commitment.commitment))
        return commitment


async def _committed(connection: Connection, table_id: str, round: int) -> store.StoredRound:
    stored = await store.lock_round(connection, table_id, round)
    if stored is None:
        raise Conflict("the round was never committed")
    return stored
