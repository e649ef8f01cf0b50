"""The bytes of a round's commitment and seal."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Final

from jiule.rules.areas import ByArea

ZERO_HASH: Final = bytes(32)


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    table_id: str
    round: int
    ace_points: int
    closes_at_ms: int
    previous: bytes
    beacon_chain: bytes = ZERO_HASH
    beacon_round: int = 0

    def to_bytes(self) -> bytes:
        table_id = self.table_id.encode("ascii")
        return b"".join(
            (
                len(table_id).to_bytes(1),
                table_id,
                self.round.to_bytes(8),
                self.ace_points.to_bytes(1),
                self.closes_at_ms.to_bytes(8),
                self.previous,
                self.beacon_chain,
                self.beacon_round.to_bytes(8),
            )
        )


@dataclass(frozen=True, slots=True)
class Commitment:
    """All that is public about a round before betting opens."""

    terms: Terms
    seed_hash: bytes
    commitment: bytes
    signature: bytes
    dealer_key: bytes


@dataclass(frozen=True, slots=True)
class ClosedBets:
    bet_count: int
    totals: ByArea
    bets_root: bytes


@dataclass(frozen=True, slots=True)
class Seal:
    seal: bytes
    signature: bytes


def seed_hash_of(seed: bytes) -> bytes:
    return sha256(b"jiule/1/seed" + seed).digest()


def commitment_of(terms: Terms, seed_hash: bytes) -> bytes:
    return sha256(b"jiule/1/commitment" + terms.to_bytes() + seed_hash).digest()


def seal_of(commitment: bytes, bets: ClosedBets) -> bytes:
    counts = b"".join(number.to_bytes(8) for number in (bets.bet_count, *bets.totals))
    return sha256(b"jiule/1/seal" + commitment + counts + bets.bets_root).digest()
