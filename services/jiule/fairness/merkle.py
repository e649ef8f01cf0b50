"""The Merkle tree of RFC 6962 over a round's bets."""

from collections.abc import Iterable
from hashlib import sha256
from typing import TypeAlias

Tree: TypeAlias = list[list[bytes]]
"""Every level's hashes, from the lowest up."""


def leaf_of(bet_id: bytes, area: int, amount: int) -> bytes:
    return bet_id + area.to_bytes(1) + amount.to_bytes(8)


def root_of(leaves: Iterable[bytes]) -> bytes:
    return root_in(tree_of(leaves))


def root_in(tree: Tree) -> bytes:
    return tree[-1][0] if tree[-1] else sha256().digest()


def tree_of(leaves: Iterable[bytes]) -> Tree:
    return tree_over([_leaf_hash(leaf) for leaf in leaves])


def tree_over(nodes: list[bytes]) -> Tree:
    """The part of a tree from one whole level up."""
    levels = [nodes]
    while len(levels[-1]) > 1:
        levels.append(_parents(levels[-1]))
    return levels


def path_of(tree: Tree, position: int) -> list[bytes]:
    """A leaf's inclusion path."""
    siblings = ((level, (position >> height) ^ 1) for height, level in enumerate(tree))
    return [level[sibling] for level, sibling in siblings if sibling < len(level)]


def _leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def _parents(level: list[bytes]) -> list[bytes]:
    # Carrying an odd last node up unchanged builds the same tree as the RFC's recursive split.
    parents = [
        sha256(b"\x01" + level[left] + level[left + 1]).digest()
        for left in range(0, len(level) - 1, 2)
    ]
    return parents + level[-1:] if len(level) % 2 else parents
