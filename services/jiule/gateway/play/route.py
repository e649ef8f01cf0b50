"""The way that a move takes: to the wallet, which judges it. The table never sees a bet.

The table is asked only what the wallet cannot know: whether a round that has not opened ever will.
It is also told who has left, since it keeps the bank's queue.
"""

from collections.abc import Sequence

from jiule.rules.bets import Move
from jiule.runtime.errors import NotFound
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.moves import Judged, moves_to_wire, verdicts_from_wire
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import game_pb2, table_pb2, wallet_pb2


class Route:
    def __init__(self, peers: Peers) -> None:
        self._peers = peers

    async def place(self, table_id: str, round: int, moves: Sequence[Move]) -> list[Judged] | None:
        """A verdict for each move, or None if the round has yet to open."""
        batch = wallet_pb2.PlaceBetsRequest(
            table_id=table_id, round=round, moves=moves_to_wire(moves)
        )
        response = await call(self._peers.wallet.PlaceBets, batch)
        if not response.not_open:
            return verdicts_from_wire(response.verdicts)
        if batch.moves.bet_ids and (refusal := await self._why_it_never_opens(table_id, round)):
            return await self.refuse(table_id, round, moves, refusal)
        return None

    async def refuse(
        self, table_id: str, round: int, moves: Sequence[Move], refusal: game_pb2.Refusal.ValueType
    ) -> list[Judged]:
        """Through the wallet, which alone knows whether a bet has been accepted before."""
        request = wallet_pb2.RefuseBetsRequest(
            table_id=table_id, round=round, moves=moves_to_wire(moves), refusal=refusal
        )
        return verdicts_from_wire((await call(self._peers.wallet.RefuseBets, request)).verdicts)

    async def leave(self, table_id: str, player_ids: Sequence[str], *, judged: bool) -> bool:
        """Says whether they have left. `judged` is whether the wallet accepted their exits."""
        request = table_pb2.LeaveTableRequest(
            table_id=table_id, player_ids=player_ids, judged=judged
        )
        try:
            return (await self._peers.ask_owner(lambda table: table.LeaveTable, request)).left
        except NotFound:
            return True

    async def _why_it_never_opens(self, table_id: str, round: int) -> game_pb2.Refusal.ValueType:
        request = table_pb2.ForeseeRoundRequest(table_id=table_id, round=round)
        try:
            return (await self._peers.ask_owner(lambda table: table.ForeseeRound, request)).refusal
        except NotFound:
            # It has left the table service's settings, though not yet ours.
            return game_pb2.REFUSAL_UNKNOWN_TABLE
