"""drand's unchained scheme with signatures on G1, which its quicknet chain uses."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Final

from py_arkworks_bls12381 import GT, G1Point, G2Point

MARGIN_MS: Final = 2000
"""A round's beacon is due at least this long after its betting closes."""

TAG: Final = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


@dataclass(frozen=True, slots=True)
class Chain:
    hash: bytes
    public_key: bytes
    period_seconds: int
    genesis_seconds: int

    def due_at_ms(self, beacon_round: int) -> int:
        return (self.genesis_seconds + (beacon_round - 1) * self.period_seconds) * 1000

    def round_for(self, closes_at_ms: int) -> int:
        """The first beacon that is due at or after the close and its margin."""
        since_genesis_ms = max(0, closes_at_ms + MARGIN_MS - self.genesis_seconds * 1000)
        return -(-since_genesis_ms // (self.period_seconds * 1000)) + 1

    def signed(self, beacon_round: int, signature: bytes) -> bool:
        try:
            point = G1Point.from_compressed_bytes(signature)
            key = G2Point.from_compressed_bytes(self.public_key)
        except ValueError:
            return False
        # The randomness is a hash of the bytes, so a point may have only one spelling.
        if point == G1Point.identity() or point.to_compressed_bytes() != signature:
            return False
        return GT.pairing_check([point, -message_point(beacon_round)], [G2Point(), key])


def message_point(beacon_round: int) -> G1Point:
    return G1Point.hash_to_curve(sha256(beacon_round.to_bytes(8)).digest(), TAG)


QUICKNET: Final = Chain(
    hash=bytes.fromhex("52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"),
    public_key=bytes.fromhex(
        "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a"
        "2d1064510d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76"
        "eae8991ef5ece45a"
    ),
    period_seconds=3,
    genesis_seconds=1692803367,
)
