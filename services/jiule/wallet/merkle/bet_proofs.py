"""Shows a player that their bets are under a round's seal, by their Merkle inclusion paths."""

import asyncio
from collections import defaultdict
from typing import Final

from cachetools import LRUCache

from jiule.fairness.merkle import Tree, leaf_of, path_of, tree_of
from jiule.runtime.postgres.database import Connection
from jiule.v1 import game_pb2, wallet_pb2
from jiule.wallet import store
from jiule.wallet.merkle.tree import top_of_tree, tree_of_block
from jiule.wallet.store.rounds import StoredRound

_TOPS_KEPT: Final = 256
_BLOCKS_KEPT: Final = 256
_PATHS_PER_TURN: Final = 25
# These keep the round's event under 200 KB, and one player's frame under 12 KB.
_MOST_BETS_WITH_RESULTS: Final = 512
_MOST_BETS_IN_A_RESULT: Final = 32


async def for_results(
    connection: Connection, stored: StoredRound
) -> dict[str, list[game_pb2.SealedBet]]:
    """By player. A small round's paths go out with its results, which spares pages a request."""
    if not 0 < stored.betting.bet_count <= _MOST_BETS_WITH_RESULTS:
        return {}
    bets = await store.blocks.bets_with_players(connection, stored.id)
    tree = tree_of(leaf_of(*bet) for _, bet in bets)
    sealed: defaultdict[str, list[game_pb2.SealedBet]] = defaultdict(list)
    for position, (player_id, (bet_id, area, amount)) in enumerate(bets):
        bet = game_pb2.Bet(bet_id=bet_id, area=game_pb2.Area.ValueType(area), amount=amount)
        path = path_of(tree, position)
        sealed[player_id].append(game_pb2.SealedBet(bet=bet, position=position, path=path))
    return {one: own for one, own in sealed.items() if len(own) <= _MOST_BETS_IN_A_RESULT}


class BetProofs:
    def __init__(self) -> None:
        # One at a time, so that a crowd asking about one round hashes each block once.
        self._proving = asyncio.Lock()
        self._tops: LRUCache[int, Tree] = LRUCache(_TOPS_KEPT)
        self._blocks: LRUCache[tuple[int, int], Tree] = LRUCache(_BLOCKS_KEPT)

    async def prove(
        self, connection: Connection, request: wallet_pb2.ProveBetsRequest
    ) -> wallet_pb2.ProveBetsResponse:
        response = wallet_pb2.ProveBetsResponse()
        round_id, bet_count, bets = await store.history.own_bets(connection, request)
        if not bets:
            return response
        alike = game_pb2.Bet(table_id=request.table_id, round=request.round)
        async with self._proving:
            if round_id not in self._tops:
                self._tops[round_id] = await top_of_tree(connection, round_id, bet_count)
            top = self._tops[round_id]
            for number, (position, bet_id, area, amount) in enumerate(bets, 1):
                if not number % _PATHS_PER_TURN:
                    await asyncio.sleep(0)
                block, place = divmod(position, store.blocks.SIZE)
                if (key := (round_id, block)) not in self._blocks:
                    self._blocks[key] = await tree_of_block(connection, *key, bet_count)
                path = path_of(self._blocks[key], place) + path_of(top, block)
                bet = response.bets.add(position=position, bet=alike, path=path).bet
                bet.bet_id, bet.area, bet.amount = bet_id, area, amount
        return response
