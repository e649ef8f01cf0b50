"""Shows a player that their bets are under a round's seal, by their Merkle inclusion paths."""

import asyncio
from typing import Final

from cachetools import LRUCache

from jiule.fairness.merkle import leaf_of, path_of, tree_of
from jiule.runtime.postgres.database import Connection
from jiule.v1 import game_pb2, wallet_pb2
from jiule.wallet import store

_TREES_KEPT: Final = 8


class BetProofs:
    def __init__(self) -> None:
        # One at a time, so that a crowd asking about one round builds its tree once.
        self._proving = asyncio.Lock()
        self._trees: LRUCache[int, list[list[bytes]]] = LRUCache(_TREES_KEPT)

    async def prove(
        self, connection: Connection, request: wallet_pb2.ProveBetsRequest
    ) -> list[game_pb2.SealedBet]:
        async with self._proving:
            round_id, bets = await store.history.own_bets(connection, request)
            if bets and round_id not in self._trees:
                leaves = await store.bets.accepted(connection, round_id)
                self._trees[round_id] = tree_of(leaf_of(*leaf) for leaf in leaves)
            for bet in bets:
                bet.path.extend(path_of(self._trees[round_id], bet.position))
        return bets
