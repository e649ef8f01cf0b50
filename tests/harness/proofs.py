"""Proofs made by the dealer's own functions, with no server."""

import json
import secrets

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.dealer import rounds
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Terms
from jiule.fairness.proof import read_proof, write_proof


def chain_of_proofs(count, beacon=None, beacon_rounds_early=0, key=None):
    key, previous, proofs = key or Ed25519PrivateKey.generate(), ZERO_HASH, []
    for number in range(1, count + 1):
        closes_at_ms = 1_900_000_000_000 + 35_000 * number
        beacon_round = beacon.chain.round_for(closes_at_ms) - beacon_rounds_early if beacon else 0
        terms = Terms(
            table_id="hall-1",
            round=number,
            ace_points=1,
            closes_at_ms=closes_at_ms,
            previous=previous,
            beacon_chain=beacon.chain.hash if beacon else ZERO_HASH,
            beacon_round=beacon_round,
        )
        proofs.append(
            _dealt(terms, ClosedBets(6, (100,) * 6, secrets.token_bytes(32)), key, beacon)
        )
        previous = bytes.fromhex(proofs[-1]["seal"])
    return proofs


def dealt_again(fields, key=None):
    """A proof of the same round and bets that holds in itself, from another seed and key."""
    proof = read_proof(fields)
    return _dealt(proof.commitment.terms, proof.bets, key or Ed25519PrivateKey.generate())


def _dealt(terms, bets, key, beacon=None):
    seed = secrets.token_bytes(32)
    commitment = rounds.commit(terms, seed, key)
    seal = rounds.seal(commitment, bets, key)
    signature = beacon and beacon.sign(terms.beacon_round)
    return json.loads(write_proof(rounds.reveal(commitment, bets, seal, seed, signature)))


def each_change(value):
    """Every way of changing one field."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from ({**value, key: changed} for changed in each_change(inner))
    elif isinstance(value, list):
        yield value[::-1]
    elif isinstance(value, int):
        yield 7 - value if value in (1, 6) else value + 1
    elif isinstance(value, str):
        yield (
            {"QH": "QD"}.get(value, "QH") if len(value) < 4 else value[:-1] + "01"[value[-1] == "0"]
        )
