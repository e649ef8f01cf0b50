"""A round's proof, and its JSON form."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Final

from jiule.fairness.commitment import ZERO_HASH, ClosedBets, Commitment, Seal, Terms, seed_hash_of
from jiule.rules.areas import AREAS
from jiule.rules.cards import ACE_POINTS, DECK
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
    fields = _Fields(value, "")
    if (version := fields.number("format")) != FORMAT:
        raise ValueError(f"format {version} is not known; this program reads format {FORMAT}")
    table_id, turned = fields.get("tableId"), fields.get("turned")
    if not (isinstance(table_id, str) and table_id.isascii() and 0 < len(table_id) < 256):
        raise ValueError("tableId must be 1 to 255 ASCII characters")
    if not (isinstance(turned, str) and turned in DECK):
        raise ValueError("turned must be one of the 32 cards")
    beacon = None if fields.get("beacon") is None else _Fields(fields.get("beacon"), "beacon.")
    totals = _Fields(fields.get("totals"), "totals.")
    seed = fields.hex("seed", 32)
    terms = Terms(
        table_id=table_id,
        round=fields.number("round"),
        ace_points=parse_ace_points(fields.get("acePoints")),
        closes_at_ms=fields.number("closesAtMs"),
        previous=fields.hex("previous", 32),
        beacon_chain=beacon.hex("chain", 32) if beacon else ZERO_HASH,
        beacon_round=beacon.number("round") if beacon else 0,
    )
    return Proof(
        commitment=Commitment(
            terms,
            seed_hash_of(seed),
            fields.hex("commitment", 32),
            fields.hex("commitmentSignature", 64),
            fields.hex("dealerKey", 32),
        ),
        bets=ClosedBets(
            fields.number("betCount"),
            tuple(totals.number(area.key) for area in AREAS),
            fields.hex("betsRoot", 32),
        ),
        seal=Seal(fields.hex("seal", 32), fields.hex("sealSignature", 64)),
        seed=seed,
        deal=Deal(turned, parse_hands(fields.get("hands"))),
        beacon_signature=beacon.hex("signature", 48) if beacon else None,
    )


def parse_ace_points(value: object) -> int:
    if type(value) is not int or value not in ACE_POINTS:
        raise ValueError(f"acePoints must be the whole number 1 or 6, not {value!r:.20}")
    return value


class _Fields:
    def __init__(self, value: object, prefix: str) -> None:
        if not isinstance(value, dict):
            raise ValueError(f"{prefix.rstrip('.') or 'a proof'} must be a JSON object")
        self._value: dict[str, object] = value
        self._prefix = prefix

    def get(self, name: str) -> object:
        if name not in self._value:
            raise ValueError(f"{self._prefix}{name} is missing")
        return self._value[name]

    def number(self, name: str) -> int:
        value = self.get(name)
        if type(value) is not int or not 0 <= value < 2**64:
            raise ValueError(f"{self._prefix}{name} must be a whole number from 0 to 2^64 - 1")
        return value

    def hex(self, name: str, length: int) -> bytes:
        value = self.get(name)
        if not (isinstance(value, str) and re.fullmatch(f"[0-9a-fA-F]{{{2 * length}}}", value)):
            raise ValueError(f"{self._prefix}{name} must be {length} bytes in hex")
        return bytes.fromhex(value)
