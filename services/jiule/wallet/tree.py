"""A round's Merkle tree, which is hashed a block at a time while betting is still open.

A block's size is a power of two, so its root is an inner node of the whole tree.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Final

from jiule.fairness.merkle import Tree, leaf_of, root_in, tree_of, tree_over
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Connection, Database
from jiule.wallet import store

_FOLLOW_SECONDS: Final = 0.25
# Each look reads through all of the round's bets, so it waits until there is enough to do.
_FEWEST_BLOCKS: Final = 4
_MOST_BLOCKS: Final = 64


async def follow_bets_for_ever(database: Database) -> None:
    """Takes no lock on a round. If two replicas hash one block, they store the same root."""
    while True:
        await asyncio.sleep(_FOLLOW_SECONDS)
        with suppress(Unavailable):
            async with database.transaction() as connection:
                behind = await store.blocks.behind(connection, _FEWEST_BLOCKS)
            for round_id, blocks in behind.items():
                async with database.transaction() as connection:
                    await _store_roots(connection, round_id, list(blocks[:_MOST_BLOCKS]))


async def top_of_tree(connection: Connection, round_id: int, bet_count: int) -> Tree:
    """The levels from the blocks' roots up, for a round that takes no more bets."""
    blocks = range(-(-bet_count // store.blocks.SIZE))
    roots = await store.blocks.roots(connection, round_id) if len(blocks) > 1 else {}
    missing = [block for block in blocks if block not in roots]
    async for block, tree in trees_of_blocks(connection, round_id, missing):
        roots[block] = root_in(tree)
    return tree_over([roots[block] for block in sorted(roots)])


async def trees_of_blocks(
    connection: Connection, round_id: int, blocks: Sequence[int]
) -> AsyncIterator[tuple[int, Tree]]:
    """Other work gets a turn after each."""
    bets = await store.blocks.bets_in(connection, round_id, blocks) if blocks else []
    for start in range(0, len(bets), size := store.blocks.SIZE):
        leaves = (leaf_of(*bet) for _, *bet in bets[start : start + size])
        yield bets[start][0] // size, tree_of(leaves)
        await asyncio.sleep(0)


async def _store_roots(connection: Connection, round_id: int, blocks: Sequence[int]) -> None:
    roots = {
        block: root_in(tree)
        async for block, tree in trees_of_blocks(connection, round_id, blocks)
        # A failover since the bets were counted could have left the last block short.
        if len(tree[0]) == store.blocks.SIZE
    }
    await store.blocks.add(connection, round_id, roots)
