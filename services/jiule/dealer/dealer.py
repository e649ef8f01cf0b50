"""Commits, seals and deals each round exactly once. Every step can be repeated safely."""

import os
from dataclasses import replace

from jiule.dealer import rounds, store
from jiule.dealer.keys import KeyRing
from jiule.dealer.relays import Relays
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Commitment, Seal, Terms
from jiule.fairness.proof import write_proof
from jiule.rules.areas import AREAS
from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.logs import Log


class Dealer:
    def __init__(self, database: Database, keys: KeyRing, relays: Relays, log: Log) -> None:
        self._database = database
        self._keys = keys
        self._relays = relays
        self._log = log

    async def commit(
        self, table_id: str, round: int, ace_points: int, closes_at_ms: int, *, beacon: bool
    ) -> Commitment:
        beacon_round = await self._relays.round_to_commit(closes_at_ms) if beacon else 0
        async with self._database.transaction() as connection:
            if stored := await store.lock_round(connection, table_id, round):
                terms = stored.commitment.terms
                first = terms.ace_points, terms.closes_at_ms, terms.beacon_round > 0
                if first != (ace_points, closes_at_ms, beacon):
                    raise Conflict("the round was committed with other terms")
                await store.save(connection, stored)
                return stored.commitment
            terms = Terms(
                table_id=table_id,
                round=round,
                ace_points=ace_points,
                closes_at_ms=closes_at_ms,
                previous=await _seal_before(connection, table_id, round),
                beacon_chain=self._relays.chain.hash if beacon_round else ZERO_HASH,
                beacon_round=beacon_round,
            )
            seed, key = os.urandom(32), self._keys.current
            commitment = rounds.commit(terms, seed, key.signer)
            await store.add_round(connection, commitment, key.encrypt(seed, commitment.commitment))
            return commitment

    async def seal(self, table_id: str, round: int, bets: ClosedBets) -> Seal:
        if len(bets.totals) != len(AREAS) or len(bets.bets_root) != len(ZERO_HASH):
            raise Conflict("a seal needs six totals and a root of 32 bytes")
        async with self._database.transaction() as connection:
            stored = await _committed(connection, table_id, round)
            if stored.sealed:
                first_bets, seal = stored.sealed
                if first_bets != bets:
                    raise Conflict("the round was sealed with other bets")
            else:
                key = self._keys.find(stored.commitment.dealer_key)
                seal = rounds.seal(stored.commitment, bets, key.signer)
            await store.save(connection, replace(stored, sealed=(bets, seal)))
        return seal

    async def deal(self, table_id: str, round: int) -> str:
        """Returns the proof, which holds the cards. No lock is held while a beacon is awaited."""
        beacon = None
        while True:
            async with self._database.transaction() as connection:
                stored = await _committed(connection, table_id, round)
                terms = stored.commitment.terms
                if stored.sealed is None:
                    raise Conflict("the round is not sealed")
                if stored.proof or beacon is not None or not terms.beacon_round:
                    proof = stored.proof or self._proof_of(stored, *stored.sealed, beacon)
                    await store.save(connection, replace(stored, proof=proof))
                    break
            beacon = await self._relays.signature_of(terms.beacon_chain, terms.beacon_round)
        if not stored.proof:
            self._log.info("round dealt", round_id=f"{terms.table_id}/{terms.round}")
        return proof

    def _proof_of(
        self, stored: store.StoredRound, bets: ClosedBets, seal: Seal, beacon: bytes | None
    ) -> str:
        key = self._keys.find(stored.commitment.dealer_key)
        seed = key.decrypt(stored.encrypted_seed, stored.commitment.commitment)
        return write_proof(rounds.reveal(stored.commitment, bets, seal, seed, beacon))

    async def public_keys(self) -> list[bytes]:
        """The one that signs new rounds comes first."""
        async with self._database.browsing() as connection:
            used = await store.used_keys(connection)
        return list(dict.fromkeys([key.public for key in self._keys.keys] + used))


async def _seal_before(connection: Connection, table_id: str, round: int) -> bytes:
    seal, has_later_round = await store.neighbours(connection, table_id, round)
    if has_later_round:
        raise Conflict("the round is archived")
    if round == 1:
        return ZERO_HASH
    if seal is None:
        raise Conflict("the round before is not sealed")
    return seal


async def _committed(connection: Connection, table_id: str, round: int) -> store.StoredRound:
    stored = await store.lock_round(connection, table_id, round)
    if stored is None:
        raise Conflict("the round was never committed")
    return stored
