"""Proofs made by the dealer's own functions, with no server."""

import json
import secrets

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.dealer import rounds
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Terms
from jiule.fairness.proof import write_proof


def chain_of_proofs(count, beacon=None, beacon_rounds_early=0):
    key, previous, proofs = Ed25519PrivateKey.generate(), ZERO_HASH, []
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
        seed, bets = secrets.token_bytes(32), ClosedBets(6, (100,) * 6, secrets.token_bytes(32))
        commitment = rounds.commit(terms, seed, key)
        seal = rounds.seal(commitment, bets, key)
        proof = rounds.reveal(commitment, bets, seal, seed, beacon and beacon.sign(beacon_round))
        proofs.append(json.loads(write_proof(proof)))
        previous = seal.seal
    return proofs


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
