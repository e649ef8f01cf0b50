"""A round's proof, and its JSON form."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Final

from jiule.fairness._proof_fields import read_fields
from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Commitment, Seal, Terms, seed_hash_of
from jiule.rules.areas import AREAS
from jiule.rules.cards import ACE_POINTS
from jiule.rules.deal import Deal, parse_hands

FORMAT: Final = 1


@dataclass(frozen=True, slots=True)
class Proof:
    commitment: Commitment
    bets: ClosedBets
    seal: Seal
    seed: bytes
    deal: Deal
    beacon_signature: bytes | None = None


def mix_of(bets: ClosedBets, beacon_signature: bytes | None) -> bytes:
    return bets.bets_root if beacon_signature is None else sha256(beacon_signature).digest()


def write_proof(proof: Proof) -> str:
    terms = proof.commitment.terms
    beacon = None
    if proof.beacon_signature is not None:
        beacon = {
            "chain": terms.beacon_chain.hex(),
            "round": terms.beacon_round,
            "signature": proof.beacon_signature.hex(),
        }
    fields = {
        "format": FORMAT,
        "tableId": terms.table_id,
        "round": terms.round,
        "acePoints": terms.ace_points,
        "closesAtMs": terms.closes_at_ms,
        "previous": terms.previous.hex(),
        "beacon": beacon,
        "commitment": proof.commitment.commitment.hex(),
        "commitmentSignature": proof.commitment.signature.hex(),
        "dealerKey": proof.commitment.dealer_key.hex(),
        "betCount": proof.bets.bet_count,
        "totals": {area.key: total for area, total in zip(AREAS, proof.bets.totals, strict=True)},
        "betsRoot": proof.bets.bets_root.hex(),
        "seal": proof.seal.seal.hex(),
        "sealSignature": proof.seal.signature.hex(),
        "seed": proof.seed.hex(),
        "turned": proof.deal.turned,
        "hands": proof.deal.hands,
    }
    return json.dumps(fields, separators=(",", ":"))


def read_proof(value: object) -> Proof:
    """Reads parsed JSON, and ignores unknown fields. Raises ValueError with the field's name."""
    fields = read_fields(value, FORMAT)
    beacon = fields.beacon
    terms = Terms(
        table_id=fields.table_id,
        round=fields.round,
        ace_points=parse_ace_points(fields.ace_points),
        closes_at_ms=fields.closes_at_ms,
        previous=fields.previous,
        beacon_chain=beacon.chain if beacon else ZERO_HASH,
        beacon_round=beacon.round if beacon else 0,
    )
    signed = fields.commitment, fields.commitment_signature, fields.dealer_key
    totals = tuple(getattr(fields.totals, area.key) for area in AREAS)
    return Proof(
        commitment=Commitment(terms, seed_hash_of(fields.seed), *signed),
        bets=ClosedBets(fields.bet_count, totals, fields.bets_root),
        seal=Seal(fields.seal, fields.seal_signature),
        seed=fields.seed,
        deal=Deal(fields.turned, parse_hands(fields.hands)),
        beacon_signature=beacon.signature if beacon else None,
    )


def parse_ace_points(value: object) -> int:
    if type(value) is not int or value not in ACE_POINTS:
        raise ValueError(f"acePoints must be the whole number 1 or 6, not {value!r:.20}")
    return value
