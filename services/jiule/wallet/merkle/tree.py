"""A round's Merkle tree, which is hashed a block at a time while betting is still open.

A block's size is a power of two, so its root is an inner node of the whole tree.
"""

import asyncio
from typing import Final

from jiule.fairness.merkle import Tree, leaf_of, root_in, tree_of, tree_over
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.retried import Retried
from jiule.wallet import store

_FOLLOW_SECONDS: Final = 0.05
_MOST_BLOCKS: Final = 16


async def follow_bets_for_ever(database: Database, filled: asyncio.Event, retried: Retried) -> None:
    """`filled` is set by a batch that fills a block. If two replicas hash one, they agree."""
    while True:
        await filled.wait()
        filled.clear()
        with retried:
            async with database.statements() as connection:
                behind = await store.blocks.behind(connection)
            for round_id, blocks in behind.items():
                async with database.transaction() as connection:
                    await _store_roots(connection, round_id, blocks[:_MOST_BLOCKS])
                if len(blocks) > _MOST_BLOCKS:
                    filled.set()
        await asyncio.sleep(_FOLLOW_SECONDS)


async def top_of_tree(connection: Connection, round_id: int, bet_count: int) -> Tree:
    """The levels from the blocks' roots up, for a round that takes no more bets."""
    blocks = range(-(-bet_count // store.blocks.SIZE))
    roots = await store.blocks.roots(connection, round_id) if len(blocks) > 1 else {}
    for block in blocks:
        if block not in roots:
            roots[block] = root_in(await tree_of_block(connection, round_id, block, bet_count))
    return tree_over([roots[block] for block in blocks])


async def tree_of_block(connection: Connection, round_id: int, block: int, bet_count: int) -> Tree:
    positions = range(block * store.blocks.SIZE, min((block + 1) * store.blocks.SIZE, bet_count))
    bets = await store.blocks.bets_in(connection, round_id, positions)
    return tree_of(leaf_of(*bet) for bet in bets)


async def _store_roots(connection: Connection, round_id: int, blocks: range) -> None:
    roots = {}
    for block in blocks:
        tree = await tree_of_block(connection, round_id, block, blocks.stop * store.blocks.SIZE)
        # A failover since the bets were counted could have left the last block short.
        if len(tree[0]) == store.blocks.SIZE:
            roots[block] = root_in(tree)
    await store.blocks.add(connection, round_id, roots)
