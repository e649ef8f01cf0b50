"""The Merkle tree of RFC 6962 over a round's bets."""

from collections.abc import Iterable
from hashlib import sha256


def leaf_of(bet_id: bytes, area: int, amount: int) -> bytes:
    return bet_id + area.to_bytes(1) + amount.to_bytes(8)


def root_of(leaves: Iterable[bytes]) -> bytes:
    level = [_leaf_hash(leaf) for leaf in leaves]
    if not level:
        return sha256().digest()
    while len(level) > 1:
        level = _parents(level)
    return level[0]


def _leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def _parents(level: list[bytes]) -> list[bytes]:
    # Carrying an odd last node up unchanged builds the same tree as the RFC's recursive split.
    parents = [
        sha256(b"\x01" + level[left] + level[left + 1]).digest()
        for left in range(0, len(level) - 1, 2)
    ]
    return parents + level[-1:] if len(level) % 2 else parents
