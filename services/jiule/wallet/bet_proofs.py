"""Shows a player that their bets are under a round's seal, by their Merkle inclusion paths."""

import asyncio
from typing import Final

from cachetools import LRUCache

from jiule.fairness.merkle import Tree, path_of
from jiule.runtime.postgres.database import Connection
from jiule.v1 import game_pb2, wallet_pb2
from jiule.wallet import store
from jiule.wallet.tree import top_of_tree, tree_of_block

_TOPS_KEPT: Final = 256
_BLOCKS_KEPT: Final = 256


class BetProofs:
    def __init__(self) -> None:
        # One at a time, so that a crowd asking about one round hashes each block once.
        self._proving = asyncio.Lock()
        self._tops: LRUCache[int, Tree] = LRUCache(_TOPS_KEPT)
        self._blocks: LRUCache[tuple[int, int], Tree] = LRUCache(_BLOCKS_KEPT)

    async def prove(
        self, connection: Connection, request: wallet_pb2.ProveBetsRequest
    ) -> list[game_pb2.SealedBet]:
        round_id, bet_count, bets = await store.history.own_bets(connection, request)
        if not bets:
            return []
        async with self._proving:
            if round_id not in self._tops:
                self._tops[round_id] = await top_of_tree(connection, round_id, bet_count)
            top = self._tops[round_id]
            for bet in bets:
                block, place = divmod(bet.position, store.blocks.SIZE)
                if (key := (round_id, block)) not in self._blocks:
                    self._blocks[key] = await tree_of_block(connection, *key, bet_count)
                bet.path.extend(path_of(self._blocks[key], place) + path_of(top, block))
        return bets
