"""Where a running gateway's live tables get their states, results and names."""

import secrets
from collections.abc import Sequence
from typing import Final

from jiule.players.directory import Directory
from jiule.runtime.errors import Unavailable
from jiule.runtime.process.retried import Retried
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import game_pb2, table_pb2, wallet_pb2

_SHARING_SECONDS: Final = 8
_ROUND_SECONDS: Final = 1


class PeerSources:
    def __init__(self, peers: Peers, directory: Directory, fetching: Retried) -> None:
        self._fetching = fetching
        self._peers = peers
        self._directory = directory
        self._gateway_id = secrets.token_hex(8)

    async def attend(self, request: table_pb2.AttendRequest) -> game_pb2.TableState:
        request.gateway_id, seconds = self._gateway_id, request.wait_ms / 1000 + 1
        return (await self._peers.ask_owner(lambda table: table.Attend, request, seconds)).state

    async def share_crowd(
        self, request: table_pb2.ShareCrowdRequest
    ) -> table_pb2.ShareCrowdResponse:
        request.gateway_id = self._gateway_id
        return await self._peers.ask_owner(
            lambda table: table.ShareCrowd, request, _SHARING_SECONDS
        )

    async def results(
        self, table_id: str, round: int, player_ids: list[str]
    ) -> Sequence[game_pb2.Settled]:
        request = wallet_pb2.GetResultsRequest(
            table_id=table_id, round=round, player_ids=player_ids
        )
        with self._fetching:
            return (await call(self._peers.wallet.GetResults, request)).results
        raise Unavailable("the results could not be fetched")

    async def round(self, table_id: str, round: int) -> game_pb2.RoundRecord:
        """That round, or the last one before it that was played. Empty if none is kept."""
        request = table_pb2.ListRoundsRequest(table_id=table_id, before=round + 1, limit=1)
        found = (await call(self._peers.tables.ListRounds, request, _ROUND_SECONDS)).rounds
        return found[0] if found else game_pb2.RoundRecord()

    async def disguise(self, state: game_pb2.TableState, afresh: set[str]) -> None:
        for player_id in afresh:
            self._directory.forget(player_id)
        await self._directory.disguise_state(state)
